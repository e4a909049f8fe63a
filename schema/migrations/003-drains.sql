-- The server's own workers that are drained. A slot is a device and which of its workers: "cpu 1".
CREATE TABLE drains (
    slot TEXT PRIMARY KEY
) WITHOUT ROWID;
