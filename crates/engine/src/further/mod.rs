//! The checks that follow the six steps. Each stands by itself, so it runs whatever came of those.

mod channel;
mod widget;

use std::time::Instant;

use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::ExtraCheckKind;

use crate::record::Record;
use crate::settings::chat::{self, ChatSettings};
use crate::{Job, SetupError, identity};

/// They are filled in before any connector runs, so that the redactor knows their secrets by then.
pub struct Settings {
    chat: Result<ChatSettings, SetupError>,
}

impl Settings {
    pub fn of(job: &Job, redactor: &Redactor) -> Self {
        Self { chat: chat::resolve(job, redactor) }
    }
}

pub async fn check_all(record: &mut Record<'_>, settings: &Settings, begin: impl Fn(Step)) {
    for further in &record.connector.further {
        let step = further.step();
        let started = Instant::now();
        begin(step);
        let report = match &further.check {
            _ if record.job.obstacle.is_some() => {
                StepReport::new(step, Status::NotRun, "Stopped by config")
            }
            ExtraCheckKind::Identity(expected) => Box::pin(identity::check(record, expected)).await,
            ExtraCheckKind::SignInForm(form) => Box::pin(widget::check(record, form)).await,
            ExtraCheckKind::Channel(wanted) => channel::check(record, wanted, &settings.chat).await,
        };
        record.set(StepReport {
            location: further.location.clone(),
            ..report.taking(started.elapsed())
        });
    }
}
