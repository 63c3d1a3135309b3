//! The checks that follow the six steps. Each stands by itself, so it runs whatever came of those.

mod widget;

use std::time::Instant;

use toolvouch_core::run::StepReport;
use toolvouch_core::suite::FurtherCheck;
use toolvouch_core::verdict::{Status, Step};

use crate::record::Record;

pub async fn check_all(record: &mut Record<'_>, begin: impl Fn(Step)) {
    for further in &record.connector.further {
        let (step, started) = (further.step(), Instant::now());
        begin(step);
        let report = match &further.check {
            _ if record.job.obstacle.is_some() => StepReport::new(step, Status::NotRun, "Stopped by config"),
            FurtherCheck::SignInForm(form) => widget::check(record, form).await,
        };
        record.set(StepReport { location: further.location.clone(), ..report.taking(started.elapsed()) });
    }
}
