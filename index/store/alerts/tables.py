"""The tables of rules, alerts and deliveries. All times are Unix times."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, UniqueConstraint

from ..schema import Blob, Json, Real, Text, metadata

rules = Table(
    "rules",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("is_from_config", Boolean, nullable=False),
    Column("definition", Text, nullable=False),  # the Rule, as JSON
    Column("version", Integer, nullable=False),
    Column("snoozed_until", Real, nullable=False),
    Column("reported_until", Real, nullable=False),
    UniqueConstraint("name", "is_from_config"),
    sqlite_autoincrement=True,
)

# Only the names of addresses are stored, since a URL holds secrets.
addresses = Table(
    "addresses",
    metadata,
    Column("name", Text, primary_key=True),
    Column("service", Text, nullable=False),  # the URL's scheme
    Column("paused_until", Real, nullable=False),  # as its server asked with Retry-After
)

alerts = Table(
    "alerts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("rule", Text, nullable=False),
    Column("rule_id", Integer),  # no foreign key, since alerts outlast their rule
    Column("cause", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("zero", Real, nullable=False),
    Column("start", Real, nullable=False),
    Column("end", Real, nullable=False),
    Column("matched", Text, nullable=False),
    Column("terms", Json, nullable=False),
    Column("caption", Text, nullable=False),
    Column("score", Real, nullable=False),
    Column("box", Json),
    Column("kind", Text),
    Column("programme", Text),
    Column("hit_id", Text),
    Column("held", Integer, nullable=False),
    Column("raised", Real, nullable=False),
    Column("clip_due", Real),  # when its clip can be saved; null once it is, or if it has none
    Column("picture", Blob),
    Column("snapshot", Blob),
    Index("alerts_by_rule", "rule_id", "channel", "matched", "end"),
    Index("alerts_by_end", "end"),
    Index("alerts_by_clip_due", "clip_due"),
    sqlite_autoincrement=True,
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("alert", Text, ForeignKey("alerts.id", ondelete="CASCADE"), primary_key=True),
    Column("target", Text, primary_key=True),
    Column("batch", Text),  # the id of the first alert of one message; null while a digest is still gathering
    Column("digest_of", Integer),  # the rule's id, if the rule gathers its alerts
    Column("state", Text, nullable=False),
    Column("due", Real, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("reason", Text, nullable=False),
    Index("deliveries_due", "target", "state", "due"),
    Index("deliveries_by_batch", "batch"),
)

# What the cooldown remembers: each passage or face that a rule was true of.
appearances = Table(
    "appearances",
    metadata,
    Column("rule_id", Integer, primary_key=True, autoincrement=False),
    Column("subject", Text, primary_key=True),  # the passage's number, or the face's id
    Column("channel", Text, nullable=False),
    Column("start", Real, nullable=False),
    Column("end", Real, nullable=False),
    Column("wording", Text, nullable=False),
    Column("is_whole", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("alert", Text, nullable=False),  # the one that it raised, continues or is held by
    Index("appearances_by_rule", "rule_id", "channel", "end"),
    Index("appearances_by_alert", "alert"),
)
