ALTER TABLE workspaces ADD COLUMN maintainer_channel TEXT;

-- What one node learns and all need, such as the address that links start with.
CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    lane TEXT NOT NULL,
    task TEXT NOT NULL, -- JSON
    needs_suite BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    lease_until BIGINT,
    fence BIGINT NOT NULL
);
CREATE INDEX jobs_waiting ON jobs (lane, due_at, id) WHERE lease_until IS NULL;
CREATE INDEX jobs_by_lease ON jobs (lease_until) WHERE lease_until IS NOT NULL;

CREATE TABLE monitors (
    workspace TEXT NOT NULL,
    connector TEXT NOT NULL,
    settings TEXT NOT NULL, -- JSON
    uses TEXT NOT NULL, -- JSON
    due_at BIGINT,
    soon_at BIGINT,
    soon_source TEXT,
    run_id TEXT,
    next_at BIGINT,
    watch TEXT NOT NULL, -- JSON
    muted_until BIGINT,
    PRIMARY KEY (workspace, connector)
);
CREATE INDEX monitors_by_next ON monitors (next_at) WHERE next_at IS NOT NULL;

CREATE TABLE incidents (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    subject TEXT NOT NULL,
    connector TEXT,
    opened_at BIGINT NOT NULL,
    ended_at BIGINT,
    trouble TEXT NOT NULL -- JSON
);
CREATE INDEX incidents_by_workspace ON incidents (workspace, id);
CREATE UNIQUE INDEX incidents_open ON incidents (workspace, subject) WHERE ended_at IS NULL;

CREATE TABLE channels (
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    destination TEXT NOT NULL,
    is_default BIGINT NOT NULL,
    is_muted BIGINT NOT NULL,
    PRIMARY KEY (workspace, name)
);

CREATE TABLE alerts (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    incident_id TEXT NOT NULL,
    channel TEXT NOT NULL,
    recipients TEXT, -- JSON
    message TEXT NOT NULL, -- JSON
    status TEXT NOT NULL,
    attempts BIGINT NOT NULL,
    last_error TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX alerts_by_workspace ON alerts (workspace, id);
CREATE INDEX alerts_by_incident ON alerts (incident_id, id);

CREATE TABLE shares (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    run_id TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    author TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX shares_by_run ON shares (run_id);

CREATE TABLE badges (
    workspace TEXT NOT NULL,
    connector TEXT NOT NULL,
    code TEXT NOT NULL UNIQUE,
    PRIMARY KEY (workspace, connector)
);
