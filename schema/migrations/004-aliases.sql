-- An alias is a stable name for one of its owner's models, and holds that model in place.
CREATE TABLE aliases (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    owner      TEXT NOT NULL,
    name       TEXT NOT NULL,
    model      TEXT NOT NULL REFERENCES models (id),
    created_at INTEGER NOT NULL,
    UNIQUE (owner, name)
);
CREATE INDEX aliases_by_model ON aliases (model);

-- Where each alias has pointed, the present model included.
CREATE TABLE alias_moves (
    seq    INTEGER PRIMARY KEY,
    alias  TEXT NOT NULL REFERENCES aliases (id) ON DELETE CASCADE,
    model  TEXT NOT NULL,              -- which may since have been deleted
    cause  TEXT NOT NULL CHECK (cause IN ('set', 'promotion', 'rollback')),
    job    TEXT,                       -- of a promotion
    undone INTEGER NOT NULL DEFAULT 0, -- by a rollback, so no later one returns here
    at     INTEGER NOT NULL
);
CREATE INDEX alias_moves_by_alias ON alias_moves (alias);

-- The model that a job with `promote` must match: its alias's, when the job was submitted.
ALTER TABLE tasks ADD COLUMN live_model TEXT REFERENCES models (id);
CREATE INDEX tasks_by_live_model ON tasks (live_model) WHERE live_model IS NOT NULL;
