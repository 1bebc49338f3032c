-- Index format 2. Paths and names are the operating system's bytes; a directory ends with a separator.

CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- The folders that the user asked for, each with a JSON list of patterns to pass over.
CREATE TABLE roots (path BLOB PRIMARY KEY, excludes TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE directories (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, problem TEXT);

-- Each distinct picture file, by the first 16 bytes of its SHA-256. Ids are never used twice.
CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    format TEXT NOT NULL
);
CREATE INDEX contents_by_size ON contents (size);

-- As pictures/facts.py defines them. A picture indexed in format 1 gets its row when one is first needed.
CREATE TABLE facts (
    content INTEGER PRIMARY KEY REFERENCES contents,
    taken TEXT,
    camera TEXT,
    damage TEXT
);
CREATE INDEX facts_by_time ON facts (taken) WHERE taken NOT NULL;
CREATE INDEX facts_by_camera ON facts (camera) WHERE camera NOT NULL;

CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    directory INTEGER NOT NULL REFERENCES directories,
    name BLOB NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL, -- nanoseconds, as is changed
    changed INTEGER NOT NULL,
    device INTEGER NOT NULL,
    inode INTEGER NOT NULL,
    state INTEGER NOT NULL, -- a State of records.py, whose names are filled in below
    content INTEGER REFERENCES contents, -- the last known, in any state
    problem TEXT,
    gone_at INTEGER, -- seconds; unset for a missing file whose drive may only be unplugged
    UNIQUE (directory, name)
);
CREATE INDEX files_by_content ON files (content, directory) WHERE state = {INDEXED};
CREATE INDEX files_not_indexed ON files (state) WHERE state != {INDEXED};

-- Pictures from format 1 that may have been misread, until indexing/misread.py has looked at them.
CREATE TABLE unchecked (content INTEGER PRIMARY KEY);

-- A method with its version and options.
CREATE TABLE kinds (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);

-- Ids rise with the clock, so a catalogue restored from a backup cannot mistake newer derived files for its own.
CREATE TABLE signatures (
    id INTEGER PRIMARY KEY,
    kind INTEGER NOT NULL REFERENCES kinds,
    content INTEGER NOT NULL REFERENCES contents,
    data BLOB NOT NULL,
    UNIQUE (kind, content)
);
CREATE INDEX signatures_in_order ON signatures (kind);

-- The pictures that a method could not describe. They are not tried again unless that is asked for.
CREATE TABLE failures (
    kind INTEGER REFERENCES kinds,
    content INTEGER REFERENCES contents,
    problem TEXT NOT NULL,
    PRIMARY KEY (kind, content)
) WITHOUT ROWID;

-- The graph of pairs, as store/graph.py and store/videos.py keep it. It can all be worked out again.
CREATE TABLE pairs (
    first INTEGER REFERENCES contents,
    second INTEGER REFERENCES contents,
    test TEXT,
    sameness INTEGER NOT NULL,
    poorer INTEGER,
    score REAL NOT NULL,
    relation TEXT NOT NULL,
    PRIMARY KEY (test, first, second)
) WITHOUT ROWID;
CREATE TABLE inspections (content INTEGER PRIMARY KEY REFERENCES contents, sketches BLOB, findings TEXT);
CREATE TABLE searched (content INTEGER PRIMARY KEY REFERENCES contents, newest_keypoints INTEGER NOT NULL);
CREATE TABLE video_digests (file INTEGER PRIMARY KEY REFERENCES files, stamp TEXT NOT NULL, digest BLOB NOT NULL);

-- Pairs of files that the user marked as not duplicates: two rows with one pair number. A file is known again by
-- its bytes or by its picture; its path and inode only tell it from another file of the very same picture.
CREATE TABLE dismissed_files (
    pair INTEGER NOT NULL,
    digest BLOB NOT NULL,
    picture BLOB, -- a digest of the fingerprint and the size
    path BLOB,
    inode INTEGER
);

-- What a person has decided in a review, as store/decisions.py keeps it.
CREATE TABLE decisions (
    level TEXT NOT NULL,
    path BLOB NOT NULL,
    inode INTEGER NOT NULL,
    digest BLOB NOT NULL,
    action TEXT NOT NULL,
    keeper BLOB NOT NULL
);

-- The journal. Each move is written, as unsettled, before it is made.
CREATE TABLE moves (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL, -- nanoseconds, when the clearing began
    source BLOB NOT NULL,
    destination BLOB, -- unset in a trash that does not tell
    keeper BLOB NOT NULL,
    digest BLOB NOT NULL,
    trashed INTEGER NOT NULL DEFAULT 0,
    unsettled INTEGER NOT NULL DEFAULT 0 -- while it is on its way there or back; the next run then brings it back
);
CREATE INDEX unsettled_moves ON moves (id) WHERE unsettled;
