//! The checks that follow the six steps. Each is independent, so it runs even if a step failed.

mod channel;
mod chat;
mod identity;
mod widget;

use std::time::Instant;

use toolvouch_core::model::step::Status;
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::ExtraCheckKind;

use crate::job::Job;
use crate::recorder::Recorder;
use crate::setup_error::SetupError;
use chat::ChatSettings;

/// They are filled in before any connector runs, so that the redactor knows their secrets by then.
pub struct Settings {
    chat: Result<ChatSettings, SetupError>,
}

impl Settings {
    pub fn of(job: &Job, redactor: &Redactor) -> Self {
        Self { chat: chat::resolve(job, redactor) }
    }
}

pub async fn run_all(recorder: &mut Recorder, settings: &Settings) {
    let job = recorder.job.clone();
    for further in &job.connector.further {
        let step = further.step();
        let started = Instant::now();
        recorder.begin(step);
        let report = match &further.check {
            _ if recorder.job.obstacle.is_some() => {
                StepReport::new(step, Status::NotRun, "Stopped by config")
            }
            ExtraCheckKind::Identity(expected) => {
                Box::pin(identity::check(recorder, expected)).await
            }
            ExtraCheckKind::SignInForm(form) => Box::pin(widget::check(recorder, form)).await,
            ExtraCheckKind::Channel(wanted) => {
                channel::check(recorder, wanted, &settings.chat).await
            }
        };
        recorder.set(StepReport {
            location: further.location.clone(),
            ..report.taking(started.elapsed())
        });
    }
}
