# From the project's root: docker build -f deploy/Dockerfile -t newsspot .
FROM mambaorg/micromamba:2.9.0 AS build
# hadolint ignore=DL3002
USER root
# Python comes from conda-forge, since Debian's SQLite is older than 3.51.3, which mends a fault with several writers.
RUN micromamba create -q -y -p /opt/python --override-channels -c conda-forge python=3.14 "libsqlite>=3.51.3" \
    && micromamba create -q -y -p /opt/uv --override-channels -c conda-forge uv=0.14
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/newsspot /opt/uv/bin/uv sync --python /opt/python/bin/python \
    --locked --no-dev --no-editable --all-extras --compile-bytecode

FROM debian:trixie-slim
# ffmpeg reads SRT and DASH. Debian withdraws old versions, so none is pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates ffmpeg \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home newsspot \
    && install -d -o newsspot /data /cache
COPY --from=build /opt/python /opt/python
COPY --from=build /opt/newsspot /opt/newsspot
ENV PATH=/opt/newsspot/bin:$PATH NEWSSPOT_DATA=/data NEWSSPOT_FOLDER=/data NEWSSPOT_CACHE=/cache \
    NUMBA_CACHE_DIR=/cache/numba HF_HOME=/cache/models
USER 10001
EXPOSE 8765
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/healthz', timeout=5)"]
ENTRYPOINT ["newsspot"]
CMD ["watch", "/etc/newsspot/newsspot.toml"]
