-- A task's latest checkpoint, which ends with the task. No quota counts it.
ALTER TABLE tasks ADD COLUMN checkpoint TEXT;                       -- a content
ALTER TABLE tasks ADD COLUMN checkpoint_bytes INTEGER;
ALTER TABLE tasks ADD COLUMN saved_s REAL NOT NULL DEFAULT 0;       -- the most work that one has held
ALTER TABLE tasks ADD COLUMN progressed INTEGER NOT NULL DEFAULT 0; -- this lease has raised that
ALTER TABLE tasks ADD COLUMN resumed INTEGER NOT NULL DEFAULT 0;    -- this lease has its event

CREATE TRIGGER checkpoint_replaced AFTER UPDATE OF checkpoint ON tasks BEGIN
    DELETE FROM contents WHERE name = old.checkpoint;
END;
CREATE TRIGGER checkpoint_ended AFTER DELETE ON tasks BEGIN
    DELETE FROM contents WHERE name = old.checkpoint;
END;

-- The model that a job's own fit begins at.
ALTER TABLE tasks ADD COLUMN warm_start TEXT REFERENCES models (id);
CREATE INDEX tasks_by_warm_start ON tasks (warm_start) WHERE warm_start IS NOT NULL;
