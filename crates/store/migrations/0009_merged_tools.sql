-- A connector's tool that also runs elsewhere. Its record goes back to its package when the connector loses it.
ALTER TABLE tools ADD COLUMN outlives_connector BIGINT NOT NULL DEFAULT 0;

-- The ids of records that were merged into another, so that links and badges keep working.
CREATE TABLE merged_tools (
    id TEXT PRIMARY KEY,
    merged_into TEXT NOT NULL
);
CREATE INDEX merged_tools_by_target ON merged_tools (merged_into);

-- The next node to start merges the duplicates that are there already.
INSERT INTO facts (name, value) SELECT 'upgrade/merge_duplicate_tools', '' WHERE EXISTS (SELECT 1 FROM tools);
