"""What a source gives out besides pictures: subtitles and sound. Times are on the clock of its samples."""

from dataclasses import dataclass, field

SUBTITLED, HEARD, UNHEARD = "subtitled", "heard", "unheard"
"""States of coverage. They lie alongside those of the picture, such as `watched`, and never replace them.

subtitled: subtitles were on air. heard: the sound was searched for speech, whether or not anybody spoke.
unheard: speech was asked for, but this sound was dropped or could not be recognised.
"""
SPOKEN_STATES = SUBTITLED, HEARD, UNHEARD

SAMPLE_RATE = 16_000
DEFAULT_SPEECH_MODEL = "small"
_LONGEST_CUE = 30.0


@dataclass(frozen=True, slots=True)
class Cue:
    """All that one subtitle track shows from `time` on, as text or as pictures. With neither, it shows nothing."""

    time: float
    track: str
    """Such as `CC1` or `teletext 888`. A cue with no track only tells the time, where there are no frames to do so."""
    lines: tuple[str, ...] = ()
    pictures: tuple[bytes, ...] = field(default=(), repr=False)
    """One for each line of a bitmap subtitle, as a PNG."""
    duration: float | None = None
    """Without one, it stands until the track's next cue."""
    language: str | None = None
    """As the stream names it, which may be wrong."""

    @property
    def end(self) -> float | None:
        """A very long duration stands for "until further notice", and says nothing of when the words were said."""
        return self.time + min(self.duration, _LONGEST_CUE) if self.duration else None


@dataclass(frozen=True, slots=True)
class Sound:
    """About a second of sound."""

    time: float
    samples: bytes = field(repr=False)
    """One channel of signed 16-bit little-endian numbers, `SAMPLE_RATE` a second."""

    @property
    def end(self) -> float:
        return self.time + len(self.samples) / (2 * SAMPLE_RATE)
