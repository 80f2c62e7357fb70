"""A long read stops once nobody waits for its answer, so that it does not slow the next one."""

from contextvars import ContextVar
from threading import Event

from ...core.errors import NewsspotError

abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)
"""Whoever asks may put an event here, and set it on giving up."""


class AbandonedError(NewsspotError):
    """The answer is no longer wanted."""


def stop_if_abandoned() -> None:
    event = abandoned.get()
    if event and event.is_set():
        raise AbandonedError("the request was abandoned")
