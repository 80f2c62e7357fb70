from .passages.replays import is_better

__all__ = ["is_better"]
