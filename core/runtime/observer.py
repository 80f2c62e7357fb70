"""How a batch of work tells its caller of progress and failures."""

from ..errors import SourceError


class Observer:
    """By default progress goes unreported, and failures are raised together once the other sources are done."""

    def __init__(self) -> None:
        self.failures: list[SourceError] = []

    def progress(self, source: str, seconds: float, total: float | None) -> None:
        """`seconds` of the source have been read."""

    def failed(self, error: SourceError) -> None:
        self.failures.append(error)

    def finished(self) -> None:
        if self.failures:
            raise SourceError("; ".join(map(str, self.failures)))
