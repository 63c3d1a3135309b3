//! What every command with a verdict shares: choosing connectors, drawing a run, its reports and
//! its exit code.

pub mod baseline;
pub mod hosts;
mod progress;
pub mod reports;
pub mod review_folder;
pub mod selection;
pub mod test_runner;
pub mod watch;

use std::sync::Arc;

use toolvouch_core::model::report::RunReport;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::suite::Filter;
use toolvouch_engine::tasks::Task;
use toolvouch_engine::{Event, Run};
use toolvouch_report::{github, terminal};

use crate::cli::Scope;
use crate::error::Error;
use crate::{interrupt, output, paths, variables};
use progress::Progress;
use reports::ReportFiles;
use selection::Selection;

pub struct Reporter<'a> {
    scope: &'a Scope,
    files: ReportFiles,
    live: Arc<Progress>,
    has_json_output: bool,
    pub redactor: Arc<Redactor>,
}

impl<'a> Reporter<'a> {
    /// Call it first, so that an invalid suite does not leave a passing report from an earlier run.
    pub fn begin(scope: &'a Scope) -> Result<Self, Error> {
        let files = ReportFiles::create(&scope.reports, &selection::input_files(scope))?;
        Ok(Self {
            scope,
            files,
            live: Arc::new(Progress::new(!scope.reports.json)),
            has_json_output: scope.reports.json,
            redactor: Arc::default(),
        })
    }

    /// Standard output is left to JSON of the caller's own.
    pub fn without_printing(self) -> Self {
        Self { live: Arc::new(Progress::new(false)), has_json_output: true, ..self }
    }

    pub fn show(&self, event: Event) {
        self.live.show(event);
    }

    /// Draws each connector as it ends.
    pub async fn run(
        &self,
        selection: Selection,
        task: impl Task + 'static,
    ) -> Result<Redacted<RunReport>, Error> {
        let live = self.live.clone();
        self.run_with_events(selection, task, move |event| live.show(event)).await
    }

    /// For a run that is only a means: a connector is drawn if it does not get as far as its lists.
    pub async fn run_quietly(
        &self,
        selection: Selection,
        task: impl Task + 'static,
    ) -> Result<Redacted<RunReport>, Error> {
        let live = self.live.clone();
        self.run_with_events(selection, task, move |event| match event {
            Event::Finished { position, report, transcript }
                if report.verdict().exit_code() == 0 =>
            {
                live.end(position, transcript)
            }
            event => live.show(event),
        })
        .await
    }

    async fn run_with_events(
        &self,
        Selection { mut jobs, empty_reason }: Selection,
        task: impl Task + 'static,
        on_event: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Redacted<RunReport>, Error> {
        let interrupt = interrupt::new_token();
        for job in &mut jobs {
            job.interrupt = interrupt.clone();
            job.keeps_transcript = self.scope.reports.trace.is_some();
        }
        let run = Run {
            empty_reason,
            on_event: Arc::new(on_event),
            ..Run::new(jobs, task, &self.redactor, &variables::javascript()?)
        };
        let report = run.finish().await;
        // A run that was cut short has no verdict. Its caller knows the signal.
        if interrupt.is_cancelled() { Err(Error::Interrupted { signal: 0 }) } else { Ok(report) }
    }

    /// Gives the exit code.
    pub fn end(self, report: &Redacted<RunReport>) -> Result<u8, Error> {
        self.end_with_summary(report, terminal::conclusion)
    }

    /// `conclusion` draws the report as it ends, which `--strict` may have failed.
    pub fn end_with_summary(
        self,
        report: &Redacted<RunReport>,
        conclusion: impl FnOnce(&Redacted<RunReport>) -> String,
    ) -> Result<u8, Error> {
        let is_json = self.scope.reports.json;
        self.end_by_printing(report, |report| match is_json {
            true => output::print_json(report),
            false => output::print_untrusted(&conclusion(report)),
        })
    }

    pub fn end_by_printing(
        self,
        report: &Redacted<RunReport>,
        print: impl FnOnce(&Redacted<RunReport>) -> Result<(), Error>,
    ) -> Result<u8, Error> {
        let failed = self.scope.strict.then(|| report.failed_by_strict()).flatten();
        let failed = failed.map(|failed| self.redactor.redact(failed));
        let report = failed.as_ref().unwrap_or(report);
        let is_json = self.has_json_output;
        let written = self.files.write(report, &self.live.take_transcript());
        let printed = print(report);
        if output::is_github_actions() {
            // The runner reads both streams, and `--json` has standard output to itself.
            let annotations = github::annotations(report, &paths::in_github_workspace);
            if is_json { output::note(&annotations) } else { output::print(&annotations)? }
        }
        let exit_code = report.verdict().exit_code();
        // A report that is missing must not look like success, nor hide a failure.
        let lost = written.and(printed).err().map(|error| error.report());
        Ok(lost.filter(|_| exit_code == 0).unwrap_or(exit_code))
    }
}

pub(crate) async fn once(scope: &Scope, task: impl Task + 'static) -> Result<u8, Error> {
    let reporter = Reporter::begin(scope)?;
    let report = reporter.run(selection::select(scope, &Filter::default())?, task).await?;
    reporter.end(&report)
}
