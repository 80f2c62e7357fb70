"""Start `watch`, or one of the Kafka roles, within a service."""

import logging
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..core.errors import UsageError
from ..core.records.alerts import Alert
from ..index.store.live import Recorder
from ..pipeline.live.settings import Settings
from .monitoring import bound, serve
from .service import Apply, Service

if TYPE_CHECKING:
    from ..pipeline.kafka.cluster import Cluster

log = logging.getLogger(__name__)


def check_channels(settings: Settings) -> None:
    if not settings.channels:
        raise UsageError("there is no [[channel]]")


def check_channels_and_models(settings: Settings) -> None:
    check_channels(settings)
    for model in {channel.speech for channel in settings.channels.values()}:
        if model:
            from ..ingest.speech.models import check_model

            check_model(model)


def start_watch(service: Service, announce: Callable[[Alert], None]) -> Apply:
    from ..pipeline.live.watch import Watch

    _serve_console(service)
    return Watch(service.tasks, service.store, service.settings, announce, service.config.processes).apply


def start_ingest(service: Service) -> Apply:
    from ..pipeline.kafka.ingest import IngestRole
    from .recorder import recorder_app

    config, recorder = service.config, None
    if config.listen and config.recorder_url:
        recorder = Recorder(config.recorder_url, secrets.token_urlsafe(24))
        serve(service.tasks, bound(config.listen), recorder_app(service.folder, recorder.token))
    elif any(feed.recordings for feed in service.settings.feeds.values()):
        log.warning("with no `listen`, clips can be played only where the archive shares this folder")
    return IngestRole(service.tasks, _cluster(service), service.settings, service.folder, recorder).apply


def start_work(service: Service, is_for_speech: bool) -> Apply:
    from ..pipeline.kafka.work import WorkRole

    if service.config.listen:
        serve(service.tasks, bound(service.config.listen))
    WorkRole(service.tasks, _cluster(service), is_for_speech)
    return lambda settings: None  # a worker has its settings from the sinks


def start_sink(service: Service, announce: Callable[[Alert], None]) -> Apply:
    from ..pipeline.kafka.sink import SinkRole

    cluster = _cluster(service)
    _serve_console(service)
    return SinkRole(service.tasks, cluster, service.store, service.settings, announce).apply


def _serve_console(service: Service) -> None:
    config = service.config
    if config.listen:
        from ..web.console import console

        listener = service.tasks.cleanup.enter_context(bound(config.listen))
        app = console(service.store, listener.getsockname()[0], config.password, config.link_base)
        serve(service.tasks, listener, app)
        log.info("the console is at %s", config.link_base)


def _cluster(service: Service) -> Cluster:
    from ..pipeline.kafka.cluster import Cluster

    table = service.config.kafka
    if table is None:
        raise UsageError('the config has no [kafka] table; add one with servers = ["HOST:9092"]')
    return Cluster(**table.model_dump())
