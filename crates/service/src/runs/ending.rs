//! The end of a run, whether its node got there or not.

use std::time::Duration;

use serde_json::json;
use toolvouch_core::json;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::run::{ConnectorReport, RunReport, StepReport};
use toolvouch_core::verdict::{Offers, Status, Step};
use toolvouch_store::Sql;
use toolvouch_store::runs as rows;

use super::{RunStatus, RunSummary};
use crate::{Result, Service, Time};

/// Of several that try to end a run, only the first has any effect.
pub async fn end(sql: &mut Sql, run: &rows::Run, report: &Redacted<RunReport>) -> Result<()> {
    let run = rows::Run {
        status: json::word_for(RunStatus::Finished),
        verdict: Some(json::word_for(report.verdict())),
        summary: Some(report.summary.clone()),
        duration_ms: report.duration_ms.try_into().ok(),
        ..run.clone()
    };
    let mut connectors = sql.run_connectors(&run.id).await?;
    for (row, report) in connectors.iter_mut().zip(report.connectors()) {
        row.verdict = Some(json::word_for(report.verdict()));
        row.first_failed_step = report.first_problem().map(|step| json::word_for(step.step));
    }
    if sql.end_run(run.clone(), connectors.clone(), serde_json::to_string(report)?).await? {
        let summary =
            RunSummary { head: run.into(), connectors: connectors.into_iter().map(Into::into).collect() };
        sql.add_run_events(&summary.head.id, vec![("finished".to_owned(), json!(summary).to_string())])
            .await?;
    }
    Ok(())
}

pub async fn end_cut_off(sql: &mut Sql, run: &rows::Run) -> Result<()> {
    let connectors = sql.run_connectors(&run.id).await?.into_iter().map(|row| {
        let step = StepReport::new(
            Step::Config,
            Status::CouldNotRun,
            "The server stopped before this run had ended",
        )
        .with_fix("Run it again. This says nothing about the connector.");
        let mut report = ConnectorReport::new(row.connector, vec![step], Vec::new(), Offers::Nothing);
        report.version = row.version.try_into().ok();
        report
    });
    let report = RunReport::new(connectors.collect(), Time(run.created_at).to_string(), Duration::ZERO);
    end(sql, run, &Redactor::default().redact(report)).await
}

pub async fn end_abandoned(service: &Service) -> Result<()> {
    let abandoned = service.store.read().await?.abandoned_runs(Time::now().0).await?;
    for run in abandoned {
        let mut sql = service.store.write().await?;
        end_cut_off(&mut sql, &run).await?;
        sql.commit().await?;
        let _ = service.run_activity.send(run.id);
    }
    Ok(())
}
