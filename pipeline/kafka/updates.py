"""The messages of the topics `captions` and `channels`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import msgspec

from ...core.errors import MessageError
from ...core.records.alerts import UNSUBTITLED
from ...core.records.cues import SPOKEN_STATES
from ...core.records.live import TROUBLES, WATCHED
from ...core.records.passages import Origin, Passage, Snapshot
from ...core.records.samples import Span
from ...faces.tracks import FaceTrack
from ...index.batch import Batch
from ...index.store.live import Recorder
from ..live.settings import ChannelSettings
from ..live.updates import Status, Update
from .messages import check_numbers, decoded, encoded

_STATES = {WATCHED, *TROUBLES, *SPOKEN_STATES, UNSUBTITLED}
_NO_ORIGIN = Origin("", "", 0.0)


class _Update(msgspec.Struct, tag="update", tag_field="kind", omit_defaults=True):
    """Its passages leave out their origin. The channel's own words may be many, and the sink has them."""

    channel: str
    zero: float
    languages: tuple[str, ...]
    passages: list[Passage] = []
    withdrawn: list[str] = []
    snapshots: list[Snapshot] = []
    faces: list[FaceTrack] = []
    coverage: list[tuple[str, Span]] = []
    status: Status | None = None


class RecorderNotice(msgspec.Struct, tag="recorder", tag_field="kind"):
    """An ingest says where a channel's recording can be fetched."""

    channel: str
    recorder: Recorder | None


def packed_update(update: Update) -> bytes:
    batch = update.batch
    message = _Update(
        channel=batch.origin.channel,
        zero=batch.origin.zero,
        languages=batch.origin.languages,
        passages=[replace(passage, origin=_NO_ORIGIN) for passage in batch.passages],
        withdrawn=batch.withdrawn,
        snapshots=batch.snapshots,
        faces=batch.faces,
        coverage=batch.coverage,
        status=update.status,
    )
    return encoded(message)


def unpacked_update(value: bytes | None, channels: Mapping[str, ChannelSettings]) -> Update | RecorderNotice:
    message: _Update | RecorderNotice = decoded(value, _Update | RecorderNotice)
    if isinstance(message, RecorderNotice):
        return message
    _check(message)
    settings = channels.get(message.channel, ChannelSettings())
    origin = replace(settings.origin(message.channel, message.zero), languages=message.languages)
    passages = [replace(passage, origin=origin, id=None) for passage in message.passages]
    batch = Batch(
        origin,
        passages,
        snapshots=message.snapshots,
        faces=message.faces,
        coverage=message.coverage,
        withdrawn=message.withdrawn,
    )
    return Update(batch, message.status)


def _check(message: _Update) -> None:
    """Refuse what no worker could have made."""
    check_numbers(message.zero, *(snapshot.time for snapshot in message.snapshots))
    spans = list(message.coverage)
    if message.status:
        status = message.status
        check_numbers(status.aired, status.received or 0.0)
        if min(status.samples, status.skipped) < 0:
            raise MessageError("it counts fewer than no frames")
        spans += [(state, trouble.span) for state, trouble in status.troubles.items()]
    for state, span in spans:
        check_numbers(*span)
        if state not in _STATES:
            raise MessageError("it names an unknown state")
    for passage in message.passages:
        check_numbers(passage.start, passage.end, passage.speed, *(time for _, time in passage.word_times))
        for line in passage.lines:
            check_numbers(line.offset, line.scale, line.width, *line.box)
        if len(passage.lines) != len(passage.pictures) or not 0 <= passage.revision < 2**31:
            raise MessageError("it holds an impossible passage")
    if not all(face.is_sound for face in message.faces):
        raise MessageError("it holds an impossible face")


def packed_channels(channels: Mapping[str, ChannelSettings]) -> bytes:
    """Many channels may share one long word list, so equal settings are sent once, with their channels."""
    names: dict[ChannelSettings, list[str]] = defaultdict(list)
    for name, settings in channels.items():
        names[settings].append(name)
    return encoded(list(names.items()))


def unpacked_channels(value: bytes | None) -> dict[str, ChannelSettings]:
    groups = decoded(value, list[tuple[ChannelSettings, list[str]]])
    return {name: settings for settings, names in groups for name in names}
