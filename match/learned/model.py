"""The name of all that a stored lattice depends on."""

import hashlib
from functools import cache

from ..render.inventory import inventory_digest
from .encoding.bank import glyph_encoder
from .encoding.features import line_encoder
from .lattices.script_detection import LIMITS
from .warping.decision import CALIBRATION

_FORMAT = 9
"""Rises when the same networks would give another text, other keys or other bytes."""


@cache
def lattice_model() -> str:
    parts = _FORMAT, line_encoder.digest, glyph_encoder.digest, inventory_digest(), CALIBRATION, LIMITS
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
