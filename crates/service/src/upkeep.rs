//! What a server does unasked: it follows its suite, ends abandoned runs, and deletes what is past its time.

use std::sync::Arc;
use std::time::Duration;

use toolvouch_store::workspaces::Workspace;

use crate::stamps::DAY;
use crate::{Result, Service, Time, runs};

const OFTEN: Duration = Duration::from_secs(2);
const SELDOM: Duration = Duration::from_secs(10 * 60);
const TOTALS_DAYS: u32 = 400;

/// An error has been logged when it was made, and the next round tries again.
pub async fn run(service: Arc<Service>) {
    let often = async {
        loop {
            let _ = service.current_suite().await;
            let _ = runs::end_abandoned(&service).await;
            tokio::time::sleep(OFTEN).await;
        }
    };
    let seldom = async {
        loop {
            let _ = delete_expired(&service).await;
            tokio::time::sleep(SELDOM).await;
        }
    };
    service.stopping.run_until_cancelled(async { tokio::join!(often, seldom) }).await;
}

async fn delete_expired(service: &Service) -> Result<()> {
    service.rates.forget_quiet_callers();
    let mut sql = service.store.write().await?;
    sql.delete_expired_sessions(Time::now().0).await?;
    sql.delete_expired_sealed(Time::now().0).await?;
    let workspaces = sql.workspaces(None, i32::MAX as usize).await?;
    sql.commit().await?;
    for workspace in workspaces {
        apply_retention(service, &workspace).await?;
    }
    Ok(())
}

/// In small transactions, so that other writers get their turn.
pub async fn apply_retention(
    service: &Service,
    Workspace { name, retention_days, .. }: &Workspace,
) -> Result<()> {
    let days = u32::try_from(*retention_days).unwrap_or(u32::MAX);
    let before = |days: u32| Time::now().minus(DAY * days).0;
    loop {
        let mut sql = service.store.write().await?;
        let executions = sql.delete_executions_before(name, before(days)).await?;
        let runs = sql.delete_runs_before(name, before(days)).await?;
        sql.delete_totals_before(name, before(days.max(TOTALS_DAYS))).await?;
        sql.commit().await?;
        if (executions, runs) == (0, 0) {
            return Ok(());
        }
    }
}
