"""Find keywords in the captions and tickers of TV news, in any script, without OCR."""

# ruff: noqa: E402

import importlib
from typing import TYPE_CHECKING

# Loading the subpackage of the same name later would put it in the place of the function `index`.
importlib.import_module(".index", __name__)

from .archive import captions, clip, coverage, picture, search, snapshot
from .core.errors import (
    ArchiveError,
    KeywordError,
    MissingGlyphError,
    NewsspotError,
    NotFoundError,
    QueryError,
    SourceError,
    UsageError,
)
from .core.observer import Observer
from .core.records import Box
from .core.results import Hit
from .media import Indexed, index, spot

if TYPE_CHECKING:
    from .index.captions import Caption
    from .index.coverage import CoveredPeriod

__all__ = [
    "ArchiveError", "Box", "Caption", "CoveredPeriod", "Hit", "Indexed", "KeywordError", "MissingGlyphError",
    "NewsspotError", "NotFoundError", "Observer", "QueryError", "SourceError", "UsageError", "captions", "clip",
    "coverage", "index", "picture", "search", "snapshot", "spot",
]  # fmt: skip

_LOADED_ON_USE = {
    "Caption": ".index.captions",
    "CoveredPeriod": ".index.coverage",
}


def __getattr__(name: str) -> object:
    """The modules that define these names are slow to load, and `import newsspot` stays quick."""
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_LOADED_ON_USE[name], __name__), name)
