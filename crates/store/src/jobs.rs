//! The durable job queue. A job is claimed under a lease, and each claim increments its fencing
//! token, so that a node whose lease has passed to another node cannot write.

use crate::{Result, Sql};

/// A node with no suite file leaves a job that needs one to the others for this long.
const SUITE_LOCK_TIMEOUT_MS: i64 = 60_000;

row! {
    Job in "jobs" {
        id: String,
        /// Lanes take turns, so that a long queue in one holds up no other.
        lane: String,
        task: String,
        needs_suite: i64,
        due_at: i64,
        lease_until: Option<i64>,
        fence: i64,
    }
}

impl Sql {
    /// A job of this id that is there already stays, and only becomes due sooner.
    pub async fn add_job(&mut self, job: Job) -> Result<()> {
        const OR_HASTEN: &str = "ON CONFLICT (id) DO UPDATE SET due_at = excluded.due_at WHERE jobs.due_at > excluded.due_at";
        self.run(job.insertion().with(OR_HASTEN, [])).await.map(drop)
    }

    pub async fn jobs_in(&mut self, lane: &str) -> Result<i64> {
        let count = sql!(
            "SELECT (SELECT COUNT(*) FROM jobs WHERE lease_until IS NULL AND lane = ?)
                + (SELECT COUNT(*) FROM jobs WHERE lease_until IS NOT NULL AND lane = ?)",
            lane,
            lane
        );
        Ok(self.first(count).await?.unwrap_or(0))
    }

    /// It steps through the index from lane to lane, however long each one's queue is.
    pub async fn lanes_with_work(&mut self, now: i64) -> Result<Vec<String>> {
        let select = sql!(
            "WITH RECURSIVE lanes (lane) AS (
                SELECT MIN(lane) FROM jobs WHERE lease_until IS NULL
                UNION ALL
                SELECT (SELECT MIN(lane) FROM jobs WHERE lease_until IS NULL AND lane > lanes.lane) FROM lanes WHERE lane IS NOT NULL)
             SELECT lane FROM lanes WHERE (SELECT MIN(due_at) FROM jobs WHERE lease_until IS NULL AND jobs.lane = lanes.lane) <= ?",
            now
        );
        self.all(select).await
    }

    pub async fn claim_job(
        &mut self,
        lane: &str,
        has_suite: bool,
        now: i64,
        lease_until: i64,
    ) -> Result<Option<Job>> {
        let select = sql!(
            "SELECT id FROM jobs WHERE lease_until IS NULL AND lane = ? AND due_at <= ?",
            lane,
            now
        )
        .given(
            "AND (needs_suite = 0 OR due_at <= ?)",
            (!has_suite).then_some(now - SUITE_LOCK_TIMEOUT_MS),
        )
        .limit("due_at, id", 1)
        .with(self.skip_locked(), []);
        let Some(id) = self.first::<String>(select).await? else { return Ok(None) };
        self.first(sql!(
            "UPDATE jobs SET lease_until = ?, fence = fence + 1 WHERE id = ? RETURNING *",
            lease_until,
            id
        ))
        .await
    }

    pub async fn has_lapsed_jobs(&mut self, now: i64) -> Result<bool> {
        Ok(self
            .first::<String>(sql!("SELECT id FROM jobs WHERE lease_until < ? LIMIT 1", now))
            .await?
            .is_some())
    }

    /// Takes over the jobs whose nodes have stopped renewing them.
    pub async fn claim_lapsed_jobs(&mut self, now: i64, lease_until: i64) -> Result<Vec<Job>> {
        let update = sql!(
            "UPDATE jobs SET lease_until = ?, fence = fence + 1 WHERE id IN (SELECT id FROM jobs WHERE lease_until < ? LIMIT 100",
            lease_until,
            now
        );
        let update = update.with(self.skip_locked(), []).with(") RETURNING *", []);
        self.all(update).await
    }

    /// Returns whether the job is still this claim's. If it is, it stays so until the transaction
    /// ends.
    pub async fn renew_job(&mut self, job: &Job, lease_until: i64) -> Result<bool> {
        let update = sql!(
            "UPDATE jobs SET lease_until = ? WHERE id = ? AND fence = ? AND lease_until IS NOT NULL",
            lease_until,
            &*job.id,
            job.fence
        );
        Ok(self.run(update).await? == 1)
    }

    /// Puts it back in the queue.
    pub async fn release_job(&mut self, job: &Job, due_at: i64) -> Result<()> {
        self.run(sql!(
            "UPDATE jobs SET lease_until = NULL, due_at = ? WHERE id = ? AND fence = ?",
            due_at,
            &*job.id,
            job.fence
        ))
        .await
        .map(drop)
    }

    pub async fn finish_job(&mut self, job: &Job) -> Result<()> {
        self.run(sql!("DELETE FROM jobs WHERE id = ? AND fence = ?", &*job.id, job.fence))
            .await
            .map(drop)
    }

    pub async fn fact(&mut self, name: &str) -> Result<Option<String>> {
        self.first(sql!("SELECT value FROM facts WHERE name = ?", name)).await
    }

    /// Returns whether there was one. Of two nodes that ask at once, one is told so.
    pub async fn delete_fact(&mut self, name: &str) -> Result<bool> {
        Ok(self.run(sql!("DELETE FROM facts WHERE name = ?", name)).await? == 1)
    }

    pub async fn set_fact(&mut self, name: &str, value: &str) -> Result<()> {
        self.run(sql!("INSERT INTO facts (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value", name, value))
            .await
            .map(drop)
    }
}
