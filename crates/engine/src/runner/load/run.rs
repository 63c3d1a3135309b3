//! The order of a load test: setup, clients, traffic and cleanup.

use std::sync::{Arc, PoisonError};

use toolvouch_core::model::load;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::suite::Plan;

use super::settings::Load;
use super::workload::Workload;
use super::{clients, conclusion};
use crate::runner::conclusion::blame;
use crate::runner::order::ends_its_list;
use crate::runner::scope::Scope;
use crate::runner::sessions::Sessions;
use crate::runner::state::Runner;

type Measured = (StepReport, Option<load::Load>);

impl Runner<'_> {
    /// Records `load`, and closes its sessions.
    pub async fn load(self, plan: &Plan, settings: &Load) {
        let workload = Workload::of(plan, &self.first, &settings.policy);
        let (mut report, figures) = match self.obstacle_to_load(plan, &workload, settings) {
            Some(report) => (report, None),
            None => self.between_setup_and_cleanup(&workload, settings).await,
        };
        let Self { first, shared, tally, .. } = self;
        let mut tally = tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        report.notes.extend(tally.take_notes());
        if report.status.is_problem() {
            report.stderr = tally.stderr.flatten();
        }
        tally.recorder.explored.left_out = workload.left_out;
        tally.recorder.explored.load = figures;
        tally.recorder.conclude(report);
        shared.close_all().await;
        if let Some(session) = Arc::into_inner(first) {
            session.close().await;
        }
    }

    fn obstacle_to_load(
        &self,
        plan: &Plan,
        workload: &Workload<'_>,
        settings: &Load,
    ) -> Option<StepReport> {
        let report = |status, message: &str, fix: &str| {
            Some(StepReport::new(Step::Load, status, message).with_fix(fix))
        };
        if let Some((message, fix)) = settings.policy.unknown_tool(&self.first.catalog.tools) {
            return Some(StepReport::new(Step::Load, Status::NotApplicable, message).with_fix(fix));
        }
        if plan.is_empty() {
            let fix = "Write some under `fixtures.calls`, or generate them with `toolvouch init`.";
            return report(Status::NotApplicable, "There are no fixtures to repeat", fix);
        }
        if workload.sequences.is_empty() {
            let fix = "Add a fixture for a read-only tool, or allow another with `--tool NAME`.";
            return report(Status::NotApplicable, "Every fixture is left out", fix);
        }
        let steps: Vec<_> = workload.steps().copied().collect();
        let (_, check) = self.first_mistake(&[&workload.setup, &steps, &workload.cleanup])?;
        Some(blame(Step::Load, &check))
    }

    async fn between_setup_and_cleanup(
        &self,
        workload: &Workload<'_>,
        settings: &Load,
    ) -> Measured {
        let Workload { setup, cleanup, .. } = workload;
        let mut scope = Scope::new(&self.first.environment.vars);
        let before = self.run_in_order(setup, &mut scope, &self.shared, cleanup).await;
        let (mut report, figures) = match before.iter().find(|check| ends_its_list(check)) {
            Some(check) => (blame(Step::Load, check), None),
            None => self.measure(workload, settings, &scope).await,
        };
        // What a repeated call captures is no part of the scope.
        let after = self.clean_up(cleanup, &mut scope, &self.shared).await;
        if let Some(check) = after.iter().find(|check| check.status.is_problem())
            && !report.status.is_problem()
        {
            report = StepReport { checks: report.checks, ..blame(Step::Load, check) };
        }
        report.checks = [before, report.checks, after].concat();
        (report, figures)
    }

    async fn measure(&self, workload: &Workload<'_>, settings: &Load, scope: &Scope) -> Measured {
        // Each session over stdio is a process, which would lack what the setup made.
        let is_stdio =
            self.first.connector.mcp_client().is_some_and(|it| it.transport() == "stdio");
        let shares_one = workload.has_state && is_stdio;
        let further: Vec<_> = (1..settings.clients).map(|_| Sessions::default()).collect();
        let of_others = further.iter().map(|own| if shares_one { &self.shared } else { own });
        let sessions: Vec<_> = [&self.shared].into_iter().chain(of_others).collect();
        let (mut report, figures) = match self.open_clients(&sessions, workload).await {
            Ok(()) => {
                let traffic =
                    clients::drive(self, &sessions, workload, scope, settings.length).await;
                let (report, figures) = conclusion::conclude(traffic, workload, settings);
                (report, Some(figures))
            }
            Err((number, failure)) => {
                let message = format!("Client {number} of {}: {}", sessions.len(), failure.message);
                let fix = format!(
                    "Let the server take more sessions, or lower `--clients`. {}",
                    failure.fix
                );
                let report = StepReport::new(Step::Load, failure.status(), message);
                (report.with_fix(fix.trim_end()), None)
            }
        };
        if shares_one {
            report.notes.push("The clients shared the one process in which `setup` ran".to_owned());
        }
        let closings: Vec<_> = further.iter().map(Sessions::close_all).collect();
        futures_util::future::join_all(closings).await;
        (report, figures)
    }
}
