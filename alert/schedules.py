"""The times at which a rule sends its report, written as systemd writes them: `Mon..Fri 07:00`."""

from datetime import UTC, datetime

from oncalendar import BaseIterator, OnCalendarError

from ..core.errors import UsageError
from ..core.times import zone_named

_LONGEST_TEXT = 200


def next_time(schedule: str, zone: str, after: float) -> float | None:
    """The first Unix time of the schedule that is later than `after`. None if it never comes again."""
    start = datetime.fromtimestamp(after, zone_named(zone) or UTC)
    try:
        moment = next(BaseIterator(schedule[:_LONGEST_TEXT], start), None)
    except OnCalendarError, ValueError:
        examples = "'07:00', 'Mon..Fri 07:00' or 'Sat,Sun 08,18:30'"
        raise UsageError(f"{schedule[:_LONGEST_TEXT]!r} is not a schedule; write one such as {examples}") from None
    return moment.timestamp() if moment else None
