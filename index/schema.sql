-- The record. Times called start and end count seconds from the source's first frame.

CREATE TABLE readers (
    id INTEGER PRIMARY KEY,
    languages TEXT NOT NULL,  -- JSON lists
    own_words TEXT NOT NULL
) STRICT;

-- One programme of a file, or one unbroken connection to a live channel.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    identity TEXT NOT NULL,  -- a hash of a file's content, or a name for the connection
    programme INTEGER NOT NULL,
    name TEXT NOT NULL,  -- as shown, with no secrets
    path TEXT,  -- absolute, for a file
    size INTEGER,
    reader INTEGER NOT NULL REFERENCES readers,
    zero REAL NOT NULL,  -- the Unix time of the first frame if `dated`, or else of indexing
    dated INTEGER NOT NULL,
    live INTEGER NOT NULL,
    done_until REAL NOT NULL DEFAULT 0,  -- infinite once the source is read to its end
    UNIQUE (channel, identity, programme)
) STRICT;

CREATE TABLE coverage (
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    state TEXT NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    PRIMARY KEY (source, state, start)
) STRICT, WITHOUT ROWID;

-- The captions that start within one minute of one source.
CREATE TABLE segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    minute INTEGER NOT NULL,
    end REAL NOT NULL,
    UNIQUE (source, minute)
) STRICT;
CREATE INDEX segments_by_end ON segments (source, end);

CREATE TABLE captions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    source INTEGER NOT NULL,
    key TEXT NOT NULL,
    revision INTEGER NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    page INTEGER,
    box_left INTEGER NOT NULL,
    box_top INTEGER NOT NULL,
    box_right INTEGER NOT NULL,
    box_bottom INTEGER NOT NULL,
    origin REAL NOT NULL,
    scale REAL NOT NULL,
    speed REAL NOT NULL,
    UNIQUE (source, key)
) STRICT;
CREATE INDEX captions_by_segment ON captions (segment);

CREATE TABLE pictures (
    caption INTEGER PRIMARY KEY REFERENCES captions ON DELETE CASCADE,
    picture BLOB NOT NULL
) STRICT;

-- Derived from the pictures, and made again by `newsspot reindex`.

-- Kept apart from the lattices, so that a search passes over few pages.
CREATE TABLE readings (
    number INTEGER PRIMARY KEY AUTOINCREMENT,  -- rises with each writing: Whoosh holds all up to some number
    caption INTEGER NOT NULL UNIQUE REFERENCES captions ON DELETE CASCADE,
    segment INTEGER NOT NULL,
    model TEXT NOT NULL,
    signatures BLOB NOT NULL
) STRICT;
CREATE INDEX readings_by_segment ON readings (segment);
CREATE INDEX readings_by_model ON readings (model, segment);

CREATE TABLE lattices (
    caption INTEGER PRIMARY KEY REFERENCES captions ON DELETE CASCADE,
    lattice BLOB NOT NULL
) STRICT;

CREATE TABLE facts (name TEXT PRIMARY KEY, value ANY) STRICT;
INSERT INTO facts VALUES ('archive', lower(hex(randomblob(8))));

-- Alerts, which are part of the record. From here on, times are Unix times.

CREATE TABLE alerts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    rule TEXT NOT NULL,
    channel TEXT NOT NULL,
    zero REAL NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    matched TEXT NOT NULL,  -- the word, or the channel's state
    caption TEXT NOT NULL,
    score REAL NOT NULL,
    box TEXT,
    picture BLOB,
    held INTEGER NOT NULL,  -- later appearances that the cooldown held back
    raised REAL NOT NULL
) STRICT;
CREATE INDEX alerts_by_rule ON alerts (rule, channel, matched, start);

CREATE TABLE deliveries (
    alert TEXT NOT NULL REFERENCES alerts (id) ON DELETE CASCADE,
    target TEXT NOT NULL,
    batch TEXT NOT NULL,  -- the id of the first alert of those that are sent together
    digest TEXT,  -- the rule, if it gathers its alerts
    state TEXT NOT NULL,
    due REAL NOT NULL,
    tries INTEGER NOT NULL,
    PRIMARY KEY (alert, target)
) STRICT;
CREATE INDEX deliveries_due ON deliveries (target, state, due);
CREATE INDEX deliveries_by_batch ON deliveries (batch);

-- What the cooldown remembers.
CREATE TABLE appearances (
    id INTEGER PRIMARY KEY,
    rule TEXT NOT NULL,
    channel TEXT NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    glyphs BLOB NOT NULL,
    whole INTEGER NOT NULL,
    state TEXT NOT NULL,
    alert TEXT NOT NULL
) STRICT;
CREATE INDEX appearances_by_rule ON appearances (rule, channel, end);
CREATE INDEX appearances_by_alert ON appearances (alert);

-- Periods that are still to be fetched from a recorder, and if `saved`, kept beyond the rolling recording.
CREATE TABLE wanted_clips (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    saved INTEGER NOT NULL
) STRICT;

-- The latest of each live channel.
CREATE TABLE live (
    channel TEXT PRIMARY KEY,
    updated REAL NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    lag REAL NOT NULL,
    captions TEXT NOT NULL,
    preview BLOB
) STRICT;
