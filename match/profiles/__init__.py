"""The paper's matcher, kept as a baseline."""

from ...core.runtime import compiling as compiling
