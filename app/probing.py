"""Say what a source holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from pathlib import Path

from PIL import Image, ImageDraw

from ..core.errors import UsageError
from ..core.observer import Observer
from ..core.records import Sample
from ..core.secrets import is_url
from ..detect.lines import find_lines
from ..detect.pages import page_lines
from ..ingest.files.programme import Programme
from ..ingest.files.source import open_source

_URL_SECONDS = 10.0


@dataclass
class Probed:
    source: str
    programme: Programme
    lines: int

    def to_json(self) -> dict[str, object]:
        programme = self.programme
        return {
            "source": self.source,
            "programme": programme.number,
            "codec": programme.codec,
            "sizes": [f"{width}x{height}" for width, height in programme.sizes],
            "interlaced": programme.interlaced,
            "seconds": round(programme.seconds, 2),
            "gaps": [[round(edge, 2) for edge in gap] for gap in programme.gaps],
            "damaged_packets": programme.damaged_packets,
            "lines": self.lines,
        }

    def __str__(self) -> str:
        programme = self.programme
        sizes = (
            ", ".join(f"{width}x{height}" for width, height in programme.sizes) + " interlaced" * programme.interlaced
        )
        facts = f"{sizes}, {programme.seconds:.2f} s, {self.lines} text lines" if sizes else "no picture"
        return f"{self.source}  programme {programme.number}: {programme.codec}, {facts}"


@dataclass
class Prober:
    programme: int | None
    frame: Path | None
    at: float
    seconds: float | None
    observer: Observer
    _saved: int = 0

    def probe(self, location: str) -> Iterator[Probed]:
        limit = self.seconds if self.seconds is not None else self.at + _URL_SECONDS if is_url(location) else inf
        chosen: dict[Programme, Sample] = {}
        with open_source(location, self.programme) as source:
            for programme, sample in source.samples():
                self.observer.progress(source.name, sample.time, source.expected_seconds)
                if programme not in chosen or abs(sample.time - self.at) < abs(chosen[programme].time - self.at):
                    chosen[programme] = sample
                if sample.time >= limit:
                    break
        for programme in source.programmes:
            yield Probed(source.name, programme, self._count_lines(chosen[programme]) if programme in chosen else 0)

    def _count_lines(self, sample: Sample) -> int:
        lines = page_lines(sample.picture) if sample.page else find_lines(sample.picture, sample.interlaced)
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
