"""How a try at a delivery ended."""

from typing import NamedTuple


class Outcome(NamedTuple):
    is_sent: bool
    reason: str = ""
    """Holds no secret."""
    retry_after: float = 0.0
    """The seconds for which the server asks to be left alone."""
    may_have_arrived: bool = False
    """The server took the message, but never answered."""


SENT = Outcome(is_sent=True)
