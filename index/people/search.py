"""Find a person's faces by name."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ...core.records.samples import Span
from ...core.records.terms import Term
from ...faces.names import is_part_of, may_be_one
from ...match.readings import current_models
from ...match.term_sets import TermSet
from ...query.questions import Found
from ...query.scope import Scope, channels_called
from ..store import Store
from ..store.faces import FaceCorrection, Link
from .captions import Caption
from .hits import found_face
from .verdicts import standing, verdict

_SURENESS = 0.95  # that a tied caption, or a face that clusters with another, is about the same person


class _Named(NamedTuple):
    score: float
    spelling: str


def person_hits(store: Store, names: Sequence[str], scope: Scope) -> list[Found]:
    """One hit for each track of the person, the one that ended last first. The first spelling is their `keyword`."""
    terms = TermSet(Term(name) for name in names)
    scope = replace(scope, channels=channels_called(scope.channels, store.sources.channels()))
    with store.reading():
        links = store.faces.labels.links_in(scope)
        in_scope = store.faces.labels.labelled_in(scope) | {link.face for link in links}
        labelled = in_scope | {link.labelled for link in links}
        by_captions = _named_by_captions(store, terms, names, labelled)
        named = _named(names, by_captions, store.faces.labels.corrections(labelled), links)
        origin_of = cache(lambda source: store.sources.get(source).origin)
        hits = [
            found_face(face, origin_of(face.source), names[0], named[face.id].score, named[face.id].spelling)
            for face in store.faces.get(named.keys() & in_scope)
        ]
    return sorted(_counted_once(hits), key=lambda found: (-found.aired.end, found.hit.page or 0))


def _counted_once(hits: list[Found]) -> list[Found]:
    """Two recordings of a channel each hold a part of a stay that crosses the edge of their overlap."""
    kept: list[Found] = []
    latest: dict[str, int] = {}  # for each channel, the place in `kept` of its last stay
    for found in sorted(hits, key=lambda one: one.aired):
        if not found.origin.is_dated or found.hit.page:
            kept.append(found)
            continue
        place = latest.get(found.origin.channel)
        if place is None or kept[place].origin.id == found.origin.id or kept[place].aired.end <= found.aired.start:
            latest[found.origin.channel] = len(kept)
            kept.append(found)
        elif found.aired.end > kept[place].aired.end:
            earlier = kept[place]
            hit = replace(earlier.hit, end=found.aired.end - earlier.origin.zero)
            kept[place] = earlier._replace(hit=hit, aired=Span(earlier.aired.start, found.aired.end))
    return kept


def _named(
    names: Sequence[str], by_captions: dict[int, _Named], corrections: Sequence[FaceCorrection], links: Sequence[Link]
) -> dict[int, _Named]:
    """The user's word comes before a caption's, and either before a likeness."""
    by_face: dict[int, list[FaceCorrection]] = defaultdict(list)
    for correction in standing(corrections):
        by_face[correction.face].append(correction)
    sure = dict(by_captions)
    denied, someone_else = set(), set()
    for face, own in by_face.items():
        decisive = verdict(own, names)
        if decisive is None:
            if not any(may_be_one(name, one.name) for name in names for one in own):
                someone_else |= {one.face for one in own if one.is_right}
        elif decisive.is_right:
            sure[face] = _Named(1.0, next(name for name in names if is_part_of(name, decisive.name)))
        else:
            denied.add(face)
            sure.pop(face, None)

    likely: dict[int, _Named] = {}
    decided = denied | someone_else
    for face, labelled, likeness in sorted(links, key=lambda link: -link.likeness):
        if face not in decided and (labelled in sure or labelled in denied):  # it follows the one that it is most like
            decided.add(face)
            if labelled in sure:
                likely[face] = sure[labelled]._replace(score=sure[labelled].score * likeness * _SURENESS)
    return likely | sure


def _named_by_captions(store: Store, terms: TermSet, names: Sequence[str], faces: Collection[int]) -> dict[int, _Named]:
    @cache
    def key_sets(reader_id: int) -> list[frozenset[str]]:
        """A caption that holds the name has all the keys of one of these."""
        reader = store.readers.get(reader_id)
        if reader.model not in current_models():
            return [frozenset()]
        languages, own_words = reader.vocabulary
        return [keys for name in names for keys in terms.keys_for(Term(name), languages, own_words)]

    named: dict[int, _Named] = {}
    for tie in store.faces.labels.ties(faces):
        if not any(keys <= tie.keys for keys in key_sets(tie.reader)):
            continue
        caption = Caption(store, store.passages.get(tie.passage))
        for match in filter(caption.gives_name, caption.reading.find(terms)):
            score = match.score * _SURENESS
            if tie.face not in named or score > named[tie.face].score:
                named[tie.face] = _Named(score, match.term.text)
    return named
