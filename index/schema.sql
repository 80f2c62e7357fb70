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
    with_faces INTEGER NOT NULL DEFAULT 0,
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
    last REAL,  -- `end` as a Unix time
    UNIQUE (source, minute)
) STRICT;
CREATE INDEX segments_by_time ON segments (last, source, minute);
CREATE TRIGGER segment_added AFTER INSERT ON segments BEGIN
    UPDATE segments SET last = end + (SELECT zero FROM sources WHERE id = source) WHERE id = new.id;
END;
CREATE TRIGGER segment_lengthened AFTER UPDATE OF end ON segments WHEN new.end != old.end BEGIN
    UPDATE segments SET last = end + (SELECT zero FROM sources WHERE id = source) WHERE id = new.id;
END;
CREATE TRIGGER source_dated AFTER UPDATE OF zero ON sources WHEN new.zero != old.zero BEGIN
    UPDATE segments SET last = end + new.zero WHERE source = new.id;
END;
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

-- Corrections: the word image between two columns of a picture is, or is not, a word.
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,  -- empty for all
    word TEXT NOT NULL,
    folded TEXT NOT NULL,
    is_right INTEGER NOT NULL,
    made REAL NOT NULL,
    reader INTEGER NOT NULL REFERENCES readers,
    caption INTEGER NOT NULL,
    left INTEGER NOT NULL,
    right INTEGER NOT NULL,
    picture BLOB NOT NULL,
    model TEXT,  -- and what that model sees in the picture
    shapes TEXT,
    line INTEGER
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

-- Lattices for scripts outside a channel's languages, made when a search first needs them.
CREATE TABLE second_looks (
    reading INTEGER NOT NULL REFERENCES readings ON DELETE CASCADE,
    bank BLOB NOT NULL,  -- a hash of the model and the glyphs
    lattice BLOB NOT NULL,
    PRIMARY KEY (reading, bank)
) STRICT;

CREATE TABLE clusters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reader INTEGER NOT NULL,
    look INTEGER NOT NULL,  -- a hash of its row of glyphs
    label TEXT,
    images INTEGER NOT NULL DEFAULT 0,
    segments INTEGER NOT NULL DEFAULT 0,
    last_segment INTEGER NOT NULL DEFAULT 0,
    caption INTEGER REFERENCES captions ON DELETE SET NULL,  -- the representative
    left INTEGER,
    right INTEGER,
    UNIQUE (reader, look)
) STRICT;
CREATE INDEX clusters_by_caption ON clusters (caption);

CREATE TABLE cluster_counts (
    hour INTEGER NOT NULL,  -- since 1970
    channel TEXT NOT NULL,
    cluster INTEGER NOT NULL,
    images INTEGER NOT NULL,
    PRIMARY KEY (hour, channel, cluster)
) STRICT, WITHOUT ROWID;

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

-- Rules that were made in the web console. `rule` is JSON.
CREATE TABLE rules (name TEXT PRIMARY KEY, rule TEXT NOT NULL) STRICT;
CREATE TABLE snoozes (rule TEXT PRIMARY KEY, until REAL NOT NULL) STRICT;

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
    alert TEXT NOT NULL,
    box TEXT  -- the word's, unless it moves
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
