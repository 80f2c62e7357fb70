"""Find keywords in the captions and tickers of TV news, in any script, without OCR."""

import importlib
from typing import TYPE_CHECKING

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
from .core.records.results import Hit
from .core.records.samples import Box
from .core.runtime.observer import Observer

if TYPE_CHECKING:
    from .archive import captions, clip, coverage, picture, search, snapshot
    from .index.captions import Caption
    from .index.coverage import CoveredPeriod
    from .index.reports.counts import Tally
    from .index.reports.rising import RisingWord
    from .index.reports.stories import Story
    from .media import Indexed, index, spot
    from .reports import firsts, html_report, report, rising, stories

__all__ = [
    "ArchiveError", "Box", "Caption", "CoveredPeriod", "Hit", "Indexed", "KeywordError", "MissingGlyphError",
    "NewsspotError", "NotFoundError", "Observer", "QueryError", "RisingWord", "SourceError", "Story", "Tally",
    "UsageError", "captions", "clip", "coverage", "firsts", "html_report", "index", "picture", "report", "rising",
    "search", "snapshot", "spot", "stories",
]  # fmt: skip

# These load on first use, so that `import newsspot`, and with it every command, starts quickly.
_NAMES_BY_MODULE = {
    ".archive": ("captions", "clip", "coverage", "picture", "search", "snapshot"),
    ".index.captions": ("Caption",),
    ".index.coverage": ("CoveredPeriod",),
    ".index.reports.counts": ("Tally",),
    ".index.reports.rising": ("RisingWord",),
    ".index.reports.stories": ("Story",),
    ".media": ("Indexed", "index", "spot"),
    ".reports": ("firsts", "html_report", "report", "rising", "stories"),
}

# Loading a subpackage binds its name here. That is done and undone now, or it would later hide the function `index`.
importlib.import_module(".index", __name__)
globals().pop("index", None)

if not TYPE_CHECKING:  # or a type checker would let any misspelt name pass

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(importlib.import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
