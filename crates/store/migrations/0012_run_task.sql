-- What a run does, if that is not `check`, and the options of a probe as JSON.
ALTER TABLE runs ADD COLUMN task TEXT;
ALTER TABLE runs ADD COLUMN task_options TEXT;
