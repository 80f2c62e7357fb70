"""Subtitles and speech become passages, a sentence each."""

from .transcript import Transcript

__all__ = ["Transcript"]
