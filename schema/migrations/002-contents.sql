-- Large models and outputs become files, and all of them get checksums.
--
-- From here on, a new dataset, job, model or event has the time as its seq, or one more than the
-- last if that is later. A page's token is a seq, and so tells nothing about other owners.

-- The bytes of each model and output. Small ones lie in `chunks`, as do all that version 1 stored.
CREATE TABLE contents (
    name      TEXT PRIMARY KEY,
    in_file   INTEGER NOT NULL,  -- of that name, in contents/
    checksums TEXT NOT NULL      -- JSON: the CRC-32 of each MiB
);

-- What a deletion has left to remove: a file, or chunks. That takes time, so it is done afterwards.
CREATE TABLE discarded (
    seq    INTEGER PRIMARY KEY,
    folder TEXT NOT NULL,
    name   TEXT NOT NULL
);

INSERT INTO contents
SELECT content, 0, json_group_array(checksum)
FROM (SELECT content, crc32(bytes) AS checksum FROM chunks ORDER BY content, start)
GROUP BY content;

DROP TRIGGER dataset_deleted;
DROP TRIGGER model_deleted;
DROP TRIGGER output_deleted;

CREATE TRIGGER dataset_deleted AFTER DELETE ON datasets BEGIN
    UPDATE usage SET bytes = bytes - old.file_bytes WHERE owner = old.owner;
    INSERT INTO discarded (folder, name) VALUES ('datasets', old.file);
END;
CREATE TRIGGER model_deleted AFTER DELETE ON models BEGIN
    UPDATE usage SET bytes = bytes - old.bytes WHERE owner = old.owner;
    DELETE FROM contents WHERE name = old.content;
END;
CREATE TRIGGER output_deleted AFTER DELETE ON jobs WHEN old.output IS NOT NULL BEGIN
    UPDATE usage SET bytes = bytes - old.output_bytes WHERE owner = old.owner;
    DELETE FROM contents WHERE name = old.output;
END;
CREATE TRIGGER content_deleted AFTER DELETE ON contents BEGIN
    INSERT INTO discarded (folder, name) VALUES ('contents', old.name);
END;

-- Results that were still arriving. Their workers send them again.
DELETE FROM contents WHERE name NOT IN
    (SELECT content FROM models UNION ALL SELECT output FROM jobs WHERE output IS NOT NULL);

-- The owner's quota when the job was submitted, which its result must fit; 0 is none.
ALTER TABLE tasks ADD COLUMN storage_quota INTEGER NOT NULL DEFAULT 0;

-- With these, neither a deletion nor the search for what has expired reads every task or job.
CREATE INDEX tasks_by_train ON tasks (train);
CREATE INDEX tasks_by_test ON tasks (test) WHERE test IS NOT NULL;
CREATE INDEX tasks_by_model ON tasks (model) WHERE model IS NOT NULL;
CREATE INDEX tasks_by_lease ON tasks (lease) WHERE lease IS NOT NULL;
CREATE INDEX jobs_by_end ON jobs (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX jobs_by_test ON jobs (json_extract(spec, '$.test_dataset'), created_at)
    WHERE json_extract(spec, '$.test_dataset') IS NOT NULL;
CREATE INDEX models_by_age ON models (created_at);
