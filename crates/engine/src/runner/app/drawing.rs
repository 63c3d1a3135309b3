//! The stages of one app: its handshake, its first picture, its steps and its expectations.

use std::time::{Duration, Instant};

use toolvouch_browser::{AppFault, AppLaunch, AppState, AppWindow, Error};
use toolvouch_core::judge::{self, CheckResult, Mismatch};
use toolvouch_core::model::app::AppReport;
use toolvouch_core::model::finding::Violation;
use toolvouch_core::model::outcome::Answer;
use toolvouch_core::suite::{AppStep, ExpectError};
use toolvouch_core::words;

use super::calls::AppCalls;
use super::faults;

/// How long the expectations must stay met, since an app throws or changes a moment after it draws.
const HOLD: Duration = Duration::from_millis(500);
/// For the app to take in its result, or the step before.
const STEP_PAUSE: Duration = Duration::from_millis(200);
const MIN_BROWSER_TIMEOUT: Duration = Duration::from_secs(15);
const TEXT_CHARACTERS: usize = 500;
const PLACEHOLDERS: [&str; 5] = ["loading", "loading data", "connecting", "please wait", "waiting"];

pub struct Drawing<'a> {
    window: AppWindow,
    calls: AppCalls<'a>,
    state: AppState,
    timeout: Duration,
    /// It has failed in a way that a missing network does not explain.
    is_at_fault: bool,
}

async fn in_time<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Mismatch> {
    let done = tokio::time::timeout(limit, work).await.map_err(|_| {
        let message = format!("The app kept its page busy for {}", words::duration(limit));
        Mismatch::new(
            message,
            "Look for a loop in the app. If it is only slow, raise `app.within`.",
        )
    });
    done?.map_err(faults::of_browser)
}

impl<'a> Drawing<'a> {
    pub fn new(window: AppWindow, calls: AppCalls<'a>) -> Self {
        let timeout = calls.app.within.max(MIN_BROWSER_TIMEOUT);
        Self { window, calls, state: AppState::default(), timeout, is_at_fault: false }
    }

    pub async fn run(&mut self, launch: &AppLaunch<'_>) -> Vec<CheckResult> {
        let results = self.take_stages(launch).await.unwrap_or_else(|miss| vec![Err(miss)]);
        match self.window.take_unanswered().first().filter(|_| !self.is_at_fault) {
            Some(request) => vec![Err(faults::of_request(request))],
            None => results,
        }
    }

    async fn take_stages(&mut self, launch: &AppLaunch<'_>) -> Result<Vec<CheckResult>, Mismatch> {
        in_time(self.timeout, self.window.launch(launch)).await?;
        self.await_handshake().await?;
        self.await_picture().await?;
        for step in &self.calls.app.steps {
            self.act(step).await?;
        }
        let results = self.await_expectations().await?;
        if !self.is_drawn().await? {
            return Err(match self.calls.app.steps.is_empty() {
                true => blank(),
                false => Mismatch::new(
                    "The app is blank after its steps".to_owned(),
                    "Make the app show the outcome of the last step.",
                ),
            });
        }
        Ok([Ok("the app is drawn".to_owned())].into_iter().chain(results).collect())
    }

    async fn await_handshake(&mut self) -> Result<(), Mismatch> {
        let (started, within) = (Instant::now(), self.calls.app.within);
        loop {
            self.look().await?;
            if self.state.is_initialized {
                return Ok(());
            }
            if started.elapsed() > within {
                return Err(Mismatch::new(
                    format!("The app did not finish its handshake in {}", words::duration(within)),
                    "Make the app send `ui/initialize` and then `ui/notifications/initialized`, as `App.connect` does.",
                ));
            }
        }
    }

    async fn await_picture(&mut self) -> Result<(), Mismatch> {
        let started = Instant::now();
        while !self.is_drawn().await? {
            if started.elapsed() > self.calls.app.within {
                return Err(blank());
            }
            self.look().await?;
        }
        Ok(())
    }

    /// A background alone is not content, and content that changes no pixel is not seen.
    async fn is_drawn(&mut self) -> Result<bool, Mismatch> {
        let has_content = !self.state.text.is_empty() || self.state.has_media;
        Ok(has_content && !in_time(self.timeout, self.window.is_blank()).await?)
    }

