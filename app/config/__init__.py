"""The TOML file that `watch` and the Kafka roles read."""

from .files import load
from .tables import Config

__all__ = ["Config", "load"]
