-- A dataset may be an earlier one's rows and then its own. Its file holds only its own.
ALTER TABLE datasets ADD COLUMN appended_to TEXT; -- the id of a dataset, or of a piece
CREATE INDEX datasets_by_earlier ON datasets (appended_to) WHERE appended_to IS NOT NULL;

-- What is left of a deleted dataset while later ones need its rows. Its owner still stores it.
CREATE TABLE pieces (
    id          TEXT PRIMARY KEY,
    owner       TEXT NOT NULL,
    file        TEXT NOT NULL,
    file_bytes  INTEGER NOT NULL,
    appended_to TEXT
);
CREATE INDEX pieces_by_earlier ON pieces (appended_to) WHERE appended_to IS NOT NULL;
CREATE INDEX pieces_by_file ON pieces (file);

CREATE TRIGGER piece_added AFTER INSERT ON pieces BEGIN
    UPDATE usage SET bytes = bytes + new.file_bytes WHERE owner = new.owner;
END;
CREATE TRIGGER piece_deleted AFTER DELETE ON pieces BEGIN
    UPDATE usage SET bytes = bytes - old.file_bytes WHERE owner = old.owner;
    INSERT INTO discarded (folder, name) VALUES ('datasets', old.file);
END;

CREATE TRIGGER needed_dataset_deleted AFTER DELETE ON datasets
WHEN EXISTS (SELECT 1 FROM datasets WHERE appended_to = old.id)
  OR EXISTS (SELECT 1 FROM pieces WHERE appended_to = old.id)
BEGIN
    INSERT INTO pieces VALUES (old.id, old.owner, old.file, old.file_bytes, old.appended_to);
END;

-- The last of a chain takes with it the pieces that only it needed.
CREATE TRIGGER last_dataset_deleted AFTER DELETE ON datasets
WHEN old.appended_to IS NOT NULL
 AND NOT EXISTS (SELECT 1 FROM datasets WHERE appended_to = old.id)
 AND NOT EXISTS (SELECT 1 FROM pieces WHERE appended_to = old.id)
BEGIN
    DELETE FROM pieces WHERE id IN (
        WITH RECURSIVE unneeded (id, appended_to) AS (
            SELECT old.id, old.appended_to
            UNION ALL
            SELECT piece.id, piece.appended_to
            FROM unneeded JOIN pieces AS piece ON piece.id = unneeded.appended_to
            WHERE NOT EXISTS (SELECT 1 FROM datasets WHERE datasets.appended_to = piece.id)
              AND NOT EXISTS (SELECT 1 FROM pieces AS other
                              WHERE other.appended_to = piece.id AND other.id != unneeded.id))
        SELECT id FROM unneeded);
END;
