-- Times are microseconds since 1970. Columns marked JSON hold text. Lists are ordered by seq.

CREATE TABLE datasets (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    name        TEXT,
    file        TEXT NOT NULL,  -- in datasets/; equal uploads share one
    sha256      TEXT NOT NULL,
    description TEXT NOT NULL,  -- JSON
    created_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX datasets_by_hash ON datasets (sha256);
CREATE INDEX datasets_by_file ON datasets (file);

CREATE TABLE jobs (
    seq               INTEGER PRIMARY KEY,
    id                TEXT NOT NULL UNIQUE,
    state             TEXT NOT NULL DEFAULT 'queued'
                      CHECK (state IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')),
    idempotency_key   TEXT,
    request_hash      TEXT,
    attempts          INTEGER NOT NULL DEFAULT 0,
    worker            TEXT,
    model             TEXT,           -- which may since have been deleted
    created_at        INTEGER NOT NULL,
    started_at        INTEGER,
    finished_at       INTEGER,
    load_s            REAL,
    train_s           REAL,
    peak_memory_bytes INTEGER,
    spec              TEXT NOT NULL,  -- JSON, as are all below
    warnings          TEXT NOT NULL,
    device            TEXT,
    progress          TEXT,
    error             TEXT,
    result            TEXT
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state);
CREATE UNIQUE INDEX jobs_by_key ON jobs (idempotency_key) WHERE idempotency_key IS NOT NULL;

-- The queue. A task is deleted when it ends; until then it holds its job and datasets in place.
CREATE TABLE tasks (
    seq        INTEGER PRIMARY KEY,
    job        TEXT NOT NULL REFERENCES jobs (id),
    train      TEXT NOT NULL REFERENCES datasets (id),
    test       TEXT REFERENCES datasets (id),
    priority   INTEGER NOT NULL,
    needs      TEXT NOT NULL,               -- JSON
    losses     INTEGER NOT NULL DEFAULT 0,
    refused_by INTEGER NOT NULL DEFAULT 0,  -- a bit for each back end
    lease      TEXT,                        -- null while it waits
    worker     TEXT,
    local      INTEGER                      -- the worker ends with the server
) STRICT;
CREATE INDEX tasks_by_job ON tasks (job);

CREATE TABLE events (
    seq    INTEGER PRIMARY KEY,
    job    INTEGER NOT NULL REFERENCES jobs (seq) ON DELETE CASCADE,
    type   TEXT NOT NULL,
    at     INTEGER NOT NULL,
    detail TEXT NOT NULL  -- JSON
) STRICT;
CREATE INDEX events_by_job ON events (job);

-- A model outlives its job and its dataset.
CREATE TABLE models (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    name        TEXT,
    job         TEXT,
    dataset     TEXT,
    content     TEXT NOT NULL,
    bytes       INTEGER NOT NULL,
    created_at  INTEGER NOT NULL,
    timing      TEXT,  -- JSON, as are all below
    device      TEXT,
    description TEXT NOT NULL
) STRICT;

-- Models' bytes, in pieces: a blob stops at 1 GB, and a large write would hold up every reader.
-- `content` is the lease under which they arrive, or an imported model's id.
CREATE TABLE chunks (
    content TEXT NOT NULL,
    start   INTEGER NOT NULL,
    bytes   BLOB NOT NULL,
    UNIQUE (content, start)
) STRICT;
