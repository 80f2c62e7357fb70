"""Users' corrections. Each keeps its own picture, so it outlives a new model, a rebuild and its caption."""

import time

from ..core.errors import NotFoundError, UsageError
from ..core.pictures import unpacked
from ..core.text import fold
from ..match.learned.reader import model_name
from ..match.learned.watchlist import folded_keywords, keyword_words
from ..match.lessons import EVERY_CHANNEL, Lesson, line_hash
from ..match.looks import shapes_between
from .archive import Archive
from .places import Place


def teach(archive: Archive, place: Place, word: str, is_right: bool, everywhere: bool = False) -> int:
    """Say that the word image at a place is, or is not, a word. Returns the lesson's id."""
    keyword_words(*folded_keywords([word]))
    row = place.row(archive)
    with archive.transaction():
        same = "DELETE FROM lessons WHERE (caption, left, right, folded) = (?, ?, ?, ?)"
        archive.rows(same, *place, fold(word))
        number = archive.value(
            """INSERT INTO lessons SELECT NULL, ?, ?, ?, ?, ?, ?, caption, ?, ?, picture, NULL, NULL, NULL
            FROM pictures WHERE caption = ? RETURNING id""",
            *(EVERY_CHANNEL if everywhere else row["channel"], word.strip(), fold(word), is_right, time.time()),
            *(row["reader"], place.left, place.right, place.caption),
        )
        if not lessons_in(archive)[number].shapes:
            raise UsageError(f"there is no word at {place}")
        archive.edited()
    return int(number)


def undo(archive: Archive, lesson: int) -> None:
    with archive.transaction():
        if not archive.rows("DELETE FROM lessons WHERE id = ? RETURNING id", lesson):
            raise NotFoundError(f"there is no correction {lesson}")
        archive.edited()


def lessons_in(archive: Archive) -> dict[int, Lesson]:
    """By id, as the present model sees them."""
    lessons = {}
    for row in archive.rows("SELECT id, channel, word, is_right, model, shapes, line FROM lessons"):
        number, channel, word, is_right, model, shapes, line = row
        if model != model_name():
            shapes, line = _look_again(archive, number)
        lessons[number] = Lesson(channel, word, bool(is_right), tuple(map(int, shapes.split())), line)
    return lessons


def _look_again(archive: Archive, lesson: int) -> tuple[str, int]:
    reader, picture, left, right = archive.rows(
        "SELECT reader, picture, left, right FROM lessons WHERE id = ?", lesson
    )[0]
    lattice = archive.reader(reader).read(unpacked(picture)).lattice
    seen = " ".join(map(str, shapes_between(lattice, left, right))), line_hash(lattice)
    archive.rows("UPDATE lessons SET (model, shapes, line) = (?, ?, ?) WHERE id = ?", model_name(), *seen, lesson)
    return seen
