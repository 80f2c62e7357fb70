"""Cluster word images by DTW distance, annotate each cluster once, and count its images by channel and hour.

A batch is clustered from the bottom up. Images with the same look join first. Then each group, best supported first,
joins the nearest cluster's representative or becomes one. So no chain of near misses can form.
"""

import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from ..match.learned.lattice import Lattice
from ..match.learned.reader import Reader, Reading, model_name
from ..match.learned.warp import row_hash
from ..match.learned.watchlist import keyword_words
from ..match.render.glyphs import CLOSED
from ..match.word_images import WordImage, word_images
from .archive import Archive

_BATCH = 2000
_SETTLES = 45.0  # seconds in which a live caption's picture may still change
_RADIUS = 1.6  # nats beyond an image's own look
_MOST_COMPARED = 3


class _Member(NamedTuple):
    image: WordImage
    caption: sqlite3.Row


def update(archive: Archive) -> None:
    """Take in the captions that are new."""
    while True:
        with archive.transaction():
            if archive.fact("clustered by") != model_name():
                forget(archive)
            captions = list(_settled(archive, archive.fact("clustered until")))
            if not captions:
                return
            for reader in {caption["reader"] for caption in captions}:
                _cluster(archive, reader, [caption for caption in captions if caption["reader"] == reader])
            archive.note("clustered until", captions[-1]["id"])


def forget(archive: Archive) -> None:
    with archive.transaction():
        archive.rows("DELETE FROM cluster_counts")
        archive.rows("DELETE FROM clusters")
        archive.note("clustered by", model_name())
        archive.note("clustered until", 0)


def _settled(archive: Archive, after: int) -> Iterator[sqlite3.Row]:
    rows = archive.rows(
        """SELECT captions.id, captions.segment, reader, channel, live, zero + start AS aired, model, lattice
        FROM captions JOIN sources ON sources.id = source JOIN lattices ON lattices.caption = captions.id
        JOIN readings ON readings.caption = captions.id WHERE captions.id > ? ORDER BY captions.id LIMIT ?""",
        *(after, _BATCH),
    )
    for row in rows:
        if row["live"] and 0 < time.time() - row["aired"] < _SETTLES:
            return
        yield row


def _cluster(archive: Archive, number: int, captions: list[sqlite3.Row]) -> None:
    reader = archive.reader(number)
    groups: dict[tuple[int, ...], list[_Member]] = defaultdict(list)
    for caption in (one for one in captions if one["model"] == model_name()):
        for image in word_images(Reading(Lattice.from_bytes(caption["lattice"]), reader.lexicon), reader.is_unspaced):
            groups[image.shapes].append(_Member(image, caption))
    clusters: dict[int, list[_Member]] = defaultdict(list)
    for group in sorted(groups.values(), key=lambda group: -len(group)):
        clusters[_find(archive, number, group[0].image.look) or _place(archive, number, reader, group)] += group
    for cluster, members in clusters.items():
        segments = {member.caption["segment"] for member in members}
        archive.rows(
            """UPDATE clusters SET images = images + ?, segments = segments + ? - (last_segment = ?), last_segment = ?
            WHERE id = ?""",
            *(len(members), len(segments), min(segments), max(segments), cluster),
        )
        if archive.value("SELECT caption IS NULL FROM clusters WHERE id = ?", cluster):
            _represent(archive, cluster, _clearest(members))
        counts = Counter((int(member.caption["aired"] // 3600), member.caption["channel"]) for member in members)
        archive.db.executemany(
            "INSERT INTO cluster_counts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET images = images + ?4",
            [(*key, cluster, count) for key, count in counts.items()],
        )


def _find(archive: Archive, reader: int, look: int) -> int | None:
    found: int | None = archive.value("SELECT id FROM clusters WHERE reader = ? AND look = ?", reader, look)
    return found


def _clearest(members: list[_Member]) -> _Member:
    some = members[:_MOST_COMPARED]
    return min(some, key=lambda one: one.image.distances.get(one.image.look, inf)) if some[1:] else some[0]


def _place(archive: Archive, number: int, reader: Reader, group: list[_Member]) -> int:
    """The cluster for a look that has none: its label's, the nearest within the radius, or a new one."""
    image = _clearest(group).image
    label = image.label(reader.lexicon)
    if label:
        look = row_hash(CLOSED, keyword_words(label)[0].shapes)
    else:
        reach = min(image.distances.values(), default=0) + _RADIUS
        near = sorted((distance, look) for look, distance in image.distances.items() if distance <= reach)
        look = next((look for _, look in near if _find(archive, number, look)), image.look)
    return int(
        archive.value(
            """INSERT INTO clusters (reader, look, label) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET label = coalesce(label, excluded.label) RETURNING id""",
            *(number, look, label),
        )
    )


def _represent(archive: Archive, cluster: int, member: _Member) -> None:
    place = member.caption["id"], *member.image.pixels
    archive.rows("UPDATE clusters SET (caption, left, right) = (?, ?, ?) WHERE id = ?", *place, cluster)
