-- Faces, which are stored only when asked for. Times count seconds from the source's first frame.

CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    key TEXT NOT NULL,
    revision INTEGER NOT NULL,
    run REAL NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    page INTEGER,
    box TEXT NOT NULL,  -- JSON lists
    reach TEXT NOT NULL,
    tie_after REAL,  -- its captions are weighed again once the source is read past this; NULL when they are settled
    to_link INTEGER NOT NULL,  -- 1: to be compared with the labelled faces; 2: and earlier faces with it
    UNIQUE (source, key)
) STRICT;
CREATE INDEX faces_by_end ON faces (source, end, start);
CREATE INDEX faces_to_tie ON faces (source, tie_after) WHERE tie_after IS NOT NULL;
CREATE INDEX faces_to_link ON faces (to_link) WHERE to_link > 0;

CREATE TABLE face_portraits (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    portraits BLOB NOT NULL
) STRICT;

CREATE TABLE face_descriptions (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    description BLOB NOT NULL
) STRICT;

-- A face is labelled by a tie or by a correction. A tie holds no name: the name is sought in its caption by sight.
CREATE TABLE face_ties (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    caption INTEGER NOT NULL REFERENCES captions ON DELETE CASCADE,
    wording INTEGER NOT NULL,  -- a hash of the caption's glyphs
    PRIMARY KEY (face, caption)
) STRICT, WITHOUT ROWID;
CREATE INDEX face_ties_by_caption ON face_ties (caption);

CREATE TABLE face_corrections (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    folded TEXT NOT NULL,
    name TEXT NOT NULL,
    is_right INTEGER NOT NULL,
    PRIMARY KEY (face, folded)
) STRICT, WITHOUT ROWID;

-- A face takes the names of the labelled faces that it clusters with.
CREATE TABLE face_links (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    labelled INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    likeness REAL NOT NULL,
    PRIMARY KEY (face, labelled)
) STRICT, WITHOUT ROWID;
CREATE INDEX face_links_by_labelled ON face_links (labelled);
