"""The live channels with the latest of each, and the leases by which sinks share the work that is done once."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Column, Table, bindparam, delete, func, select, update

from ...query.mutes import Mutes
from .schema import Blob, Json, Real, Text, metadata

if TYPE_CHECKING:
    from . import Store

UNWATCHED = "not watched"
_STALE_AFTER = 30.0

live_channels = Table(
    "live_channels",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("muted_phrases", Json, nullable=False),
    Column("muted_regions", Json, nullable=False),
    Column("updated", Real, nullable=False),  # when a sink last heard of it; 0 if none has
    Column("aired", Real, nullable=False),  # the Unix time of its latest frame
    Column("state", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("lag", Real, nullable=False),
    Column("captions", Json, nullable=False),
    Column("programme", Text),
    Column("recorder_url", Text),  # of an ingest on another host
    Column("recorder_token", Text),
    Column("preview", Blob),
)

leases = Table(
    "leases",
    metadata,
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("until", Real, nullable=False),
)


class Recorder(NamedTuple):
    """Where an ingest serves its recordings, and the token that it asks for."""

    url: str
    token: str


@dataclass(frozen=True, kw_only=True)
class ChannelState:
    channel: str
    updated: float
    aired: float
    state: str
    reason: str = ""
    lag: float = 0.0
    captions: tuple[str, ...] = ()
    """The passages on screen, with the headline first."""
    programme: str | None = None
    has_frame: bool = False
    preview: bytes | None = field(default=None, repr=False)
    """A small JPEG. Only written: `Live.frame` reads it."""

    def to_json(self) -> dict[str, object]:
        shown = "channel", "updated", "state", "reason", "lag", "captions", "programme", "has_frame"
        return {name: getattr(self, name) for name in shown}


_NOTE = (
    update(live_channels)
    .where(live_channels.c.channel == bindparam("name"))
    .values(preview=func.coalesce(bindparam("new_preview", type_=Blob), live_channels.c.preview))
)


class Live:
    def __init__(self, store: Store) -> None:
        self._store = store

    def set_channels(self, mutes: Mapping[str, Mutes]) -> None:
        """The config's channels, each with its mutes. Others are no longer live."""
        unheard = {"updated": 0.0, "aired": 0.0, "state": UNWATCHED, "reason": "", "lag": 0.0, "captions": []}
        with self._store.transaction() as connection:
            connection.execute(delete(live_channels).where(live_channels.c.channel.not_in(mutes)))
            for channel in sorted(mutes):
                muted = {"muted_phrases": mutes[channel].phrases, "muted_regions": mutes[channel].regions}
                statement = self._store.insert(live_channels).values({"channel": channel, **unheard, **muted})
                connection.execute(statement.on_conflict_do_update(index_elements=["channel"], set_=muted))

    def mutes(self) -> dict[str, Mutes]:
        """Of every live channel."""
        columns = live_channels.c
        with self._store.reading() as connection:
            rows = connection.execute(select(columns.channel, columns.muted_phrases, columns.muted_regions)).all()
        return {channel: Mutes(tuple(phrases), tuple(map(tuple, regions))) for channel, phrases, regions in rows}

    def lock(self, channels: Collection[str]) -> None:
        """Until the transaction ends, keep other sinks from these channels, as when a partition changes hands."""
        name = live_channels.c.channel
        if not self._store.is_embedded:  # which has one writer at a time
            with self._store.transaction() as connection:
                connection.execute(select(name).where(name.in_(channels)).order_by(name).with_for_update())

    def note(self, states: Sequence[ChannelState]) -> None:
        rows = [
            {
                "name": one.channel,
                "updated": one.updated,
                "aired": one.aired,
                "state": one.state,
                "reason": one.reason,
                "lag": one.lag,
                "captions": one.captions,
                "programme": one.programme,
                "new_preview": one.preview,
            }
            for one in states
        ]
        if rows:
            with self._store.transaction() as connection:
                connection.execute(_NOTE, rows)

    def all(self, channel: str | None = None) -> list[ChannelState]:
        """By name. A channel that no sink has heard of lately is `not watched`."""
        columns = [column for column in live_channels.c if column.name != "preview"]
        statement = select(*columns, live_channels.c.preview.is_not(None).label("has_frame"))
        if channel is not None:
            statement = statement.where(live_channels.c.channel == channel)
        with self._store.reading() as connection:
            rows = connection.execute(statement.order_by(live_channels.c.channel)).all()
        states = []
        for row in rows:
            is_stale = time.time() - row.updated > _STALE_AFTER
            state = ChannelState(
                channel=row.channel,
                updated=row.updated,
                aired=row.aired,
                state=UNWATCHED if is_stale else row.state,
                reason="nothing reports on this channel" if is_stale else row.reason,
                lag=row.lag,
                captions=() if is_stale else tuple(row.captions),
                programme=None if is_stale else row.programme,
                has_frame=bool(row.has_frame),
            )
            states.append(state)
        return states

    def is_running(self) -> bool:
        """Whether a `watch` or a sink has written lately."""
        with self._store.reading() as connection:
            updated = connection.scalar(select(func.max(live_channels.c.updated)))
        return time.time() - (updated or 0.0) <= _STALE_AFTER

    def frame(self, channel: str) -> bytes | None:
        """The channel's latest frame, as a small JPEG."""
        with self._store.reading() as connection:
            preview: bytes | None = connection.scalar(
                select(live_channels.c.preview).where(live_channels.c.channel == channel)
            )
        return preview

    def recorder(self, channel: str) -> Recorder | None:
        """None if the channel is recorded into the archive's own folder, or not at all."""
        columns = live_channels.c
        statement = select(columns.recorder_url, columns.recorder_token).where(columns.channel == channel)
        with self._store.reading() as connection:
            row = connection.execute(statement).first()
        return Recorder(row.recorder_url, row.recorder_token) if row and row.recorder_url else None

    def set_recorders(self, recorders: Mapping[str, Recorder | None]) -> None:
        with self._store.transaction() as connection:
            self.lock(recorders)
            for channel, recorder in recorders.items():
                url, token = recorder or (None, None)
                own = update(live_channels).where(live_channels.c.channel == channel)
                connection.execute(own.values(recorder_url=url, recorder_token=token))

    def lease(self, name: str, holder: str, seconds: float) -> bool:
        """Take or renew a lease. False while another holds it."""
        now = time.time()
        values = {"holder": holder, "until": now + seconds}
        is_free = (leases.c.holder == holder) | (leases.c.until < now)
        with self._store.transaction() as connection:
            statement = self._store.insert(leases).values({"name": name, **values})
            statement = statement.on_conflict_do_update(index_elements=["name"], set_=values, where=is_free)
            return connection.scalar(statement.returning(leases.c.name)) is not None

    def release(self, holder: str) -> None:
        with self._store.transaction() as connection:
            connection.execute(delete(leases).where(leases.c.holder == holder))

    def prune(self, before: float) -> dict[str, int]:
        """Forget the captions and the frame of a channel that has not been heard of since."""
        silent = update(live_channels).where(live_channels.c.updated < before)
        with self._store.transaction() as connection:
            connection.execute(silent.values(captions=[], preview=None))
        return {}
