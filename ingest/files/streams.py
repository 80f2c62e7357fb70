"""Open a container, and sort its streams into programmes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import av
from av.container import InputContainer
from av.stream import Stream

from ...core.errors import SourceError
from ..speech.sound import best_sound
from ..subtitles.tracks import DEMUXER_OPTIONS
from .picture import MOST_PIXELS

# Without this, FFmpeg would take downloaded bytes for a playlist, and open whatever files they name.
NO_OTHER_FILES = {"protocol_whitelist": "none"}


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@dataclass(frozen=True)
class Wanted:
    """What is to be read of a source."""

    programme: int | None = None
    subtitles: bool = True
    speech: bool = False
    sound: bool = False
    """The packets of the sound, for a recording or a clip, even where it is not searched."""


@dataclass(frozen=True, eq=False)
class Streams:
    """Those of one programme that are wanted."""

    video: av.VideoStream | None
    sound: av.AudioStream | None
    subtitles: tuple[Stream, ...]
    service: av.container.input.Program | None
    """Its entry in the tables of a transport stream."""
    is_sound_apart: bool = False
    """The sound is in another container."""


def open_container(
    address: str | Readable, name: str, options: Mapping[str, str], timeouts: tuple[float, float] | None = None
) -> InputContainer:
    """`options` are FFmpeg's, and `timeouts` are for opening and for each read."""
    all_options = {"max_pixels": str(MOST_PIXELS), **DEMUXER_OPTIONS, **options}
    try:
        return av.open(address, "r", timeout=timeouts, options=all_options)
    except av.InvalidDataError, av.EOFError, av.ArgumentError:
        raise SourceError(f"{name}: not a video, playlist or picture that can be decoded") from None
    except av.ExitError:
        raise SourceError(f"{name}: no answer in time") from None
    except av.FFmpegError as error:
        raise SourceError(f"{name}: {error.strerror}") from None


def programmes_in(container: InputContainer, wanted: Wanted) -> list[Streams]:
    """Those with a picture in the order of their streams, and then those with only something else to read."""
    if container.format.name == "tty":  # FFmpeg would show a text file as a video of a terminal
        return []
    cover_art = av.stream.Disposition.attached_pic
    videos = [one for one in container.streams.video if one.codec_context and not one.disposition & cover_art]
    services = [service for service in container.programs if service.streams]
    programmes = []
    for video in videos:
        service = next((one for one in services if video.index in _indices(one)), None)
        programmes.append(_streams_of(container, service, video, wanted))
    taken = {streams.service.id for streams in programmes if streams.service}
    others = [_streams_of(container, service, None, wanted) for service in services if service.id not in taken]
    if not videos and not services:
        others.append(_streams_of(container, None, None, wanted))
    has_speech = [streams for streams in others if wanted.speech and streams.sound]
    return programmes + [streams for streams in others if streams.subtitles or streams in has_speech]


def guides_in(container: InputContainer) -> set[int]:
    """The indices of the streams that carry programme titles."""
    return {stream.index for stream in container.streams.data if stream.name == "epg"}


def _indices(service: av.container.input.Program) -> set[int]:
    return {stream.index for stream in service.streams}


def _streams_of(
    container: InputContainer, service: av.container.input.Program | None, video: av.VideoStream | None, wanted: Wanted
) -> Streams:
    own: Sequence[Stream] = service.streams if service else list(container.streams)
    sounds = [one for one in own if isinstance(one, av.AudioStream) and _is_decodable(one)]
    if video and sum(one.type == "video" for one in own) > 1:  # several pictures: each is followed by its sound
        sounds = [one for one in sounds if one.index > video.index][:1] or sounds
    sound = best_sound(sounds) if sounds and (wanted.speech or wanted.sound) else None
    subtitles = tuple(one for one in own if one.type == "subtitle" and wanted.subtitles)
    return Streams(video, sound, subtitles, service)


def _is_decodable(sound: av.AudioStream) -> bool:
    return bool(sound.codec_context and sound.codec_context.sample_rate)


def nothing_to_read(container: InputContainer, name: str) -> SourceError:
    if container.streams.audio:
        return SourceError(f"{name}: holds only audio; add --speech to search what is said")
    return SourceError(f"{name}: holds no video, subtitles or sound")
