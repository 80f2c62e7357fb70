"""The tables of sources, passages and corrections. Alerts, faces and live state add theirs to the same `metadata`.

Times called `start` and `end` count seconds from their source's `zero`. Those called `aired_…` are Unix times.
A change to any table needs a migration: see `migrations/`.
"""

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Index, Integer, Table

FORMAT = 2

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_key",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_to_%(column_0_N_name)s",
    }
)


class Text(sa.TypeDecorator[str]):
    """Any Python string. PostgreSQL refuses NUL, and no database takes the lone surrogates of an undecodable name."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if value is None or value.isprintable():
            return value
        return value.replace("\0", "\ufffd").encode(errors="backslashreplace").decode()


Id = sa.BigInteger().with_variant(Integer(), "sqlite")
"""64 bits on both databases. SQLite numbers rows by itself only in a column called INTEGER."""
LARGEST_ID = 2**63 - 1
Real = sa.Double
Blob = sa.LargeBinary
Json = sa.JSON(none_as_null=True)


def id_column(name: str = "id") -> Column[int]:
    """Numbered by the database. Give its table `sqlite_autoincrement=True` if a number must never be used again."""
    return Column(name, Id, primary_key=True)


def owned_by(name: str, table: Table, primary_key: bool = False) -> Column[int]:
    """The id of a row of `table`, with which this row is deleted. Some index must begin with this column."""
    return Column(name, Id, sa.ForeignKey(table.c.id, ondelete="CASCADE"), nullable=False, primary_key=primary_key)


COPYING = "copying"
"""The fact that says how far an unfinished copy has got."""

facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Json),
)

# The languages and the user's own words that text is read with. The id is a hash of the two.
vocabularies = Table(
    "vocabularies",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("languages", Json, nullable=False),
    Column("own_words", Json, nullable=False),
)

# A model with a vocabulary: all that a reading depends on besides its pictures. The id is a hash of the two.
readers = Table(
    "readers",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("model", Text, nullable=False),
    Column("vocabulary", Id, nullable=False),
)

# One programme of a file, or one unbroken connection to a live channel. `sources.SourceRecord` explains the columns.
sources = Table(
    "sources",
    metadata,
    id_column(),
    Column("channel", Text, nullable=False),
    Column("identity", Text, nullable=False),
    Column("programme", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("path", Text),
    Column("size", sa.BigInteger),
    Column("vocabulary", Id, nullable=False),
    Column("zero", Real, nullable=False),
    Column("is_dated", Boolean, nullable=False),
    Column("is_live", Boolean, nullable=False),
    Column("done_until", Real, nullable=False),
    Column("with_faces", Boolean, nullable=False),
    Column("details", Json, nullable=False),
    Index("sources_by_identity", "identity"),
    Index("sources_by_channel", "channel"),
    Index("sources_by_path", "path"),
    sqlite_autoincrement=True,
)

coverage = Table(
    "coverage",
    metadata,
    id_column(),
    owned_by("source", sources),
    Column("state", Text, nullable=False),
    Column("start", Real, nullable=False),
    Column("end", Real, nullable=False),
    Column("aired_end", Real, nullable=False),
    Index("coverage_by_source", "source", "aired_end"),
)

LONG_SECONDS = 300.0
"""Most passages are shorter than this, which bounds how far from a period's edge a scan must look for them."""

