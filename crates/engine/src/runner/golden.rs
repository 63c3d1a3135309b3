//! `golden`: finds a step's expected body, or writes it.

use serde_json::Value;
use toolvouch_core::judge::{self, CheckResult, Mismatch};
use toolvouch_core::model::outcome::Answer;
use toolvouch_core::model::step::Status;
use toolvouch_core::suite::{Golden, PlannedStep};

use super::state::Runner;
use super::tally::StepResult;
use crate::files::golden_file;

impl Runner<'_> {
    pub fn check_golden(&self, step: &PlannedStep<'_>, result: &mut StepResult) {
        let answer = result.outcome.as_ref().and_then(|outcome| outcome.answer.as_ref().ok());
        let Some((golden, answer)) = step.fixture.golden.as_ref().zip(answer) else { return };
        // An answer that is wrong in another way must not become the expected one.
        if !self.updates_golden || result.check.status == Status::Passed {
            let compared = self.compare_golden(step, golden, answer);
            result.is_final |=
                compared.as_ref().is_err_and(|miss| miss.status == Status::CouldNotRun);
            judge::add_results(&mut result.check, [compared]);
        }
    }

    fn compare_golden(
        &self,
        step: &PlannedStep<'_>,
        golden: &Golden,
        answer: &Answer,
    ) -> CheckResult {
        let session = &self.first;
        let connector = &session.job.connector;
        let body =
            judge::golden_body(golden, answer, session.environment.tmp(), &session.redactor)?;
        let name = step.golden_name();
        let path = golden.path(&name);
        let shown = path.strip_prefix(&connector.folder).unwrap_or(&path).display().to_string();
        // A connector that was sent to a server has no files there.
        let in_file =
            if step.fixture.location.is_some() { golden_file::read(&path) } else { Ok(None) };
        let expected: Result<Option<Value>, String> =
            in_file.map(|body| body.or_else(|| connector.fixtures.golden.get(&name).cloned()));
        let compared = match expected {
            Ok(Some(expected)) => {
                judge::compare_golden(golden, &shown, expected, &body, &session.redactor)
            }
            Ok(None) => Err(Mismatch::could_not_run(
                format!("There is no golden file {shown}"),
                "Run `toolvouch check --update-golden`, and read the file that it writes.",
            )),
            Err(cause) => Err(Mismatch::could_not_run(
                format!("{shown} cannot be read: {cause}"),
                "Correct it, or write it again with `--update-golden`.",
            )),
        };
        if compared.is_ok() || !self.updates_golden {
            return compared;
        }
        golden_file::write(&path, &body).map_err(|error| {
            Mismatch::could_not_run(
                format!("{shown} could not be written: {error}"),
                "Make its folder writable.",
            )
        })?;
        self.tally()
            .notes
            .push(format!("Wrote {shown}. Read it, since later runs take it to be right"));
        Ok(format!("wrote {shown}"))
    }
}
