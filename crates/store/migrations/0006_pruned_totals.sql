-- The sums of the hourly totals that retention has deleted, so that the counters of /metrics only grow.
CREATE TABLE pruned_totals (
    workspace TEXT PRIMARY KEY,
    calls BIGINT NOT NULL,
    errors BIGINT NOT NULL,
    total_ms BIGINT NOT NULL
);
