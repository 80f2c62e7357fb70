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
