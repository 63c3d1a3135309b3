//! Tries arguments on each read-only tool until one set works, in rounds, since the answer of one
//! tool may be what another needs.

use serde_json::Value;
use toolvouch_core::analysis::classify::{self, Failure};
use toolvouch_core::analysis::feeding::{Attempts, names};
use toolvouch_core::model::catalog;
use toolvouch_core::model::outcome::{Cause, Outcome};
use toolvouch_core::suite::Fixture;

use super::feeder::{Feeder, Search, has_worked, is_reader, is_writer};
use super::{catalog_values, settings_values};
use crate::recorder::Recorder;
use crate::session::Session;
use crate::session::policy::CallPolicy;

const ATTEMPTS_PER_ROUND: usize = 4;
const MAX_ATTEMPTS: usize = 16;
/// For a tool that is called only for the sake of others.
const MAX_ATTEMPTS_AS_SOURCE: usize = 4;

impl Feeder {
    /// `is_wanted` says which tools need arguments. Other read-only tools are called only if they
    /// list things, and a wanted tool needs an id or a path.
    pub async fn explore(
        &mut self,
        session: &mut Session,
        recorder: &Recorder,
        policy: &CallPolicy,
        fixtures: &[Fixture],
        is_wanted: &(dyn Fn(&str) -> bool + Sync),
    ) {
        self.known_paths = settings_values::gather(session, &mut self.pool);
        let attempts_of =
            |tool: &Value| Attempts::new(tool, &session.connector.effective_schema(tool));
        let tools = || session.catalog.tools.items.iter();
        let live = tools()
            .filter(|tool| is_reader(session, policy, tool) || is_writer(session, policy, tool));
        let wanted: Vec<_> =
            live.filter(|tool| is_wanted(catalog::name(tool))).filter_map(attempts_of).collect();
        let needs_sources = wanted.iter().any(Attempts::needs_a_reference);
        let readers = tools().filter(|tool| is_reader(session, policy, tool)).filter_map(|tool| {
            let name = catalog::name(tool);
            let is_called = is_wanted(name) || needs_sources && names::lists(name);
            let attempts = is_called.then(|| attempts_of(tool))??;
            Some(Search { tool: name.to_owned(), attempts, is_over: false })
        });
        self.searches = readers.collect();
        self.searches
            .sort_by_key(|search| (search.attempts.needs_values(), !names::lists(&search.tool)));

        if wanted.iter().any(Attempts::needs_values) {
            self.read_catalog(session).await;
        }
        self.replay(session, policy, fixtures, is_wanted).await;
        self.search(session, recorder, is_wanted).await;
    }

    /// Takes values from resources and completions, once.
    pub async fn read_catalog(&mut self, session: &Session) {
        if !std::mem::replace(&mut self.has_read_catalog, true) {
            catalog_values::gather(session, &mut self.pool).await;
        }
    }

    /// Tries again those that have not worked, since a write may have made what they need.
    pub async fn search_again(&mut self, session: &mut Session, recorder: &Recorder, tool: &str) {
        let Some(definition) = session.catalog.tools.get(tool) else { return };
        let fresh = Attempts::new(definition, &session.connector.effective_schema(definition));
        let search = self.searches.iter_mut().find(|search| search.tool == tool && !search.is_over);
        if let Some((search, fresh)) = search.zip(fresh) {
            search.attempts = fresh;
            self.search(session, recorder, &|name| name == tool).await;
        }
    }

    async fn search(
        &mut self,
        session: &mut Session,
        recorder: &Recorder,
        is_wanted: &(dyn Fn(&str) -> bool + Sync),
    ) {
        let mut searches = std::mem::take(&mut self.searches);
        let total = |searches: &[Search]| {
            searches.iter().map(|search| search.attempts.count()).sum::<usize>()
        };
        let mut has_called = false;
        loop {
            let before = (total(&searches), self.found.len());
            for search in &mut searches {
                let limit =
                    if is_wanted(&search.tool) { MAX_ATTEMPTS } else { MAX_ATTEMPTS_AS_SOURCE };
                for _ in 0..ATTEMPTS_PER_ROUND {
                    search.is_over |= self.found(&search.tool).is_some();
                    if search.is_over || search.attempts.count() >= limit {
                        break;
                    }
                    has_called |= self.attempt(session, recorder, search).await;
                }
            }
            if before == (total(&searches), self.found.len()) {
                break;
            }
        }
        self.searches = searches;
        // The next call must not be blamed for what the last one did.
        if has_called && session.has_exited().await {
            session.restart(recorder).await.ok();
        }
        self.observations.extend(recorder.connection_log.take_observations());
    }

    /// Returns whether there was anything left to try.
    async fn attempt(
        &mut self,
        session: &mut Session,
        recorder: &Recorder,
        search: &mut Search,
    ) -> bool {
        let Some(attempt) = search.attempts.next(&self.pool) else { return false };
        recorder.progress(format!("arguments for {}", search.tool));
        let Some(outcome) = Self::call(session, &search.tool, &attempt.args).await else {
            search.attempts.note_refusal(attempt, "");
            return true;
        };
        match &outcome.answer {
            _ if has_worked(&outcome).is_some() => {
                self.note_read(session, &search.tool, attempt, &outcome)
            }
            Ok(answer) => {
                search.is_over = is_rate_limited(session, &outcome);
                search.attempts.note_refusal(attempt, &session.redactor.text(&answer.text()));
            }
            Err(failure) => {
                search.is_over = true;
                if matches!(failure.cause, Cause::TimedOut | Cause::Disconnected) {
                    // If it does not start, the calls that follow report that.
                    session.restart(recorder).await.ok();
                }
            }
        }
        true
    }
}

fn is_rate_limited(session: &Session, outcome: &Outcome) -> bool {
    let found = Failure::of(outcome).map(|failure| classify::failure(&failure, &session.job.rules));
    found.is_some_and(|found| found.rule.starts_with("rate-limit"))
}