passages = Table(
    "passages",
    metadata,
    id_column(),
    owned_by("source", sources),
    Column("key", Text, nullable=False, unique=True),  # the source's id, a slash, and the passage's own key
    Column("revision", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("start", Real, nullable=False),
    Column("end", Real, nullable=False),
    Column("aired_start", Real, nullable=False),
    Column("aired_end", Real, nullable=False),
    Column("is_long", Boolean, nullable=False),
    Column("is_whole", Boolean, nullable=False),
    Column("page", Integer),
    Column("programme", Text),
    Column("reader", Id, nullable=False),
    Column("text", Text, nullable=False),
    Column("wording", Text, nullable=False),
    Column("layout", Blob, nullable=False),  # see `rows.layout_of`
    Index("passages_by_time", "is_long", "aired_end", "source"),
    Index("passages_by_source", "source", "aired_end"),
    Index("passages_by_reader", "reader", "aired_end"),
    sqlite_autoincrement=True,
)

# Apart from `passages`, so that lengthening a passage rewrites little. One that came as text has no row.
passage_data = Table(
    "passage_data",
    metadata,
    owned_by("passage", passages, primary_key=True),
    Column("lattices", Blob, nullable=False),
    Column("pictures", Blob, nullable=False),  # a MessagePack list, with one for each line
)

# What the postings are made from. A row's keys never change: it is replaced by one with a higher number.
passage_keys = Table(
    "passage_keys",
    metadata,
    id_column("number"),
    owned_by("passage", passages),
    Column("period", sa.BigInteger, nullable=False),  # see `rows.period_of`
    Column("keys", Text, nullable=False),  # parted by spaces
    sa.UniqueConstraint("passage"),
    sqlite_autoincrement=True,
)

# PostgreSQL keeps the postings itself. A row is also filed under two stretches of time, of 2**5 and 2**10 periods, so
# that a search of recent hours skips the rest of a common word's postings. The function is there for its COST: the
# planner takes splitting a text to be free, and would rather split every row than use the index.
STRETCH_BITS = 5, 10
_STRETCH_KEYS = ", ".join(f"'@{bits}:' || (period >> {bits})" for bits in STRETCH_BITS)
_KEY_ARRAY_FUNCTION = f"""
CREATE OR REPLACE FUNCTION newsspot_keys(keys text, period bigint) RETURNS text[]
IMMUTABLE STRICT PARALLEL SAFE COST 100
LANGUAGE plpgsql AS $$ BEGIN RETURN string_to_array(keys, ' ') || ARRAY[{_STRETCH_KEYS}]; END $$
"""
KEY_ARRAY = '(newsspot_keys(keys, period) COLLATE "C")'
_create_function = sa.DDL(_KEY_ARRAY_FUNCTION)  # type: ignore[no-untyped-call]
sa.event.listen(passage_keys, "before_create", _create_function.execute_if(dialect="postgresql"))
# As an `Index`, this would make every command load PostgreSQL's dialect.
CREATE_POSTINGS = f"CREATE INDEX postings ON passage_keys USING gin ({KEY_ARRAY})"
_create_postings = sa.DDL(CREATE_POSTINGS)  # type: ignore[no-untyped-call]
sa.event.listen(passage_keys, "after_create", _create_postings.execute_if(dialect="postgresql"))

# An embedded archive keeps them in Whoosh indexes, and believes only those that are listed here.
postings_parts = Table(
    "postings_parts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("first", Id, nullable=False),  # it holds these numbers of `passage_keys`, and all between
    Column("last", Id, nullable=False),
    Column("size", Integer, nullable=False),  # how many rows those were
)

snapshots = Table(
    "snapshots",
    metadata,
    owned_by("source", sources, primary_key=True),
    Column("page", Integer, primary_key=True),  # 0 for video
    Column("time", Real, primary_key=True),
    Column("picture", Blob, nullable=False),
)

# `core.records.corrections.Correction` explains the columns.
corrections = Table(
    "corrections",
    metadata,
    id_column(),
    Column("channel", Text, nullable=False),
    Column("word", Text, nullable=False),
    Column("is_right", Boolean, nullable=False),
    Column("passage", Id, nullable=False),  # which may have been pruned since
    Column("line", Integer, nullable=False),
    Column("left", Integer, nullable=False),
    Column("right", Integer, nullable=False),
    Column("made", Real, nullable=False),
    Column("shown", Text, nullable=False),
    Column("wording", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("languages", Json, nullable=False),
    Column("pictures", Blob, nullable=False),
    sqlite_autoincrement=True,
)

# Files that all machines of a PostgreSQL archive must see: aliases and saved clips. An embedded archive has its folder.
shared_files = Table(
    "shared_files",
    metadata,
    Column("folder", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("time", Real, nullable=False),  # the Unix time at which a clip's piece begins, or of the writing
    Column("size", sa.BigInteger, nullable=False),
    Column("content", Blob, nullable=False),
    Index("shared_files_by_time", "folder", "time"),
)

# Alembic's own table. It is defined here so that a new archive can be made, and a current one opened, without Alembic.
alembic_version = Table(
    "alembic_version",
    metadata,
    Column("version_num", sa.String(32), primary_key=True),
)
