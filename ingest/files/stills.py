"""Pictures, and the pages of a TIFF."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from ...core.arrays import Grey
from ...core.errors import SourceError
from ...core.records.samples import Sample, Span
from ...core.secrets import is_url
from .base import Source
from .picture import MOST_PIXELS
from .programme import Programme

log = logging.getLogger(__name__)

STILL_SUFFIXES = {".avif", ".bmp", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}


def is_still(location: str) -> bool:
    return not is_url(location) and Path(location).suffix.lower() in STILL_SUFFIXES


class Still(Source):
    def __init__(self, location: str) -> None:
        super().__init__(location)
        try:
            self._image = Image.open(location)
        except (OSError, Image.DecompressionBombError) as error:
            raise SourceError(f"{location}: {getattr(error, 'strerror', '') or 'not a readable picture'}") from None
        programme = Programme(1, (self._image.format or "picture").lower(), covered=[Span(0, 0)])
        if Path(location).is_file():
            programme.fingerprint.add(Path(location).read_bytes())
        self.programmes = [programme]

    def samples(self, resume_at: Mapping[int, float] | None = None) -> Iterator[tuple[Programme, Sample]]:
        programme, page = self.programmes[0], 0
        try:
            for page, image in enumerate(ImageSequence.Iterator(self._image), 1):
                if image.width * image.height > MOST_PIXELS:
                    raise SourceError(f"{self.name}: larger than the limit of {MOST_PIXELS:,} pixels")
                picture, chroma = _planes_of(ImageOps.exif_transpose(image))
                sample = Sample(0.0, picture, page=page, chroma=chroma)
                programme.note_picture(sample)
                yield programme, sample
        except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
            if not programme.sizes:
                raise SourceError(f"{self.name}: the picture is damaged ({error})") from None
            log.warning("%s: damaged at page %d, and read only that far", self.name, page)

    def skim(self) -> None:
        """The fingerprint is of the whole file, and complete from the start."""

    def close(self) -> None:
        self._image.close()


def _planes_of(image: Image.Image) -> tuple[Grey, Grey | None]:
    """Brightness, and colour at half the size if there is any."""
    if image.mode[0] in "IF":  # more than 8 bits, which Pillow would clip
        values = np.asarray(image, np.float32)
        return np.asarray(values * (255 / max(float(values.max()), 1e-6)), np.uint8), None
    if image.has_transparency_data:
        image = _on_backing(image.convert("RGBA"))
    if image.mode in ("1", "L"):
        return np.asarray(image.convert("L")), None
    colour = image.convert("RGB")
    chroma = np.asarray(colour.reduce(2).convert("YCbCr"))[:, :, 1:]
    return np.asarray(colour.convert("L")), chroma.copy()


def _on_backing(image: Image.Image) -> Image.Image:
    """On black or white, whichever makes the opaque part visible."""
    tone, opacity = np.moveaxis(np.asarray(image.convert("LA"), np.float32), 2, 0)
    is_dark = (tone * opacity).sum() < 128 * opacity.sum()
    return Image.alpha_composite(Image.new("RGBA", image.size, "white" if is_dark else "black"), image)
