"""What users have taught: that word images with a certain look are, or are not, a word."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..core.text import fold, is_unspaced
from ..query.grammar import All, Field, Query, Term
from .learned.lattice import FOREIGN, Lattice
from .learned.warp import row_hash
from .learned.watchlist import Sighting, keyword_words
from .looks import look_term, name_of, shapes_between
from .render.glyphs import GAP, UNSPACED

EVERY_CHANNEL = ""


@dataclass(frozen=True)
class Lesson:
    """`shapes` are the word image's likeliest glyphs, and `line` is a hash of its whole caption's."""

    channel: str
    word: str
    is_right: bool
    shapes: tuple[int, ...]
    line: int


def line_hash(lattice: Lattice) -> int:
    return row_hash(0, lattice.best_path[1][lattice.best_path[1] != GAP].tolist())


def _rendered(word: str) -> tuple[int, ...]:
    return tuple(shape for one in keyword_words(word) for shape in (GAP, *one.shapes))[1:]


class Lessons:
    def __init__(self, lessons: Iterable[Lesson] = ()) -> None:
        self._right: dict[str, list[Lesson]] = defaultdict(list)
        self._wrong: dict[tuple[str, str], list[Lesson]] = defaultdict(list)
        for lesson in lessons:
            word = fold(lesson.word)
            (self._right[word] if lesson.is_right else self._wrong[lesson.channel, word]).append(lesson)

    def looks_of(self, term: str) -> list[Query]:
        """Each taught look becomes a further template of its word, on the channel that showed it."""
        looks: list[Query] = []
        for lesson in self._right.get(fold(term), ()):
            if lesson.shapes != _rendered(lesson.word) and FOREIGN not in lesson.shapes:
                look = Term(look_term(term, UNSPACED * is_unspaced(fold(term)[0]), lesson.shapes))
                looks.append(All((look, Field("channel", lesson.channel))) if lesson.channel else look)
        return looks

    def rejects(self, sighting: Sighting, lattice: Lattice, channel: str) -> bool:
        """A rejected look that is the word's own counts only within the same caption, or no true hit would be left."""
        return bool(self._wrong) and any(
            lesson.shapes == shapes_between(lattice, sighting.left, sighting.right)
            and (lesson.shapes != _rendered(lesson.word) or lesson.line == line_hash(lattice))
            for lesson in self._wrong.get((channel, fold(name_of(sighting.keyword))), ())
        )

    def names(self, channel: str) -> dict[tuple[int, ...], str]:
        lessons = (lesson for some in self._right.values() for lesson in some)
        return {lesson.shapes: lesson.word.lower() for lesson in lessons if lesson.channel in (channel, EVERY_CHANNEL)}
