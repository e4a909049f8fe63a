-- Each row as the API shows it. These views are not stored, so changing one needs no migration.

CREATE TEMP VIEW dataset_documents AS
SELECT seq, id, owner, name, sha256, NOT EXISTS (
    SELECT 1 FROM datasets AS source WHERE source.id = json_extract(datasets.description, '$.from')
) AS original, json_set(description,
    '$.id', id,
    '$.owner', owner,
    '$.name', name,
    '$.created_at', iso_time(created_at)) AS document
FROM datasets;

CREATE TEMP VIEW timed_jobs AS
SELECT *, json_object(
    'queue_s', max(0, started_at - created_at) / 1e6,
    'load_s', load_s,
    'train_s', train_s,
    'total_s', max(0, finished_at - created_at) / 1e6) AS timing
FROM jobs;

CREATE TEMP VIEW job_documents AS
SELECT seq, id, owner, state, dataset, type, json_extract(spec, '$.name') AS name, json_object(
    'id', id,
    'owner', owner,
    'state', state,
    'spec', json(spec),
    'dataset_name', (SELECT name FROM datasets WHERE id = dataset),
    'deleted', json((
        SELECT json_group_array(value)
        FROM json_each(json_insert(
            json_extract(spec, '$.dataset', '$.test_dataset', '$.model', '$.qr.centres',
                         '$.warm_start'),
            '$[#]', model))
        WHERE value NOT NULL AND value NOT IN (SELECT id FROM datasets)
            AND value NOT IN (SELECT id FROM models))),
    'waiting', NULL,
    'progress', json(progress),
    'remaining_s', NULL,
    'attempts', attempts,
    'model', model,
    'output_bytes', output_bytes,
    'result', json(result),
    'warnings', json(warnings),
    'error', json(error),
    'timing', json(timing),
    'device', json(device),
    'worker', worker,
    'peak_memory_bytes', peak_memory_bytes,
    'created_at', iso_time(created_at),
    'started_at', iso_time(started_at),
    'finished_at', iso_time(finished_at)) AS document
FROM timed_jobs;

CREATE TEMP VIEW event_documents AS
SELECT seq, job, json_patch(json_object('type', type, 'at', iso_time(at)), detail) AS document
FROM events;

CREATE TEMP VIEW model_documents AS
SELECT seq, id, owner, name, json_set(description,
    '$.id', id,
    '$.owner', owner,
    '$.name', name,
    '$.job', job,
    '$.dataset', dataset,
    '$.deleted', json((
        SELECT json_group_array(value) FROM json_each(json_array(job, dataset))
        WHERE value NOT NULL AND value NOT IN (SELECT id FROM jobs)
            AND value NOT IN (SELECT id FROM datasets))),
    '$.bytes', bytes,
    '$.aliases', (SELECT json_group_array(name) FROM aliases WHERE model = models.id),
    '$.timing', json(timing),
    '$.device', json(device),
    '$.created_at', iso_time(created_at)) AS document
FROM models;

-- `previous` is where a rollback would take the alias.
CREATE TEMP VIEW aliases_with_previous AS
SELECT *, (SELECT move.model FROM alias_moves AS move JOIN models ON models.id = move.model
           WHERE alias = aliases.id AND NOT undone AND move.model != aliases.model
           ORDER BY move.seq DESC LIMIT 1) AS previous
FROM aliases;

CREATE TEMP VIEW alias_documents AS
SELECT seq, id, owner, name, json_object(
    'id', id,
    'owner', owner,
    'name', name,
    'model', model,
    'previous', previous,
    'history', (SELECT json_group_array(json_object(
                    'model', model, 'cause', cause, 'job', job, 'at', iso_time(at),
                    'deleted', json(iif(model IN (SELECT id FROM models), 'false', 'true'))))
                FROM (SELECT * FROM alias_moves WHERE alias = present.id ORDER BY seq DESC)),
    'created_at', iso_time(created_at),
    'moved_at', (SELECT iso_time(max(at)) FROM alias_moves WHERE alias = present.id)) AS document
FROM aliases_with_previous AS present;

CREATE TEMP VIEW token_documents AS
SELECT seq, id, hash, json_object(
    'id', id,
    'name', name,
    'owner', owner,
    'role', role,
    'created_at', iso_time(created_at)) AS document
FROM tokens;

CREATE TEMP VIEW worker_key_documents AS
SELECT seq, id, json_object(
    'id', id,
    'name', name,
    'public_key', public_key,
    'created_at', iso_time(created_at)) AS document
FROM worker_keys;
