"""Find text lines in frames and follow them through time."""

from ..core.runtime import compiling as compiling
