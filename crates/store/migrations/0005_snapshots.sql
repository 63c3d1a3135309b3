CREATE TABLE snapshots (
    workspace TEXT NOT NULL,
    connector TEXT NOT NULL,
    source TEXT NOT NULL, -- A hash of the settings that say where its tools are.
    accepted TEXT NOT NULL, -- JSON
    accepted_at BIGINT NOT NULL,
    seen TEXT, -- JSON. Null while it is the same as `accepted`.
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, connector)
);
