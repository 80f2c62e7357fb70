"""Subtitle files beside a recording: news.srt or news.fr.vtt for news.ts."""

import glob
import logging
from dataclasses import replace
from pathlib import Path

import charset_normalizer

from ...core.records.cues import Cue
from .languages import language_of
from .text_tracks import document_cues

log = logging.getLogger(__name__)

FORMATS = {".srt": "srt", ".vtt": "webvtt", ".ass": "ass", ".ssa": "ass", ".ttml": "ttml", ".dfxp": "ttml"}
_MOST_BYTES = 20_000_000
_VARIANTS = {"cc", "forced", "sdh"}


def sidecars_of(recording: Path) -> list[Path]:
    """Only a language may stand before the suffix, since news.2.srt belongs to news.2.ts."""
    found = []
    for path in sorted(recording.parent.glob(f"{glob.escape(recording.stem)}.*")):
        labels = _labels(path, recording)
        is_own = all(label in _VARIANTS or language_of(label) for label in labels)
        if path.suffix.lower() in FORMATS and is_own and path.is_file():
            found.append(path)
    return found


def sidecar_language(path: Path, recording: Path) -> str | None:
    labels = [label for label in _labels(path, recording) if label not in _VARIANTS]
    return language_of(labels[0]) if labels else None


def sidecar_cues(path: Path, language: str | None) -> list[Cue]:
    """A file that cannot be read gives a warning, and does not stop the recording from being read."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise ValueError(f"larger than the limit of {_MOST_BYTES:,} bytes")
        text = str(charset_normalizer.from_path(path).best() or "")
        cues = document_cues(text, FORMATS[path.suffix.lower()])
        if not cues:
            raise ValueError("no subtitle can be read in it")
    except (OSError, ValueError) as error:
        log.warning("%s: passed over (%s)", path, getattr(error, "strerror", None) or error)
        return []
    return [replace(cue, track=path.name, language=language) for cue in cues]


def _labels(path: Path, recording: Path) -> list[str]:
    after_stem = path.stem.removeprefix(recording.stem).lower().removeprefix(recording.suffix.lower())
    return after_stem.split(".")[1:]
