"""The paper's matcher, kept as a baseline."""

from ...core import compiling as compiling
