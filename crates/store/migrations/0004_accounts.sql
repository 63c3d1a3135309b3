-- Passwords, grants and pending consents are in `sealed`.

CREATE TABLE test_accounts (
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    definition TEXT, -- JSON. Null where the suite file or a connector declares the account.
    username TEXT,
    password_set_at BIGINT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (workspace, name)
);

CREATE TABLE account_locks (
    workspace TEXT NOT NULL,
    name TEXT NOT NULL,
    holder TEXT NOT NULL,
    lease_until BIGINT NOT NULL,
    PRIMARY KEY (workspace, name)
);
