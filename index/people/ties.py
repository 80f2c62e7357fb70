"""Tie a caption to a face, where their times, places and words say that it is the speaker's name."""

from collections.abc import Sequence

from ...core.records.passages import SHOWN_KINDS
from ...query.scope import Scope
from ..store import Store
from ..store.faces import NEWLY_LABELLED, StoredFace
from .captions import Caption

# In seconds.
_SHORTEST, _LONGEST = 1.5, 60.0  # that a name caption stays
_SLACK = 2.0  # by which it may come before its face, or outstay it
_NEXT_TO = 3.0  # between two captions that follow one another
_SETTLING = 12.0  # after a caption, until its successors and the faces beside it are stored too
_WEIGH_EVERY = 5.0

_RIVAL_WIDTH, _RIVAL_SHARE = 0.6, 0.25  # of the face's width, and of the caption's time


def tie_captions(store: Store) -> None:
    """Weigh the captions of the faces whose source has been read further."""
    for number, stored_until in store.faces.due_for_ties().items():
        with store.faces.changing():
            for face in store.faces.get([number]):
                _weigh(store, face, stored_until)


def _weigh(store: Store, face: StoredFace, stored_until: float) -> None:
    if face.tie_after is None:  # another process came first
        return
    # A presenter may stay for an hour, so what was settled at the last weighing is left alone.
    since = max(face.start - _SLACK, face.tie_after - _WEIGH_EVERY - 2 * _SETTLING)
    settled_until = stored_until - _SETTLING
    captions = _captions_between(store, face.source, since - _LONGEST - _NEXT_TO, face.end + _SLACK + _NEXT_TO)
    others = store.faces.beside(face)
    for caption in captions:
        is_new = since <= caption.end < settled_until
        if is_new and _names(caption, face, others, captions) and store.faces.labels.tie(face.id, caption.id):
            store.faces.mark([face.id], NEWLY_LABELLED)
    is_settled = face.end + _SLACK < settled_until
    store.faces.put_off_ties(face.id, None if is_settled else stored_until + _WEIGH_EVERY)


def _captions_between(store: Store, source: int, start: float, end: float) -> list[Caption]:
    origin = store.sources.get(source).origin
    scope = Scope(channels=(origin.channel,), kinds=SHOWN_KINDS, since=origin.zero + start, until=origin.zero + end)
    return [Caption(store, passage) for passage in store.scan(scope) if passage.origin.id == source]


def _names(caption: Caption, face: StoredFace, others: Sequence[StoredFace], captions: Sequence[Caption]) -> bool:
    return (
        _belongs_to(caption, face)
        and not _is_in_a_ticker(caption, captions)
        and not any(_is_rival(other, face, caption) for other in others)
        and caption.may_give_a_name()
        and not _is_headline(caption, face, captions)
        and not any(_is_role_under(upper, caption) for upper in captions)
    )


def _belongs_to(caption: Caption, face: StoredFace) -> bool:
    """It is below the face, for long enough to be read, and comes and goes within the face's stay."""
    return (
        _seconds_together(caption, face) >= _SHORTEST
        and caption.end - caption.start <= _LONGEST
        and _is_within(caption, face)
        and caption.box.top > face.reach.top + face.box.height
    )


def _is_in_a_ticker(caption: Caption, captions: Sequence[Caption]) -> bool:
    """What stands still in a crawl's band is the crawl's label, or an item that has paused."""
    crawls = (other for other in captions if other.is_crawl)
    return any(_share_a_band(caption, crawl) and _gap_between(caption, crawl) <= _NEXT_TO for crawl in crawls)


def _is_within(caption: Caption, face: StoredFace) -> bool:
    return face.start - _SLACK <= caption.start and caption.end <= face.end + _SLACK


def _is_rival(other: StoredFace, face: StoredFace, caption: Caption) -> bool:
    is_large = other.box.width > _RIVAL_WIDTH * face.box.width
    return is_large and _seconds_together(caption, other) > _RIVAL_SHARE * (caption.end - caption.start)


def _seconds_together(caption: Caption, face: StoredFace) -> float:
    return min(face.end, caption.end) - max(face.start, caption.start)


def _is_headline(caption: Caption, face: StoredFace, captions: Sequence[Caption]) -> bool:
    """Its words go on without the face, or they take turns with other words under the face."""
    for other in captions:
        if other is caption or not _follow_in_one_place(caption, other):
            continue
        if caption.agrees_with(other):
            if not _is_within(other, face):
                return True
        elif _seconds_together(other, face) >= _SHORTEST:
            return True
    return False


def _follow_in_one_place(caption: Caption, other: Caption) -> bool:
    return (
        _share_a_band(caption, other)
        and caption.box.shared_width(other.box) > caption.box.width / 3
        and _gap_between(caption, other) <= _NEXT_TO
    )


def _share_a_band(caption: Caption, other: Caption) -> bool:
    return caption.box.shared_height(other.box) > 0.6 * min(caption.box.height, other.box.height)


def _gap_between(caption: Caption, other: Caption) -> float:
    return max(other.start - caption.end, caption.start - other.end)


def _is_role_under(upper: Caption, caption: Caption) -> bool:
    """A role such as "Adviser to President Zorblatt" may have a plate of its own, right under the name's."""
    return (
        abs(caption.box.top - upper.box.bottom) < caption.box.height < 1.1 * upper.box.height
        and upper.box.top < caption.box.top - caption.box.height / 2
        and upper.box.shared_width(caption.box) > 0
        and max(abs(upper.start - caption.start), abs(upper.end - caption.end)) < _SHORTEST
        and upper.may_give_a_name()
    )
