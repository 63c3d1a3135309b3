-- Since when the connector had had this verdict. Null for a run that does not show the connector's status:
-- one of only some fixtures, or of a draft that was not activated.
ALTER TABLE run_connectors ADD COLUMN verdict_since BIGINT;

UPDATE run_connectors
SET verdict_since = (SELECT created_at FROM runs WHERE id = run_connectors.run_id AND fixture_filter IS NULL)
WHERE verdict IS NOT NULL AND (is_draft = 0 OR EXISTS (
    SELECT 1 FROM connectors c
    WHERE c.workspace = run_connectors.workspace AND c.name = run_connectors.connector
        AND c.active_version = run_connectors.version));

-- A new run copies the time from the run before it, so only each connector's last run needs the right one.
UPDATE run_connectors
SET verdict_since = (
    SELECT MIN(same.verdict_since) FROM run_connectors same
    WHERE same.workspace = run_connectors.workspace AND same.connector = run_connectors.connector
        AND same.run_id > COALESCE((
            SELECT MAX(other.run_id) FROM run_connectors other
            WHERE other.workspace = run_connectors.workspace AND other.connector = run_connectors.connector
                AND other.verdict_since IS NOT NULL AND other.verdict <> run_connectors.verdict), ''))
WHERE (workspace, connector, run_id) IN (
    SELECT workspace, connector, MAX(run_id) FROM run_connectors WHERE verdict_since IS NOT NULL
    GROUP BY workspace, connector);

-- When the tool's code last changed. Earlier observations are not part of its health record.
ALTER TABLE tools ADD COLUMN record_since BIGINT NOT NULL DEFAULT 0;
