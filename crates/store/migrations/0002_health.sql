ALTER TABLE workspaces ADD COLUMN is_health_public BIGINT NOT NULL DEFAULT 0;

-- A connector, or a package whose tools run elsewhere. Its row is the lock on its tools.
CREATE TABLE owners (
    workspace TEXT NOT NULL,
    owner TEXT NOT NULL,
    listing_hash TEXT NOT NULL,
    PRIMARY KEY (workspace, owner)
);

CREATE TABLE tools (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    connector TEXT,
    package TEXT NOT NULL,
    category TEXT,
    is_official BIGINT NOT NULL,
    words TEXT NOT NULL,
    listed TEXT NOT NULL, -- JSON
    package_facts TEXT NOT NULL, -- JSON
    maintainers TEXT NOT NULL, -- JSON
    import_health TEXT NOT NULL,
    execution_health TEXT NOT NULL,
    record TEXT NOT NULL, -- JSON
    next_check_at BIGINT,
    retired_at BIGINT,
    UNIQUE (workspace, owner, name)
);
CREATE INDEX tools_by_package ON tools (workspace, package, name, id);
CREATE INDEX tools_by_next_check ON tools (next_check_at) WHERE next_check_at IS NOT NULL;

CREATE TABLE observations (
    tool_id TEXT NOT NULL,
    number BIGINT NOT NULL,
    workspace TEXT NOT NULL,
    observed_at BIGINT NOT NULL,
    source TEXT NOT NULL,
    execution_id TEXT,
    fingerprint TEXT,
    category TEXT,
    rule TEXT,
    observation TEXT NOT NULL, -- JSON
    PRIMARY KEY (tool_id, number)
);
CREATE INDEX observations_by_time ON observations (workspace, observed_at);
CREATE INDEX errors_by_time ON observations (workspace, observed_at) WHERE fingerprint IS NOT NULL;

CREATE TABLE rules (
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    id TEXT NOT NULL,
    pattern TEXT NOT NULL,
    category TEXT NOT NULL,
    PRIMARY KEY (workspace, name)
);
