"""Find text lines in frames and follow them through time."""

from ..core import compiling as compiling
