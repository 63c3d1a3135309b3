//! Deletes what is past its time.

use toolvouch_store::workspaces::Workspace;

use crate::time::DAY;
use crate::{Result, Service, Time};

const TOTALS_DAYS: u32 = 400;

pub async fn apply_everywhere(service: &Service) -> Result<()> {
    let now = Time::now().0;
    let mut sql = service.store.write().await?;
    sql.delete_expired_sessions(now).await?;
    sql.delete_expired_sealed(now).await?;
    sql.delete_expired_shares(now).await?;
    let workspaces = sql.workspaces(None, i32::MAX as usize).await?;
    sql.commit().await?;
    for workspace in workspaces {
        apply(service, &workspace).await?;
    }
    Ok(())
}

/// In small transactions, so that other writers get their turn.
pub async fn apply(
    service: &Service,
    Workspace { name, retention_days, .. }: &Workspace,
) -> Result<()> {
    let days = u32::try_from(*retention_days).unwrap_or(u32::MAX);
    let before = |days: u32| Time::now().minus(DAY * days).0;
    loop {
        let mut sql = service.store.write().await?;
        let executions = sql.delete_executions_before(name, before(days)).await?;
        let observations = sql.delete_observations_before(name, before(days)).await?;
        let runs = sql.delete_runs_before(name, before(days)).await?;
        sql.delete_totals_before(name, before(days.max(TOTALS_DAYS))).await?;
        sql.delete_incidents_ended_before(name, before(days.max(TOTALS_DAYS))).await?;
        sql.commit().await?;
        if (executions, observations, runs) == (0, 0, 0) {
            return Ok(());
        }
    }
}
