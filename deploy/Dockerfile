# From the project's root: docker build -f deploy/Dockerfile -t newsspot .
FROM python:3.12-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/newsspot uv sync --locked --no-dev --no-editable --all-extras --compile-bytecode

FROM python:3.12-slim-bookworm
# ffmpeg reads SRT and DASH. Debian withdraws old versions, so none is pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ffmpeg \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home newsspot \
    && install -d -o newsspot /data /cache
COPY --from=build /opt/newsspot /opt/newsspot
ENV PATH=/opt/newsspot/bin:$PATH NEWSSPOT_DATA=/data NEWSSPOT_CACHE=/cache NUMBA_CACHE_DIR=/cache/numba
USER 10001
EXPOSE 8765
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/healthz', timeout=5)"]
ENTRYPOINT ["newsspot"]
CMD ["watch", "/etc/newsspot/newsspot.toml"]
