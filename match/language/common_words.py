"""The few thousand commonest words of some languages that wordfreq lacks. `train/common_words.py` makes the lists."""

import gzip
from pathlib import Path

import langcodes


def list_path(language: str) -> Path:
    return Path(__file__).parent / "lists" / f"{langcodes.get(language).language}.tsv.gz"


def common_words(language: str) -> dict[str, float]:
    """Each word with its share of all text, commonest first. Empty if the language has no list."""
    path = list_path(language)
    if not path.exists():
        return {}
    rows = (row.split("\t") for row in gzip.decompress(path.read_bytes()).decode().splitlines())
    return {word: float(share) for word, share in rows}
