"""What the cooldown remembers."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from sqlalchemy import Insert, bindparam, delete, func, select, update

from .tables import alerts, appearances

if TYPE_CHECKING:
    from .. import Store

type State = Literal["alerted", "continued", "held", "undecided"]


@dataclass(frozen=True, slots=True)
class Appearance:
    """A passage, or a face, that a rule was true of.

    alerted: it raised `alert`. continued: it is the same showing as another, cut in two by a restart or a glitch.
    held: it repeats what raised `alert`. undecided: it may repeat that, but one of the two has not been seen whole.
    """

    rule_id: int
    subject: str
    channel: str
    start: float
    end: float
    wording: str
    is_whole: bool
    state: State
    alert: str


_ONE = select(appearances).where(
    appearances.c.rule_id == bindparam("rule_id"), appearances.c.subject == bindparam("subject")
)
_SINCE = (
    select(appearances)
    .where(appearances.c.rule_id == bindparam("rule_id"), appearances.c.channel == bindparam("channel"))
    .where(appearances.c.end >= bindparam("since"))
    .order_by(appearances.c.start.desc())
)
_REPEATS = select(func.count()).where(
    appearances.c.alert == alerts.c.id, appearances.c.state.in_(["held", "undecided"]), appearances.c.is_whole
)
_COUNT_HELD = update(alerts).where(alerts.c.id == bindparam("alert_id")).values(held=_REPEATS.scalar_subquery())


class Appearances:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, rule_id: int, subject: str) -> Appearance | None:
        with self._store.reading() as connection:
            row = connection.execute(_ONE, {"rule_id": rule_id, "subject": subject}).first()
        return Appearance(*row) if row else None

    def since(self, rule_id: int, channel: str, since: float) -> list[Appearance]:
        """Those that lasted until then or longer, newest first."""
        with self._store.reading() as connection:
            rows = connection.execute(_SINCE, {"rule_id": rule_id, "channel": channel, "since": since})
            return [Appearance(*row) for row in rows]

    def put(self, appearance: Appearance) -> None:
        with self._store.transaction() as connection:
            connection.execute(self._upsert, asdict(appearance))

    @cached_property
    def _upsert(self) -> Insert:
        """Building a statement costs more than running it."""
        statement = self._store.insert(appearances)
        changed = {name: statement.excluded[name] for name in ("start", "end", "wording", "is_whole", "state", "alert")}
        return statement.on_conflict_do_update(index_elements=["rule_id", "subject"], set_=changed)

    def remove(self, appearance: Appearance) -> None:
        own = appearances.c.rule_id == appearance.rule_id, appearances.c.subject == appearance.subject
        with self._store.transaction() as connection:
            connection.execute(delete(appearances).where(*own))

    def count_held(self, alert_ids: Collection[str]) -> None:
        """Bring each alert's `held` up to date."""
        with self._store.transaction() as connection:
            connection.execute(_COUNT_HELD, [{"alert_id": alert_id} for alert_id in sorted(alert_ids)])

    def prune(self, before: float) -> None:
        with self._store.transaction() as connection:
            connection.execute(delete(appearances).where(appearances.c.end < before))
