"""What the clusters say of an archive's words: which are rising, and which have no name yet."""

import sqlite3
import time
from collections import Counter
from dataclasses import dataclass, replace
from math import isfinite, log

from ..match.learned.watchlist import keyword_words
from ..match.lessons import Lesson
from ..match.looks import look_term, shapes_between
from ..match.render.glyphs import CLOSED, UNSPACED
from .archive import Archive
from .captions import reading_of
from .coverage import coverage
from .places import Place
from .ranking import idf
from .search import Scope
from .teaching import lessons_in

_DAY, _EARLIER_PERIODS = 86_400, 7
_FEWEST_IMAGES = 2
_EVERYDAY = 5e-4  # of all text


@dataclass(frozen=True)
class Cluster:
    """`query` finds its images, and `id` names the place of its representative."""

    word: str | None
    query: str
    id: str | None
    images: int
    expected: float = 0.0


def _cluster(archive: Archive, row: sqlite3.Row, lessons: list[Lesson], images: int) -> Cluster | None:
    place = Place(row["caption"], row["left"], row["right"]) if row["caption"] else None
    if not place:
        return Cluster(row["label"], row["label"], None, images) if row["label"] else None
    reader = archive.reader(row["reader"])
    shapes = shapes_between(reading_of(archive, place.caption, reader).lattice, place.left, place.right)
    word = next((one.word for one in reversed(lessons) if one.is_right and one.shapes == shapes), row["label"])
    look = look_term("", UNSPACED if reader.is_unspaced else CLOSED, shapes)
    return Cluster(word, word or look, str(place), images) if shapes else None


def rising(archive: Archive, scope: Scope, most: int = 20) -> list[Cluster]:
    """The words shown most beyond their rate in the seven periods before. The period defaults to the last day."""
    scope = scope.checked(archive)
    until = scope.until if isfinite(scope.until) else archive.value("SELECT max(last) FROM segments") or time.time()
    since = (scope.since if isfinite(scope.since) else until - _DAY) // 3600 * 3600
    now = replace(scope, since=since, until=max(until, since))
    before = replace(scope, since=since - _EARLIER_PERIODS * max(until - since, 3600) // 3600 * 3600, until=since - 1)
    counts, earlier = _counts(archive, now), _counts(archive, before)
    watched, watched_before = (sum(one.seconds() for one in coverage(archive, period)) for period in (now, before))
    share = watched / watched_before if watched_before else 0

    def surprise(cluster: int) -> float:
        """The log-likelihood ratio of a Poisson count."""
        count, expected = counts[cluster], (earlier[cluster] + 0.5) * (share or 1)
        return count * log(count / expected) - (count - expected) if count > expected else 0

    found: dict[str, Cluster] = {}
    segments, lessons = archive.value("SELECT count(*) FROM segments"), list(lessons_in(archive).values())
    for number in sorted((one for one in counts if counts[one] >= _FEWEST_IMAGES), key=surprise, reverse=True):
        (row,) = archive.rows("SELECT * FROM clusters WHERE id = ?", number)
        if len(found) == most or not surprise(number):
            break
        if (
            idf(row["segments"], segments)
            and not _is_everyday(archive, row)
            and (cluster := _cluster(archive, row, lessons, counts[number]))
        ):
            found.setdefault(cluster.query, replace(cluster, expected=round(earlier[number] * share, 1)))
    return list(found.values())


def _is_everyday(archive: Archive, row: sqlite3.Row) -> bool:
    """A young archive cannot tell its stop words yet, but the lexicon can."""
    lexicon = archive.reader(row["reader"]).lexicon
    number = lexicon.tree.number_of(keyword_words(row["label"])[0]) if row["label"] else -1
    return number >= 0 and (row["label"].isdigit() or lexicon.frequencies[number] > _EVERYDAY)


def _counts(archive: Archive, scope: Scope) -> Counter[int]:
    rows = archive.rows(
        f"SELECT cluster, sum(images) FROM cluster_counts WHERE hour BETWEEN ? AND ? AND {scope.sql[0]} GROUP BY 1",
        *(scope.since // 3600, scope.until // 3600, scope.sql[1]),
    )
    return Counter(dict(map(tuple, rows)))


def unlabelled(archive: Archive, most: int = 40) -> list[Cluster]:
    """The most frequent clusters that neither the lexicon nor a user has named."""
    lessons = list(lessons_in(archive).values())
    frequent = "SELECT * FROM clusters WHERE label IS NULL AND right - left > 24 ORDER BY images DESC LIMIT ?"
    clusters = (_cluster(archive, row, lessons, row["images"]) for row in archive.rows(frequent, most + len(lessons)))
    return [cluster for cluster in clusters if cluster and not cluster.word][:most]
