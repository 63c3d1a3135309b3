-- Where a connector may send a secret, or sign in as a test account.
CREATE TABLE allowed_uses (
    workspace TEXT NOT NULL,
    connector TEXT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    destination TEXT NOT NULL,
    variables TEXT NOT NULL, -- JSON
    allowed_by TEXT NOT NULL,
    allowed_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, connector, id)
);

-- The next node to start allows the uses of the connectors that are there already.
INSERT INTO facts (name, value) SELECT 'upgrade/allow_existing_uses', '' WHERE EXISTS (SELECT 1 FROM connectors);
