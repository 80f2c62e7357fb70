"""The loop of every worker and sink, over a queue or Kafka. The order of a commit is written here, and only here."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

type ReplayFrom = Mapping[str, float]
"""For some channels, the Unix time from which a successor must be given their frames again."""


class Moved(NamedTuple):
    """A message from a transport: these channels have gone to another process, which goes on from the last commit."""

    channels: Sequence[str]


class Transport[T](Protocol):
    def poll(self) -> Sequence[T] | None:
        """The next messages, after a short wait if there are none. None when there will be no more."""

    def commit(self, replay_from: ReplayFrom) -> None:
        """All that was polled is done with, but for these frames."""


class Stage[T](Protocol):
    def take(self, messages: Sequence[T]) -> None: ...

    def flush(self) -> ReplayFrom:
        """Hand on all that is held back."""


def run[T](
    transport: Transport[T], stage: Stage[T], confirm: Callable[[], bool], every: float, beat: Callable[[], None]
) -> None:
    """Until the transport ends. `confirm` waits until what the stage has handed on is safe, and says whether it is.

    A process that dies between two commits leaves its messages to be replayed, and the store merges replays.
    """

    def commit() -> None:
        replay_from = stage.flush()
        if confirm():
            transport.commit(replay_from)

    due = time.monotonic() + every
    while (messages := transport.poll()) is not None:
        beat()
        stage.take(messages)
        if time.monotonic() >= due:
            commit()
            due = time.monotonic() + every
    commit()
