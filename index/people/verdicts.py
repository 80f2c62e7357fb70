"""What a face's corrections add up to. They only accumulate, and of two that disagree the later one holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...faces.names import is_part_of, may_be_one
from ..store.faces import FaceCorrection


def standing(newest_first: Iterable[FaceCorrection]) -> list[FaceCorrection]:
    """Those that no later one overrules, in the same order."""
    kept: list[FaceCorrection] = []
    by_face: dict[int, list[FaceCorrection]] = defaultdict(list)
    for correction in newest_first:
        if not any(_disagree(correction, later) for later in by_face[correction.face]):
            by_face[correction.face].append(correction)
            kept.append(correction)
    return kept


def verdict(corrections: Sequence[FaceCorrection], spellings: Sequence[str]) -> FaceCorrection | None:
    """Of one face's standing corrections, the one that says whether a search for a name should find it."""
    for correction in corrections:
        if correction.is_right and any(is_part_of(name, correction.name) for name in spellings):
            return correction
        if not correction.is_right and any(is_part_of(correction.name, name) for name in spellings):
            return correction
    # One who is not Tony Blair could be another Blair, but the user has not said so.
    denials = (one for one in corrections if not one.is_right)
    return next((one for one in denials if any(may_be_one(name, one.name) for name in spellings)), None)


def _disagree(one: FaceCorrection, other: FaceCorrection) -> bool:
    """One who is not Blair is not Tony Blair. One who is not Cherie Blair may be."""
    right, wrong = (one, other) if one.is_right else (other, one)
    return one.is_right != other.is_right and is_part_of(wrong.name, right.name)
