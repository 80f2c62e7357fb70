"""All the subtitles of one programme, whatever their formats."""

from collections import Counter, deque
from collections.abc import Iterable
from math import inf
from pathlib import Path
from typing import Any

import av
from av.stream import Stream
from av.subtitles.stream import SubtitleStream

from ...core.records.cues import Cue
from .captions.video import CARRIERS, ClosedCaptions
from .decoder import Decoder
from .dvb import DvbBitmaps
from .languages import language_of
from .sidecars import FORMATS, sidecar_cues, sidecar_language, sidecars_of
from .teletext import Teletext
from .text_tracks import TEXT_CODECS, TextTrack, TtmlTrack

DEMUXER_OPTIONS = {"fix_teletext_pts": "0"}
"""Otherwise FFmpeg takes the timestamps off teletext packets in a stream with no clock reference."""
_ADVANCE_STEP = 0.2  # what the decoders hold back can wait so long, which spares asking them at every packet


class SubtitleTracks:
    def __init__(self, streams: Iterable[Stream], location: str | None = None) -> None:
        """`streams` are the programme's. `location` is the path of a recording, beside which files may lie."""
        self._decoders: dict[int, Decoder] = {}
        self._formats: dict[int, str] = {}
        self._tracks: dict[str, dict[str, object]] = {}
        self._counts: Counter[str] = Counter()
        self._has_teletext = False
        self._advanced = -inf
        for stream in streams:
            self._add_stream(stream)
        self.streams = set(self._decoders)
        self._from_files = deque(self._read_sidecars(Path(location)) if location else ())

    @property
    def has_tracks(self) -> bool:
        """Closed captions count once some have been seen."""
        return self._has_teletext or any("unreadable" not in track for track in self._tracks.values())

    @property
    def held_since(self) -> float:
        return min((decoder.held_since for decoder in self._decoders.values()), default=inf)

    def feed(self, packet: av.Packet[Any], time: float) -> list[Cue]:
        """`time` is when the packet is presented. A packet of any other stream only tells the time."""
        index = packet.stream_index
        cues = list(self._decoders[index].feed(packet, time)) if index in self._decoders else []
        if cues:
            self._count(cues, index)
        if not -_ADVANCE_STEP <= time - self._advanced <= _ADVANCE_STEP:
            cues += self.advance(time)
        return cues

    def advance(self, time: float) -> list[Cue]:
        """What has become due by now, though no packet of its own came."""
        self._advanced, cues = time, []
        for index, decoder in self._decoders.items():
            own = list(decoder.advance(time))
            self._count(own, index)
            cues += own
        while self._from_files and self._from_files[0].time <= time:
            cues.append(self._from_files.popleft())
        return cues

    def finish(self) -> list[Cue]:
        return self.advance(inf)

    def described(self) -> list[dict[str, object]]:
        """Closed captions and teletext pages are known only once they have shown something."""
        return [{"track": name, **track, "cues": self._counts[name]} for name, track in self._tracks.items()]

    def _add_stream(self, stream: Stream) -> None:
        codec, name = stream.name or "unknown", f"stream {stream.index}"
        tags = (stream.language or "").split(",")
        languages = [language for language in map(language_of, tags) if language]
        language = languages[0] if languages else None
        if codec in CARRIERS or codec in ("cc_dec", "eia_608"):
            self._decoders[stream.index] = ClosedCaptions(codec)
            self._formats[stream.index] = "closed captions"
        elif codec == "dvb_teletext":
            self._decoders[stream.index] = Teletext(languages)
            self._formats[stream.index] = "teletext"
            self._has_teletext = True
        elif isinstance(stream, SubtitleStream):
            self._tracks[name] = {"format": "dvb bitmap" if codec == "dvbsub" else codec, "language": language}
            if codec == "dvbsub":
                self._decoders[stream.index] = DvbBitmaps(stream, name, language)
            elif codec == "ttml":
                self._decoders[stream.index] = TtmlTrack(name, language)
            elif codec in TEXT_CODECS:
                self._decoders[stream.index] = TextTrack(stream, name, language)
            else:
                self._tracks[name]["unreadable"] = True

    def _read_sidecars(self, recording: Path) -> list[Cue]:
        cues = []
        for path in sidecars_of(recording):
            language = sidecar_language(path, recording)
            own = sidecar_cues(path, language)
            if own:
                self._tracks[path.name] = {"format": FORMATS[path.suffix.lower()], "language": language}
                self._counts[path.name] = len(own)
            cues += own
        return sorted(cues, key=lambda cue: cue.time)

    def _count(self, cues: list[Cue], index: int) -> None:
        for cue in cues:
            if cue.lines or cue.pictures:
                self._counts[cue.track] += 1
                if cue.track not in self._tracks:
                    self._tracks[cue.track] = {"format": self._formats[index], "language": cue.language}
