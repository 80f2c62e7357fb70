"""Remove by age what live channels showed. Files that were indexed are never pruned."""

import sqlalchemy as sa

from ..database import Database
from ..schema import coverage, passages, shared_files, snapshots, sources
from ..sources import delete_in_steps

_LIVE = sa.select(sources.c.id).where(sources.c.is_live)


def prune_passages(database: Database, before: float) -> dict[str, int]:
    """Coverage goes first, so that no period is ever called watched once its passages have gone."""
    delete_in_steps(database, coverage, coverage.c.source.in_(_LIVE) & (coverage.c.aired_end < before))
    edge = sa.select(before - sources.c.zero).where(sources.c.id == coverage.c.source).scalar_subquery()
    with database.transaction() as connection:
        # The sources are locked as a writer locks them, since it may be lengthening these very periods.
        is_trimmed = sa.exists().where(coverage.c.source == sources.c.id, coverage.c.start < before - sources.c.zero)
        trimmed = connection.scalars(_LIVE.where(is_trimmed).order_by(sources.c.id).with_for_update(key_share=True))
        is_cut = database.among(coverage.c.source, trimmed.all()) & (coverage.c.start < edge) & (coverage.c.end >= edge)
        connection.execute(coverage.update().where(is_cut).values(start=edge))
    is_old_passage = passages.c.source.in_(_LIVE) & (passages.c.aired_end < before)
    is_old_snapshot = (
        (snapshots.c.source == sources.c.id) & sources.c.is_live & (snapshots.c.time < before - sources.c.zero)
    )
    return {
        "passages": delete_in_steps(database, passages, is_old_passage),
        "snapshots": delete_in_steps(database, snapshots, is_old_snapshot),
    }


def prune_sources(database: Database, before: float) -> None:
    """Remove the connections of which nothing is left."""
    has_coverage = sa.exists().where(coverage.c.source == sources.c.id)
    has_passages = sa.exists().where(passages.c.source == sources.c.id)
    is_empty = sources.c.is_live & (sources.c.zero < before) & ~has_coverage & ~has_passages
    with database.transaction() as connection:
        held = connection.scalars(sa.select(sources.c.id).where(is_empty).with_for_update(skip_locked=True)).all()
        connection.execute(sources.delete().where(database.among(sources.c.id, held), is_empty))


def prune_shared_clips(database: Database, before: float) -> int:
    return delete_in_steps(database, shared_files, (shared_files.c.folder != "") & (shared_files.c.time < before))
