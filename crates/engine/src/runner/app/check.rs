//! Finds a fixture's app, opens it, and adds what it showed to the fixture's check.

use std::time::{Duration, Instant};

use toolvouch_browser::{AppLaunch, AppWindow, Error};
use toolvouch_core::judge::{self, Mismatch};
use toolvouch_core::model::app::{self, AppResource};
use toolvouch_core::model::outcome::Answer;
use toolvouch_core::model::step::Step;
use toolvouch_core::suite::{AppCheck, Fixture};
use toolvouch_core::words;
use toolvouch_net::Guard;

use super::calls::AppCalls;
use super::drawing::Drawing;
use super::faults;
use crate::runner::state::Runner;
use crate::runner::tally::StepResult;
use crate::session::Session;

const START_TIMEOUT: Duration = Duration::from_secs(60);

impl Runner<'_> {
    pub async fn check_app(
        &self,
        session: &Session,
        fixture: &Fixture,
        app: &AppCheck,
        result: &mut StepResult,
    ) {
        let started = Instant::now();
        if let Err(miss) = self.draw(session, fixture, app, result).await {
            judge::add_results(&mut result.check, [Err(miss)]);
        }
        result.check.duration_ms += words::millis(started.elapsed());
    }

    /// The error is why no app was opened.
    async fn draw(
        &self,
        session: &Session,
        fixture: &Fixture,
        app: &AppCheck,
        result: &mut StepResult,
    ) -> Result<(), Mismatch> {
        let target = &fixture.request.target;
        let named = session.tool(target).and_then(|tool| Some((tool, app::resource_uri(tool)?)));
        let (tool, uri) = named.ok_or_else(|| {
            let fix = "Give the tool a `_meta.ui.resourceUri`, or remove `app`.";
            Mismatch::new(format!("The tool `{}` has no app", target.name), fix)
        })?;
        let Some(Ok(Answer::Result { raw, .. })) = result.outcome.as_ref().map(|one| &one.answer)
        else {
            let fix = "Make the tool return a result with `isError`, or remove `app`.";
            return Err(Mismatch::new("A host draws no app for a JSON-RPC error".to_owned(), fix));
        };
        let launch = AppLaunch {
            resource: &read(session, uri).await?,
            tool,
            arguments: &fixture.request.args,
            result: raw,
            size: session.job.picture_size,
        };
        // An app is untrusted even where its server is the user's own.
        let opening = AppWindow::open(Guard::new(session.job.opened.clone()), &launch);
        let opened = tokio::time::timeout(START_TIMEOUT, opening).await.unwrap_or(Err(Error::Gone));
        let calls = AppCalls::new(session, fixture, app, raw);
        let mut drawing = Drawing::new(opened.map_err(faults::of_browser)?, calls);
        let mut results = drawing.run(&launch).await;
        let (report, observations) = drawing.finish(uri, &mut results).await;
        if let Some(error) = self.tally().recorder.file(Step::FixtureCall, observations) {
            results.push(Err(Mismatch::new(error.message, error.fix)));
        }
        judge::add_results(&mut result.check, results);
        result.check.app = Some(report.into());
        Ok(())
    }
}

async fn read(session: &Session, uri: &str) -> Result<AppResource, Mismatch> {
    let what = format!("The app `{uri}` was not read");
    let read = session.read_app(uri).await;
    read.map_err(|failure| faults::of_failure(&what, failure, &session.redactor))?.map_err(|seen| {
        Mismatch::new(session.redactor.quoted(&seen.message, seen.quote.as_deref()), seen.rule.fix)
    })
}
