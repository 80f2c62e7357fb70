"""Where training keeps its files."""

from pathlib import Path

import platformdirs

PROJECT = Path(__file__).parent.parent
WEIGHTS = PROJECT / "train" / "weights"
"""The networks in floats, from which training goes on and the package's are made."""

GLYPH_ENCODER = PROJECT / "match" / "learned" / "glyph_encoder.onnx"
WORK = platformdirs.user_cache_path("newsspot-train")
