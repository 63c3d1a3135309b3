-- Both databases run this same text. Times are milliseconds since 1970, and TEXT that holds JSON says so.
-- A migration that has been released is never edited: its checksum is stored.

CREATE TABLE workspaces (
    name TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    retention_days BIGINT NOT NULL,
    secrets_revision BIGINT NOT NULL
);

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);
CREATE INDEX tokens_by_workspace ON tokens (workspace, id);

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    token_hash TEXT,
    expires_at BIGINT NOT NULL
);

CREATE TABLE audit (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    happened_at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT NOT NULL -- JSON
);
CREATE INDEX audit_by_workspace ON audit (workspace, id);

CREATE TABLE sealed (
    workspace TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    key_id TEXT NOT NULL,
    ciphertext BYTEA NOT NULL,
    expires_at BIGINT,
    PRIMARY KEY (workspace, kind, name)
);

CREATE TABLE secrets (
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    connectors TEXT, -- JSON
    hosts TEXT, -- JSON
    moved_from TEXT,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, name)
);

CREATE TABLE connectors (
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    id TEXT NOT NULL,
    latest_version BIGINT NOT NULL,
    active_version BIGINT,
    draft_version BIGINT,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, name)
);

CREATE TABLE versions (
    workspace TEXT NOT NULL,
    connector TEXT NOT NULL,
    version BIGINT NOT NULL,
    origin TEXT NOT NULL,
    kind TEXT NOT NULL,
    is_published BIGINT NOT NULL,
    author TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    definition TEXT NOT NULL, -- JSON
    PRIMARY KEY (workspace, connector, version)
);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    source TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    due_at BIGINT,
    retry_of TEXT UNIQUE,
    fixture_filter TEXT,
    verdict TEXT,
    summary TEXT,
    duration_ms BIGINT
);
CREATE INDEX runs_by_workspace ON runs (workspace, id);
CREATE INDEX runs_by_time ON runs (workspace, created_at);

CREATE TABLE run_reports (
    run_id TEXT PRIMARY KEY,
    report TEXT NOT NULL -- JSON
);

CREATE TABLE run_connectors (
    run_id TEXT NOT NULL,
    place BIGINT NOT NULL,
    workspace TEXT NOT NULL,
    connector TEXT NOT NULL,
    version BIGINT NOT NULL,
    is_draft BIGINT NOT NULL,
    verdict TEXT,
    first_failed_step TEXT,
    PRIMARY KEY (run_id, place)
);
CREATE INDEX run_connectors_by_connector ON run_connectors (workspace, connector, run_id);

CREATE TABLE run_events (
    run_id TEXT NOT NULL,
    number BIGINT NOT NULL,
    name TEXT NOT NULL,
    data TEXT NOT NULL, -- JSON
    PRIMARY KEY (run_id, number)
);

CREATE TABLE executions (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    connector TEXT,
    tool TEXT NOT NULL,
    status TEXT NOT NULL,
    source TEXT NOT NULL,
    run_id TEXT,
    words TEXT NOT NULL,
    record TEXT NOT NULL -- JSON
);
CREATE INDEX executions_by_time ON executions (workspace, started_at, id);
CREATE INDEX executions_by_connector ON executions (workspace, connector, started_at, id);
CREATE INDEX executions_by_tool ON executions (workspace, tool, started_at, id);
CREATE INDEX executions_by_status ON executions (workspace, status, started_at, id);
CREATE INDEX executions_by_source ON executions (workspace, source, started_at, id);
CREATE INDEX executions_by_run ON executions (workspace, run_id, started_at, id) WHERE run_id IS NOT NULL;

CREATE TABLE totals (
    workspace TEXT NOT NULL,
    hour BIGINT NOT NULL,
    connector TEXT NOT NULL,
    tool TEXT NOT NULL,
    calls BIGINT NOT NULL,
    errors BIGINT NOT NULL,
    total_ms BIGINT NOT NULL,
    longest_ms BIGINT NOT NULL,
    PRIMARY KEY (workspace, hour, connector, tool)
);
