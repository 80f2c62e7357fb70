"""Decide which hits become alerts: one for a passage however often it is given, and none for a recent wording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from ..core.errors import NotFoundError
from ..core.records.alerts import Alert, StoredRule
from ..core.records.samples import Span
from ..core.wording import clear_letters, could_be_same, is_part_of
from ..index.store import Store
from ..index.store.alerts.appearances import Appearance, State
from .raising import alert_id, raise_alert

_LONGEST_BREAK = 3.0
"""The same wording again within this many seconds is still the same showing."""

_LONGEST_UNREPORTED = 8.0
"""Workers say only every few seconds that a passage still stands, so its known end may be this far behind."""

_LEAST_SHARE_SEEN = 0.5
"""An alert on less of a passage than this, such as on a name alone, does not hold back the whole."""


_SHORTEST_LABEL = 3
"""Letters. Wordings of nearly one length may differ in their last, as a death toll does."""


class Showing(NamedTuple):
    """A passage, or a face, that a rule is true of. `aired` is in Unix time."""

    subject: str
    channel: str
    aired: Span
    wording: str
    is_whole: bool


class Evidence(Protocol):
    """What an alert is made of. Pictures cost time, so they are made only when they are needed."""

    def alert(self, alert_id: str) -> Alert: ...
    def picture(self) -> bytes | None: ...
    def snapshot(self) -> bytes | None: ...


class Decision(NamedTuple):
    alert: Alert | None = None
    """The one that was raised."""
    may_repeat: Appearance | None = None
    """What the showing may turn out to repeat. Without one, the showing will raise no further alert."""

    def stands_for(self, showing: Showing) -> bool:
        """Whether the showing, as it has now become, surely raises no alert."""
        other = self.may_repeat
        return other is None or _is_alike(showing, other, _is_adjacent(showing, other))


def consider(store: Store, rule: StoredRule, showing: Showing, evidence: Evidence) -> Decision:
    appearances = store.alerts.appearances
    known = appearances.get(rule.id, showing.subject)
    if known and known.state != "undecided":
        _bring_up_to_date(store, known, showing, evidence)
        return Decision()
    since = showing.aired.start - max(rule.rule.cooldown, _LONGEST_UNREPORTED)
    recent = [one for one in appearances.since(rule.id, showing.channel, since) if one.subject != showing.subject]
    piece = _withdrawn_part_of(store, showing, recent)
    if piece:
        appearances.remove(piece)
        successor = replace(piece, subject=showing.subject)
        appearances.put(successor)
        appearances.count_held([piece.alert])
        _bring_up_to_date(store, successor, showing, evidence)
        return Decision()
    if known:  # it most likely still repeats the same
        recent.sort(key=lambda one: one.alert != known.alert)
    state, earlier = _verdict(showing, recent, rule.rule.cooldown)
    own_alert = alert_id(rule.id, showing.channel, showing.subject, round(showing.aired.start))
    appearance = Appearance(
        rule_id=rule.id,
        subject=showing.subject,
        channel=showing.channel,
        start=showing.aired.start,
        end=showing.aired.end,
        wording=showing.wording,
        is_whole=showing.is_whole,
        state=state,
        alert=earlier.alert if earlier else own_alert,
    )
    if appearance != known:
        appearances.put(appearance)
    recounted = {one.alert for one in (known, appearance) if one and _is_counted_as_held(one)}
    if recounted and appearance != known:
        appearances.count_held(recounted)
    if state == "continued":
        store.alerts.lengthen(appearance.alert, appearance.end)
    if state != "alerted":
        return Decision(may_repeat=earlier if state == "undecided" else None)
    alert = replace(evidence.alert(appearance.alert), picture=evidence.picture(), snapshot=evidence.snapshot())
    return Decision(raise_alert(store, rule, alert))


def _verdict(showing: Showing, recent: Sequence[Appearance], cooldown: float) -> tuple[State, Appearance | None]:
    """With the appearance that the showing repeats, if there is one."""
    verdict: tuple[State, Appearance | None] = "alerted", None
    for other, continues in _repeated_by(showing, recent, cooldown):
        if not showing.is_whole:  # "Modi…" may yet turn out to be the last item again, or a new one
            return "undecided", other
        if not other.is_whole:
            verdict = verdict if verdict[1] else ("undecided", other)
        elif continues:
            return "continued", other
        else:
            verdict = "held", other
    return verdict


def _repeated_by(showing: Showing, recent: Sequence[Appearance], cooldown: float) -> Iterator[tuple[Appearance, bool]]:
    """Each that is alike and still counts, and whether the showing continues it without a break."""
    began = {one.alert: one.start for one in recent if one.state == "alerted"}
    compared = set()
    for other in recent:
        if other.state == "undecided" and not other.is_whole:
            continue
        gap = Span(other.start, other.end).gap_to(showing.aired)
        if gap > _LONGEST_UNREPORTED:  # a ticker's item has come round many times, and one of those serves for all
            if (other.alert, other.wording, other.is_whole) in compared:
                continue
            compared.add((other.alert, other.wording, other.is_whole))
        is_adjacent = gap <= _LONGEST_BREAK
        continues = is_adjacent and other.state in ("alerted", "continued")
        is_cooling = other.alert in began and abs(showing.aired.start - began[other.alert]) < cooldown
        if (continues or is_cooling) and _is_alike(showing, other, is_adjacent):
            yield other, continues


def _is_adjacent(showing: Showing, other: Appearance) -> bool:
    return Span(other.start, other.end).gap_to(showing.aired) <= _LONGEST_BREAK


def _withdrawn_part_of(store: Store, showing: Showing, recent: Sequence[Appearance]) -> Appearance | None:
    """A piece of a caption may alert as it slides in, and then turn out to belong to another passage."""
    for other in recent:
        is_piece = other.state == "alerted" and not other.is_whole and _is_adjacent(showing, other)
        if is_piece and _is_alike(showing, other, is_adjacent=True) and not _is_stored(store, other.subject):
            return other
    return None


def _is_stored(store: Store, subject: str) -> bool:
    try:
        return not subject.isdigit() or bool(store.passages.get(int(subject)))
    except NotFoundError:
        return False


def _is_alike(showing: Showing, other: Appearance, is_adjacent: bool) -> bool:
    is_fragment = not other.is_whole and not _is_much_of(other.wording, showing.wording)
    if is_fragment and not is_adjacent:
        return False
    if could_be_same(showing.wording, not showing.is_whole, other.wording, not other.is_whole):
        return True
    return _is_same_line(showing, other)


def _is_same_line(showing: Showing, other: Appearance) -> bool:
    """A line may be found now with a label that stands beside it, and now without.

    A wording that goes on beyond the earlier one is news, since a headline may have been added to.
    """
    shorter, longer = sorted((showing.wording, other.wording), key=len)
    gap = Span(other.start, other.end).gap_to(showing.aired)
    has_label = clear_letters(longer) - clear_letters(shorter) >= _SHORTEST_LABEL
    if not has_label or not _is_much_of(shorter, longer) or not is_part_of(shorter, longer):
        return False
    if not showing.is_whole or gap <= 0:  # one that is not whole is judged again when it is
        return True
    goes_on = longer == showing.wording and not is_part_of(shorter, longer[-len(shorter) - _SHORTEST_LABEL :])
    return gap <= _LONGEST_UNREPORTED and not goes_on


def _is_much_of(part: str, whole: str) -> bool:
    return len(part) >= _LEAST_SHARE_SEEN * len(whole)


def _is_counted_as_held(appearance: Appearance) -> bool:
    return appearance.is_whole and appearance.state in ("held", "undecided")


def _bring_up_to_date(store: Store, known: Appearance, showing: Showing, evidence: Evidence) -> None:
    """A passage comes again when it has lasted longer, or when more of it has been read."""
    latest = replace(known, end=max(known.end, showing.aired.end))
    if showing.is_whole or (not known.is_whole and len(showing.wording) >= len(known.wording)):
        latest = replace(latest, wording=showing.wording, is_whole=showing.is_whole)
    if latest == known:
        return
    store.alerts.appearances.put(latest)
    if known.state == "alerted" and latest.is_whole and (not known.is_whole or latest.wording != known.wording):
        fuller = evidence.alert(known.alert)
        changes = {"caption": fuller.caption, "terms": fuller.terms, "kind": fuller.kind, "hit_id": fuller.hit_id}
        redrawn = {"picture": evidence.picture()} if latest.wording != known.wording else {}
        store.alerts.update(known.alert, **changes, **redrawn)
    if known.state != "held" and latest.end > known.end:
        store.alerts.lengthen(known.alert, latest.end)
