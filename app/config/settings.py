"""Turn a config into what the live stages are given. This reads its word files."""

from functools import cache
from pathlib import Path

from ...alert.addresses import default_name
from ...alert.rules import check
from ...core.errors import NewsspotError, UsageError
from ...core.records.alerts import Rule
from ...core.records.cues import DEFAULT_SPEECH_MODEL
from ...core.secrets import is_url
from ...core.word_files import read_words
from ...ingest.live.feed import Feed
from ...ingest.recording.recordings import ROLLING, Limits, folder_of
from ...match.language.tags import with_installed_words
from ...match.language.word_sources import words_from
from ...pipeline.live.settings import ChannelSettings, Settings
from ...query.mutes import Mutes
from .tables import AlertTable, ChannelTable, Config


def settings_of(config: Config, folder: Path) -> Settings:
    """`folder` is where recordings are kept."""
    channels = {str(table.name): table for table in config.channel}
    addresses = _addresses(config)
    names = {url: name for name, url in addresses.items()}
    own_words = cache(_own_words)  # many channels may share one long list
    return Settings(
        feeds={name: _feed(name, table, config, folder) for name, table in channels.items()},
        channels={
            name: ChannelSettings(
                languages=tuple(table.lang),
                own_words=own_words(table.words, tuple(table.lang)),
                faces=table.faces,
                speech=DEFAULT_SPEECH_MODEL if table.speech is True else table.speech or None,
            )
            for name, table in channels.items()
        },
        mutes={name: Mutes(tuple(table.mute), tuple(table.mute_regions)) for name, table in channels.items()},
        rules=tuple(_rule(table, config, names) for table in config.alert),
        addresses=addresses,
        link=config.link_base,
        keep=config.keep,
        keep_clips=config.keep_clips,
        recording=Limits(config.recording.keep, config.recording.size, config.recording.free),
    )


def _addresses(config: Config) -> dict[str, str]:
    urls = [*config.notify, *(target for table in config.alert for target in table.notify if is_url(target))]
    return config.addresses | {default_name(url): url for url in urls if url not in config.addresses.values()}


def _own_words(path: Path | None, languages: tuple[str, ...]) -> tuple[str, ...]:
    return with_installed_words(words_from(path) if path else (), languages)


def _feed(name: str, table: ChannelTable, config: Config, folder: Path) -> Feed:
    is_recorded = table.record and config.recording.keep
    return Feed(
        channel=name,
        url=str(table.url),
        programme=table.programme,
        recordings=folder_of(folder, ROLLING, name) if is_recorded else None,
        keep_free=config.recording.free,
        headers=tuple(table.headers.items()),
        subtitles=table.subtitles,
        speech=bool(table.speech),
    )


def _rule(table: AlertTable, config: Config, address_names: dict[str, str]) -> Rule:
    try:
        rule = Rule(
            name=table.name,
            query=table.query,
            keywords=tuple(read_words(table.keywords, table.column)) if table.keywords else (),
            channels=tuple(table.channels),
            cooldown=table.cooldown,
            digest=table.digest,
            on=tuple(table.on),
            after=table.after,
            targets=tuple(dict.fromkeys(address_names.get(target, target) for target in table.notify)),
            stems=table.stems,
            translate=table.translate,
            schedule=table.schedule,
            zone=table.zone,
        )
        check(rule, [str(channel.name) for channel in config.channel])
    except NewsspotError as error:
        message = str(error).replace("the archive has", "the config has").replace("--column", "`column`")
        raise UsageError(f"alert {table.name!r}: {message}") from None
    return rule
