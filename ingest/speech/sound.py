"""Decode a sound track into the one form that speech models take. This needs none of the speech extra."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import av
from av.stream import Disposition

from ...core.records.cues import SAMPLE_RATE, Sound
from ..subtitles.languages import language_of

_BYTES_A_SECOND = 2 * SAMPLE_RATE
_LONGEST_DRIFT = 0.5
_COMMENTARY = Disposition.visual_impaired | Disposition.descriptions | Disposition.comment


def best_sound(streams: Iterable[av.AudioStream], languages: Sequence[str] = ()) -> av.AudioStream | None:
    """The programme's own sound rather than a description of its pictures, in one of `languages` if there is one."""
    wanted = set(map(language_of, languages))

    def merit(stream: av.AudioStream) -> tuple[bool, bool, bool]:
        is_commentary = bool(stream.disposition & _COMMENTARY) or stream.language in ("qad", "nar")
        is_default = bool(stream.disposition & Disposition.default)
        return not is_commentary, language_of(stream.language) in wanted, is_default

    return max((stream for stream in streams if stream.codec_context), key=merit, default=None)


class SoundTrack:
    def __init__(self, stream: av.AudioStream) -> None:
        self.streams = {stream.index}
        self._decoder = stream.codec_context
        self._form: tuple[str, str, int] | None = None
        self._resampler = _resampler()
        self._start = 0.0
        self._samples = bytearray()

    def feed(self, packet: av.Packet[Any], time: float) -> Iterator[Sound]:
        """`time` is when the packet is presented. Where packets were lost, the sounds have a gap between them."""
        expected = self._start + len(self._samples) / _BYTES_A_SECOND
        if abs(time - expected) > _LONGEST_DRIFT:
            yield from self._give()
        if self._form is None or abs(time - expected) > _LONGEST_DRIFT:
            self._start = time
        self._decode(packet)
        if len(self._samples) >= _BYTES_A_SECOND:
            yield from self._give()

    def finish(self) -> Iterator[Sound]:
        self._decode(None)
        self._resample(None)
        yield from self._give()

    def _decode(self, packet: av.Packet[Any] | None) -> None:
        try:
            for frame in self._decoder.decode(packet):
                form = frame.format.name, frame.layout.name, frame.sample_rate
                if form != self._form:  # such as from stereo to 5.1 between programmes
                    self._form, self._resampler = form, _resampler()
                frame.pts = None
                self._resample(frame)
        except av.FFmpegError:
            return  # a damaged packet is a few hundredths of a second

    def _resample(self, frame: av.AudioFrame | None) -> None:
        for resampled in self._resampler.resample(frame):
            self._samples += resampled.to_ndarray().astype("<i2").tobytes()

    def _give(self) -> Iterator[Sound]:
        if self._samples:
            sound = Sound(self._start, bytes(self._samples))
            self._start, self._samples = sound.end, bytearray()
            yield sound


def _resampler() -> av.AudioResampler:
    return av.AudioResampler("s16", "mono", SAMPLE_RATE)
