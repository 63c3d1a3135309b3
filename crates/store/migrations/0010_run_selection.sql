-- The scenario and the tags that a run was limited to, as JSON.
ALTER TABLE runs ADD COLUMN selection TEXT;
