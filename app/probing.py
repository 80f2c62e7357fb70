"""Say what a source holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from pathlib import Path

from PIL import Image, ImageDraw

from ..core.errors import UsageError
from ..core.records.samples import Sample
from ..core.runtime.observer import Observer
from ..core.secrets import is_url
from ..core.times import utc
from ..detect.colour import with_colour_contrast
from ..detect.lines import find_lines
from ..detect.pages import page_lines
from ..ingest.evidence.airing import Airing, Given
from ..ingest.files.programme import Programme
from ..ingest.files.source import open_source
from ..pipeline.origins import airings_of
from .terminal import local_time

_URL_SECONDS = 10.0


@dataclass
class Probed:
    source: str
    programme: Programme
    airing: Airing
    subtitles: list[dict[str, object]]
    lines: int

    @property
    def _sizes(self) -> list[str]:
        return [f"{width}x{height}" for width, height in self.programme.sizes]

    def to_json(self) -> dict[str, object]:
        programme, start = self.programme, self.airing.start
        return {
            "source": self.source,
            "programme": programme.number,
            "codec": programme.codec,
            "sizes": self._sizes,
            "interlaced": programme.interlaced,
            "seconds": round(programme.seconds, 2),
            "gaps": [[round(edge, 2) for edge in gap] for gap in programme.gaps],
            "damaged_packets": programme.damaged_packets,
            "lines": self.lines,
            "channel": self.airing.channel,
            "channel_from": self.airing.channel_from,
            "at": None if start is None else utc(start).isoformat(timespec="milliseconds"),
            "start_from": self.airing.start_from,
            "titles": [title for _, title in programme.titles],
            "subtitles": self.subtitles,
        }

    def in_words(self) -> list[str]:
        programme, airing = self.programme, self.airing
        facts = [programme.codec, *(self._sizes or ["no picture"])]
        if programme.interlaced:
            facts[-1] += " interlaced"
        if programme.covered:
            facts.append(f"{programme.seconds:.2f} s")
        if programme.sizes:
            facts.append(f"{self.lines} text lines")
        lines = [f"{self.source}  programme {programme.number}: {', '.join(facts)}"]
        if airing.channel_from != "nothing":
            lines.append(f"  channel: {airing.channel} ({airing.channel_from})")
        if airing.start is not None:
            lines.append(f"  start: {local_time(utc(airing.start))} ({airing.start_from})")
        lines += [f"  title: {title}" for _, title in programme.titles]
        for track in self.subtitles:
            state = "cannot be read" if track.get("unreadable") else f"{track['cues']} cues"
            lines.append(
                f"  subtitles: {track['track']}, {track['format']}, {track['language'] or 'no language'}, {state}"
            )
        return lines


@dataclass
class Prober:
    programme: int | None
    frame: Path | None
    at: float
    seconds: float | None
    observer: Observer
    _saved: int = 0

    def probe(self, location: str) -> Iterator[Probed]:
        limit = self.at + _URL_SECONDS if is_url(location) else inf
        limit = limit if self.seconds is None else self.seconds
        chosen: dict[Programme, Sample] = {}
        with open_source(location, self.programme) as source:
            airings = airings_of(source, Given())
            for programme, item in source.samples():
                self.observer.progress(source.name, item.time, source.expected_seconds)
                best = chosen.get(programme)
                if isinstance(item, Sample) and (not best or abs(item.time - self.at) < abs(best.time - self.at)):
                    chosen[programme] = item
                if item.time >= limit and (chosen or not programme.has_picture):
                    break
            subtitles = {programme: source.subtitles_of(programme) for programme in source.programmes}
        for programme in source.programmes:
            lines = self._count_lines(chosen[programme]) if programme in chosen else 0
            yield Probed(source.name, programme, airings[programme], subtitles[programme], lines)

    def _count_lines(self, sample: Sample) -> int:
        contrasted = with_colour_contrast(sample)
        lines = page_lines(contrasted) if sample.page else find_lines(contrasted)
        if self.frame:
            picture = Image.fromarray(sample.picture).convert("RGB")
            for line in lines:
                ImageDraw.Draw(picture).rectangle(line, outline=(255, 170, 0), width=2)
            self._saved += 1
            path = self.frame.with_stem(f"{self.frame.stem}-{self._saved}") if self._saved > 1 else self.frame
            try:
                picture.save(path)
            except (OSError, ValueError) as error:
                raise UsageError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
        return len(lines)
