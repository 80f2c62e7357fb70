"""Font files, and the choice of one for each character."""

import os
import threading
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from importlib.resources import files
from itertools import chain
from pathlib import Path

import uharfbuzz as hb

from ...core.errors import MissingGlyphError

FONTS_VARIABLE = "NEWSSPOT_FONTS"
REFERENCE_WEIGHT = 500
_SYSTEM_FOLDERS = (
    "~/.local/share/fonts", "~/.fonts", "/usr/share/fonts", "/usr/local/share/fonts",
    "~/Library/Fonts", "/Library/Fonts", "/System/Library/Fonts", "C:/Windows/Fonts",
)  # fmt: skip


class Font:
    """One face at one weight. The file is opened when first needed."""

    def __init__(self, path: Path, index: int = 0, weight: int = REFERENCE_WEIGHT) -> None:
        self.path, self.index, self.weight = path, index, weight

    @cached_property
    def shaper(self) -> hb.Font:
        font = hb.Font(hb.Face(hb.Blob.from_file_path(str(self.path)), self.index))
        font.set_variations({"wght": self.weight})
        return font

    @cached_property
    def units_per_em(self) -> int:
        return int(self.shaper.face.upem)

    @cached_property
    def identity(self) -> tuple[str, int, int, int]:
        """Changes with the file's contents, since a font's header holds their checksum."""
        header = bytes(self.shaper.face.reference_table("head").data)
        return self.path.name, self.index, self.weight, zlib.crc32(header)

    def covers(self, text: str) -> bool:
        return all(self.shaper.get_nominal_glyph(ord(character)) for character in text)


class FontStack:
    """Fonts in order of preference. Later ones are not looked at until a character needs them."""

    def __init__(self, fonts: Iterable[Font]) -> None:
        self._unseen = iter(fonts)
        self._seen: list[Font] = []
        self._chosen: dict[str, Font | None] = {}
        self._lock = threading.Lock()

    def font_for(self, character: str) -> Font:
        if character not in self._chosen:
            with self._lock:
                self._chosen[character] = self._first_with(character)
        font = self._chosen[character]
        if font is None:
            raise MissingGlyphError(
                f"no font has U+{ord(character):04X} {unicodedata.name(character, 'unnamed character')}: "
                f"install one that does, or set {FONTS_VARIABLE} to its file or folder"
            )
        return font

    def _first_with(self, character: str) -> Font | None:
        for font in self._seen:
            if font.covers(character):
                return font
        for font in self._unseen:
            self._seen.append(font)
            if font.covers(character):
                return font
        return None


def font_files(places: Sequence[str | Path]) -> Iterator[Path]:
    """The fonts at or under each place, plain sans-serif ones first."""
    for place in (Path(place).expanduser() for place in places):
        found = [place] if place.is_file() else place.rglob("*")
        fonts = (path for path in found if path.suffix.lower() in (".ttf", ".otf", ".ttc"))
        yield from sorted(fonts, key=lambda path: ("Sans" not in path.name, "Regular" not in path.name, path))


def bundled_fonts(weight: int = REFERENCE_WEIGHT) -> list[Font]:
    folder = Path(str(files("manimgx_fonts")))
    scripts = sorted(path for path in folder.glob("NotoSans[A-Z]*") if "Symbols" not in path.name)
    cjk = Path(str(files("manimgx_fonts_cjk"))) / "NotoSansCJK-VF.otf.ttc"
    paths = [folder / "NotoSans[wght].ttf", *scripts, cjk, folder / "NotoSansSymbols[wght].ttf"]
    return [Font(path, weight=weight) for path in paths]


def _other_fonts() -> Iterator[Font]:
    own = [place for place in os.environ.get(FONTS_VARIABLE, "").split(os.pathsep) if place]
    yield from map(Font, font_files([*own, *_SYSTEM_FOLDERS]))


_reference_fonts = FontStack(chain(bundled_fonts(), _other_fonts()))


def reference_fonts() -> FontStack:
    """The fonts that keywords are drawn in: the bundled ones, then the user's, then the system's."""
    return _reference_fonts
