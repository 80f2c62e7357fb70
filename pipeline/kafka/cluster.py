"""How to reach Kafka, and why it cannot be reached."""

import logging
import re
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, codec, errors
from kafka.net.sasl import SASL_MECHANISMS

from ...core.errors import BrokerError, UsageError

_CLIENTS = KafkaAdminClient, KafkaConsumer, KafkaProducer
_DEFAULTS = {
    "reconnect_backoff_max_ms": 2000,
    "bootstrap_timeout_ms": 5000,
    "allow_auto_create_topics": False,
    "metrics_enabled": False,  # the client's own, which nothing reads
}
_PROTOCOLS = "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"
_CODECS = {
    "gzip": (codec.has_gzip, "zlib"),
    "snappy": (codec.has_snappy, "python-snappy"),
    "lz4": (codec.has_lz4, "lz4"),
    "zstd": (codec.has_zstd, "zstandard"),
}


class _LastCause(logging.Handler):
    """kafka-python logs why a connection failed, and then raises only "Unable to bootstrap"."""

    cause: BaseException | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith("Bootstrap connection") and isinstance(record.args, tuple):
            cause = next((one for one in record.args if isinstance(one, BaseException)), None)
            # The last try usually runs out of time, which says less than why the others failed.
            if self.cause is None or not re.search("timed out|timeout", str(cause), re.IGNORECASE):
                self.cause = cause


_last = _LastCause(logging.WARNING)
logging.getLogger("kafka").addHandler(_last)
logging.getLogger("kafka").propagate = False  # it logs every retry


@contextmanager
def errors_named() -> Iterator[None]:
    try:
        yield
    except errors.KafkaError as error:
        is_bootstrap = "Unable to bootstrap" in str(error)
        raise BrokerError(_explained(_last.cause) if is_bootstrap else str(error)) from None
    finally:
        _last.cause = None  # its traceback holds a socket


def _explained(cause: BaseException | None) -> str:
    text = str(cause)
    if "CERTIFICATE_VERIFY_FAILED" in text:
        why = text.partition("certificate verify failed: ")[2].partition(" (_ssl")[0].rstrip(".")
        return f"the broker's certificate is not trusted ({why}); check `ssl_cafile` and the name in `servers`"
    if isinstance(cause, errors.SaslAuthenticationFailedError):
        return "the broker refuses the user name or the password"
    if isinstance(cause, errors.UnsupportedSaslMechanismError):
        return f"the broker does not take this `sasl_mechanism`: {text}"
    if cause is None or "refused" in text.lower():
        return "no broker answers; check `servers`"
    return f"cannot connect ({text}); check `servers` and `security_protocol`"


@dataclass(frozen=True, kw_only=True)
class Cluster:
    """A config's [kafka] table. Settings that can never work are refused at once."""

    servers: Sequence[str]
    prefix: str
    partitions: int
    replicas: int
    retention: float
    client: Mapping[str, Any] = field(repr=False)

    def __post_init__(self) -> None:
        fault = next(self._faults(), None)
        if fault:
            raise UsageError(f"`kafka` `client`: {fault}")

    def _faults(self) -> Iterator[str]:
        client = self.client
        for key in client:
            if not any(key in kind.DEFAULT_CONFIG for kind in _CLIENTS):
                yield f"kafka-python has no setting `{key}`"
        protocol = client.get("security_protocol", "PLAINTEXT")
        if protocol not in _PROTOCOLS:
            yield f"`security_protocol` is one of {', '.join(_PROTOCOLS)}"
        if protocol.startswith("SASL") and client.get("sasl_mechanism") not in SASL_MECHANISMS:
            yield f"{protocol} needs a `sasl_mechanism`: one of {', '.join(SASL_MECHANISMS)}"
        if str(client.get("sasl_mechanism")).startswith(("PLAIN", "SCRAM")):
            for key in ("sasl_plain_username", "sasl_plain_password"):
                if not client.get(key):
                    yield f"this `sasl_mechanism` needs `{key}`"
        for family in ("ssl", "sasl"):
            given = [key for key in client if key.startswith(f"{family}_")]
            if given and family.upper() not in protocol.split("_"):
                yield f"`{given[0]}` has no effect unless `security_protocol` names {family.upper()}"
        yield from self._tls_faults()
        if "compression_type" in client:
            is_installed, package = _CODECS.get(client["compression_type"], (None, None))
            if is_installed is None:
                yield f"`compression_type` is one of {', '.join(_CODECS)}"
            elif not is_installed():
                yield f"this `compression_type` needs the package {package}, on every role"

    def _tls_faults(self) -> Iterator[str]:
        client, context = self.client, ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for key in ("ssl_cafile", "ssl_certfile", "ssl_keyfile", "ssl_crlfile"):
            if key in client and not Path(client[key]).is_file():
                yield f"`{key}`: there is no file {client[key]}"
        try:
            if "ssl_cafile" in client:
                context.load_verify_locations(client["ssl_cafile"])
        except OSError:
            yield f"`ssl_cafile`: {client['ssl_cafile']} cannot be read as certificates in PEM"
        try:
            if "ssl_certfile" in client:
                context.load_cert_chain(
                    client["ssl_certfile"], client.get("ssl_keyfile"), client.get("ssl_password", "")
                )
        except OSError:
            yield "`ssl_certfile`, `ssl_keyfile` and `ssl_password` do not give a certificate with its key, in PEM"

    def topic(self, name: str) -> str:
        return f"{self.prefix}.{name}"

    def connect(self, kind: Any, defaults: Mapping[str, object], **fixed: object) -> Any:
        """The user's settings override `defaults`, but not those on which delivery depends."""
        settings = {**_DEFAULTS, **defaults, **self.client, **fixed, "bootstrap_servers": self.servers}
        known = {key: value for key, value in settings.items() if key in kind.DEFAULT_CONFIG}
        # A client that fails to start would leave its thread and its sockets behind, at every try of an outage.
        with errors_named(), ExitStack() as on_failure:

            def network(**config: Any) -> Any:
                return on_failure.enter_context(closing(kind.DEFAULT_CONFIG["kafka_client"](**config)))

            client = kind(**known, kafka_client=network)
            on_failure.pop_all()
        return client
