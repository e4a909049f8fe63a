-- Times are microseconds since 1970. Columns marked JSON hold text. Lists are ordered by seq.

CREATE TABLE datasets (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    owner       TEXT NOT NULL,
    name        TEXT,
    file        TEXT NOT NULL,  -- in datasets/; equal uploads share one
    file_bytes  INTEGER NOT NULL,
    sha256      TEXT NOT NULL,
    description TEXT NOT NULL,  -- JSON
    created_at  INTEGER NOT NULL
);
CREATE INDEX datasets_by_owner ON datasets (owner);
CREATE INDEX datasets_by_name ON datasets (name, owner);
CREATE INDEX datasets_by_hash ON datasets (sha256);
CREATE INDEX datasets_by_file ON datasets (file);

CREATE TABLE jobs (
    seq               INTEGER PRIMARY KEY,
    id                TEXT NOT NULL UNIQUE,
    owner             TEXT NOT NULL,
    dataset           TEXT NOT NULL,  -- which may since have been deleted
    type              TEXT NOT NULL,
    state             TEXT NOT NULL DEFAULT 'queued'
                      CHECK (state IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')),
    idempotency_key   TEXT,
    request_hash      TEXT,
    attempts          INTEGER NOT NULL DEFAULT 0,
    worker            TEXT,
    model             TEXT,           -- likewise
    output            TEXT,           -- the content of a file that it made instead
    output_bytes      INTEGER,
    part_count        INTEGER NOT NULL,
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
);
-- One for each filter of the list. Each carries the other filters' columns, so that whichever one a
-- query takes, it reads no row that it will not return.
CREATE INDEX jobs_by_owner ON jobs (owner, seq, type, state, dataset);
CREATE INDEX jobs_by_type ON jobs (type, seq, owner, state, dataset);
CREATE INDEX jobs_by_state ON jobs (state, seq, owner, type, dataset);
CREATE INDEX jobs_by_dataset ON jobs (dataset, seq, owner, type, state);
CREATE UNIQUE INDEX jobs_by_key ON jobs (owner, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- What became of each part of a search, once it has ended. An adaptive search also keeps the part's
-- plan here, from when that is made.
CREATE TABLE parts (
    job     TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    part    INTEGER NOT NULL,
    outcome TEXT NOT NULL,  -- JSON
    UNIQUE (job, part)
);

-- The queue. A task is deleted when it ends; until then it holds its job and datasets in place.
CREATE TABLE tasks (
    seq        INTEGER PRIMARY KEY,
    job        TEXT NOT NULL REFERENCES jobs (id),
    part       INTEGER NOT NULL,            -- from 1; 0 is the job's last or only task
    train      TEXT NOT NULL REFERENCES datasets (id),
    test       TEXT REFERENCES datasets (id),
    model      TEXT REFERENCES models (id),
    priority   INTEGER NOT NULL,
    needs      TEXT NOT NULL,               -- JSON
    attempts   INTEGER NOT NULL DEFAULT 0,
    losses     INTEGER NOT NULL DEFAULT 0,
    refused_by INTEGER NOT NULL DEFAULT 0,  -- a bit for each back end
    lease      TEXT,                        -- null while it waits
    worker     TEXT,
    local      INTEGER                      -- the worker ends with the server
);
CREATE INDEX tasks_by_job ON tasks (job);

CREATE TABLE events (
    seq    INTEGER PRIMARY KEY,
    job    INTEGER NOT NULL REFERENCES jobs (seq) ON DELETE CASCADE,
    type   TEXT NOT NULL,
    at     INTEGER NOT NULL,
    detail TEXT NOT NULL  -- JSON
);
CREATE INDEX events_by_job ON events (job);

-- A model outlives its job and its dataset.
CREATE TABLE models (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    owner       TEXT NOT NULL,
    name        TEXT,
    job         TEXT,
    dataset     TEXT,
    content     TEXT NOT NULL,
    bytes       INTEGER NOT NULL,
    created_at  INTEGER NOT NULL,
    timing      TEXT,  -- JSON, as are all below
    device      TEXT,
    description TEXT NOT NULL
);
CREATE INDEX models_by_owner ON models (owner);
CREATE INDEX models_by_name ON models (name, owner) WHERE name IS NOT NULL;

-- Models and outputs, in pieces: a blob stops at 1 GB, and a large write holds up every reader.
-- `content` is the lease under which they arrive, or an imported model's id.
CREATE TABLE chunks (
    content TEXT NOT NULL,
    start   INTEGER NOT NULL,
    bytes   BLOB NOT NULL,
    UNIQUE (content, start)
);

-- Only hashes of tokens, and only public halves of keys. Revoking one deletes its row.
CREATE TABLE tokens (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    name       TEXT,
    owner      TEXT NOT NULL,
    role       TEXT NOT NULL CHECK (role IN ('read_only', 'user', 'admin')),
    hash       TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL
);

CREATE TABLE worker_keys (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    name       TEXT,
    public_key TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL
);

-- What each owner stores. The triggers keep it, and remove chunks with whatever they belong to.
CREATE TABLE usage (
    owner TEXT PRIMARY KEY,
    bytes INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TRIGGER dataset_added AFTER INSERT ON datasets BEGIN
    INSERT INTO usage VALUES (new.owner, new.file_bytes)
    ON CONFLICT (owner) DO UPDATE SET bytes = bytes + excluded.bytes;
END;
CREATE TRIGGER model_added AFTER INSERT ON models BEGIN
    INSERT INTO usage VALUES (new.owner, new.bytes)
    ON CONFLICT (owner) DO UPDATE SET bytes = bytes + excluded.bytes;
END;
CREATE TRIGGER output_added AFTER UPDATE OF output ON jobs BEGIN
    INSERT INTO usage VALUES (new.owner, new.output_bytes)
    ON CONFLICT (owner) DO UPDATE SET bytes = bytes + excluded.bytes;
END;

CREATE TRIGGER dataset_deleted AFTER DELETE ON datasets BEGIN
    UPDATE usage SET bytes = bytes - old.file_bytes WHERE owner = old.owner;
END;
CREATE TRIGGER model_deleted AFTER DELETE ON models BEGIN
    UPDATE usage SET bytes = bytes - old.bytes WHERE owner = old.owner;
    DELETE FROM chunks WHERE content = old.content;
END;
CREATE TRIGGER output_deleted AFTER DELETE ON jobs WHEN old.output IS NOT NULL BEGIN
    UPDATE usage SET bytes = bytes - old.output_bytes WHERE owner = old.owner;
    DELETE FROM chunks WHERE content = old.output;
END;
