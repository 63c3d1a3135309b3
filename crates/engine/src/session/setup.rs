//! The `config` step: fills in a connector's settings, and reads the files that they name.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::redact::Redactor;

use crate::connector;
use crate::connector::traits::ConnectorSettings;
use crate::job::Job;
use crate::recorder::Recorder;
use crate::settings::scripts;
use crate::setup_error::SetupError;

pub struct Setup {
    pub settings: Box<dyn ConnectorSettings>,
    /// The text of each `test_file`.
    pub scripts: HashMap<PathBuf, String>,
}

/// `None` stands for a connector with no source.
pub type Resolved = Option<Result<Setup, SetupError>>;

pub fn resolve(job: &Job, redactor: &Arc<Redactor>) -> Resolved {
    if let Some(obstacle) = &job.obstacle {
        return Some(Err(obstacle.clone()));
    }
    let settings = connector::resolve(job.connector.source.as_ref()?, job, redactor);
    Some(settings.and_then(|settings| {
        Ok(Setup { settings, scripts: scripts::read_scripts(&job.connector)? })
    }))
}

/// Tells the redactor of the secrets in a job's settings, and starts nothing.
pub fn note_secrets(job: &Job, redactor: &Arc<Redactor>) {
    drop(resolve(job, redactor));
}

pub fn record(recorder: &mut Recorder, resolved: Resolved) -> Option<Setup> {
    match resolved {
        Some(Ok(setup)) => {
            recorder.set(StepReport::new(
                Step::Config,
                Status::Passed,
                "Configuration is complete",
            ));
            return Some(setup);
        }
        Some(Err(error)) => {
            recorder.set(
                StepReport::new(Step::Config, Status::CouldNotRun, error.message)
                    .with_fix(error.fix),
            );
        }
        None => {
            for step in Step::ALL {
                let message = "No `url`, `command`, code or package is declared";
                recorder.set(StepReport::new(step, Status::NotApplicable, message));
            }
        }
    }
    None
}