    async fn act(&mut self, step: &AppStep) -> Result<(), Mismatch> {
        let started = Instant::now();
        while started.elapsed() < STEP_PAUSE {
            self.look().await?;
        }
        loop {
            let acting = self.window.act(&step.name, step.value.as_deref());
            let outcome = in_time(self.timeout, acting).await?;
            match faults::of_step(step, outcome, &self.calls.session.redactor) {
                None => return Ok(()),
                Some(miss) if started.elapsed() > self.calls.app.within => return Err(miss),
                Some(_) => self.look().await?,
            }
        }
    }

    async fn await_expectations(&mut self) -> Result<Vec<CheckResult>, Mismatch> {
        let AppCalls { session, fixture, app, .. } = self.calls;
        let started = Instant::now();
        let mut met_since = None;
        loop {
            self.look().await?;
            let redactor = &session.redactor;
            let mut results = judge::app::check_text(fixture, app, &self.state.text, redactor);
            let has_text_results = !results.is_empty();
            results.extend(judge::app::check_calls(fixture, app, &self.calls.made, redactor));
            // An expectation about the text decides by itself, and may be about this very state.
            if is_placeholder(&self.state.text) && !self.state.has_media && !has_text_results {
                results.push(Err(still_loading(&self.state.text)));
            }
            let is_met = results.iter().all(Result::is_ok);
            met_since = is_met.then(|| met_since.unwrap_or_else(Instant::now));
            if met_since.map_or(started.elapsed() > app.within, |since| since.elapsed() >= HOLD) {
                return Ok(results);
            }
        }
    }

    /// Lets the app run for a moment, and answers what it has asked.
    async fn look(&mut self) -> Result<(), Mismatch> {
        self.state = in_time(self.timeout, self.window.poll()).await?;
        for request in std::mem::take(&mut self.state.requests) {
            let answer =
                self.calls.serve(&request).await.inspect_err(|_| self.is_at_fault = true)?;
            let error = answer.text();
            let reply = match &answer {
                Answer::Result { raw, .. } => Ok(raw),
                Answer::Error(_) => Err(error.as_str()),
            };
            in_time(self.timeout, self.window.reply(&request, reply)).await?;
        }
        let AppCalls { session, fixture, app, .. } = self.calls;
        let may_log = fixture.expect_error != ExpectError::No
            || app.expect_calls.iter().any(|call| call.expect_error);
        let faults = self.window.faults().iter();
        let faults = faults.filter(|fault| !(may_log && matches!(fault, AppFault::LoggedError(_))));
        // What is blocked is often the cause of what is thrown.
        let is_blocked = |fault: &&AppFault| matches!(fault, AppFault::Blocked { .. });
        let Some(fault) = faults.min_by_key(|fault| !is_blocked(fault)) else { return Ok(()) };
        self.is_at_fault = is_blocked(&fault);
        Err(faults::of_fault(fault, &session.redactor))
    }

    /// With the findings of its calls. Pictures that cannot be taken are added to `results`.
    pub async fn finish(
        mut self,
        uri: &str,
        results: &mut Vec<CheckResult>,
    ) -> (AppReport, Vec<Violation>) {
        let redactor = &self.calls.session.redactor;
        let (height, hides_canvases) = (self.state.height, self.calls.has_given_secret);
        let pictures = async {
            let light = self.window.picture(height, redactor, hides_canvases).await?;
            self.window.darken().await?;
            Ok((light, self.window.picture(height, redactor, hides_canvases).await?))
        };
        let (light, dark) = in_time(self.timeout, pictures).await.unwrap_or_else(|miss| {
            // An app that has failed may be the cause.
            if results.iter().all(Result::is_ok) {
                results.push(Err(miss));
            }
            (None, None)
        });
        let text = redactor.excerpt(&self.state.text, TEXT_CHARACTERS);
        let AppCalls { made: calls, observations, .. } = self.calls;
        (AppReport { uri: uri.to_owned(), text, height, calls, light, dark }, observations)
    }
}

fn blank() -> Mismatch {
    Mismatch::new(
        "The app is blank".to_owned(),
        "Make the app draw the tool's result. Set its handler for the result before it connects.",
    )
}

/// Whether the text is only something like `Loading...`.
fn is_placeholder(text: &str) -> bool {
    let words = text.trim().trim_end_matches(['.', '…']).trim_end().to_lowercase();
    PLACEHOLDERS.contains(&words.as_str())
}

fn still_loading(text: &str) -> Mismatch {
    Mismatch::new(
        format!("The app shows only \"{}\"", text.trim()),
        "Make the app draw the tool's result. If it is only slow, raise `app.within`.",
    )
}
