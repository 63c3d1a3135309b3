//! Takes one tool through its scenarios.

use serde_json::{Map, Value};
use toolvouch_core::analysis::probe::{Case, Plan, ProbeResult, Scenario};
use toolvouch_core::credentials::is_secret_setting;
use toolvouch_core::model::catalog;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::outcome::{Answer, Outcome};
use toolvouch_core::model::step::Step;
use toolvouch_core::schema::parameters::Samples;
use toolvouch_core::suite::{self, Fixture};
use toolvouch_core::{json, words};

use super::prober::{MAX_UNANSWERED, Prober};
use crate::connector::code::source_hints;
use crate::javascript::sealed::placeholder_secret;
use crate::session::policy::CallPolicy;
use crate::tasks::feeding::is_writer;
use crate::tasks::known_arguments;

impl Prober<'_> {
    /// The error is why the tool is left out.
    pub async fn probe_tool(
        &mut self,
        tool: &Value,
        known: &[Fixture],
        policy: &CallPolicy,
        seed: u64,
    ) -> Result<(), String> {
        let name = catalog::name(tool);
        let start = known_arguments::starting_point(&self.session, policy, tool, known)?;
        if self.is_down {
            return Err("The server is down".to_owned());
        }
        let schema = self.session.connector.effective_schema(tool);
        let is_mocked = start.mocks.is_some();
        self.tool.may_write = is_writer(&self.session, policy, tool);
        if !self.feeder.writes.is_empty() {
            self.feeder.search_again(&mut self.session, self.recorder, name).await;
        }
        let found = self.feeder.found(name).map(|found| found.attempt.args.clone());
        let made_up = Samples::of(&schema, None, 0).map(|samples| samples.minimal);
        // A fixture that is refused on its own may need an earlier write.
        let keeps_fixture =
            start.args.is_some() && (start.is_known_good || found.is_none() || found == start.args);
        let fed = found.filter(|found| !keeps_fixture && made_up.as_ref() != Some(found));
        let is_fed = fed.is_some();
        let mut plan = Plan::new(name, &schema, fed.or(start.args), start.mocks, seed)
            .ok_or("No arguments could be generated that match its schema")?;
        if is_fed {
            plan = plan.fed();
        }
        if self.tool.may_write {
            plan = plan.for_writing(tool, &self.feeder.pool)?;
        }
        let mut happy_paths = plan.happy_paths();
        happy_paths.iter_mut().for_each(|case| case.is_known_good &= start.is_known_good);
        let first = happy_paths
            .first()
            .and_then(|case| suite::read_call(&case.call))
            .ok_or("It needs a credential as an argument")?;
        if is_mocked {
            self.mock_missing_secrets(&first).await;
        }
        let base = self.play_happy_paths(name, happy_paths).await;
        if !self.tool.has_worked {
            self.recorder.explored.unproven.push(name.to_owned());
        }
        let Some(base) = base else {
            self.notes.push(format!("`{name}` was probed only with its happy path"));
            return Ok(());
        };

        if self.tool.has_worked && self.tool.may_write {
            self.working_writes.push((name.to_owned(), base.clone()));
        }
        self.try_paging(name, &schema).await;
        let (mut cases, is_whole) = plan.variations(&base);
        if self.tool.has_worked && !is_mocked {
            cases.extend(plan.unknown_ids(&base));
        }
        if !is_whole {
            self.notes.push(format!(
                "`{name}` has a schema so large or so complex that only a part of it was varied"
            ));
        }
        let given = self.session.connector.secrets().into_iter().map(|(name, _)| name);
        let secrets = given.chain(self.mock_keys.iter().cloned());
        cases.extend(secrets.map(|secret| plan.without_secret(&base, &secret)));
        for case in cases {
            self.play(case).await;
        }
        if self.session.connector.supports_mocks() {
            self.play_upstream_faults(name, plan.upstream_faults(&base)).await;
        }
        if self.tool.unanswered >= MAX_UNANSWERED {
            self.notes.push(format!("`{name}` left {MAX_UNANSWERED} cases unanswered, so the remaining cases were skipped"));
        }
        Ok(())
    }

    /// Gives a placeholder to each credential that the tool reads, declares or asks for, and was
    /// not given.
    async fn mock_missing_secrets(&mut self, call: &Fixture) {
        let known = self.mock_keys.len();
        self.add_mock_keys(self.session.connector.expected_settings());
        let refusal = self.execute(call).await.answer.ok().filter(Answer::is_refusal);
        let error_text = refusal.map(|answer| answer.text()).unwrap_or_default();
        let words = error_text.split(|character| !source_hints::is_in_a_name(character));
        let variables =
            words.filter(|word| word.contains('_') && !word.contains(char::is_lowercase));
        self.add_mock_keys(variables.map(str::to_owned).collect());

        let given = self.session.connector.secrets().into_iter().map(|(_, value)| value);
        for value in given.chain(self.mock_keys.iter().map(|name| placeholder_secret(name))) {
            self.recorder.redactor.add_secret(&value);
        }
        if self.mock_keys.len() > known {
            let names = words::names(self.mock_keys[known..].iter().map(String::as_str));
            self.notes.push(format!("A placeholder was used for {names}"));
        }
    }

    fn add_mock_keys(&mut self, names: Vec<String>) {
        let given = self.session.connector.secrets();
        for name in names {
            let is_given = given.iter().any(|(given, _)| *given == name);
            if is_secret_setting(&name) && !is_given && !self.mock_keys.contains(&name) {
                self.mock_keys.push(name);
            }
        }
    }

    /// Gives the arguments that got furthest. With none, every other case would only repeat the
    /// fault.
    async fn play_happy_paths(
        &mut self,
        name: &str,
        cases: Vec<Case>,
    ) -> Option<Map<String, Value>> {
        let mut played = Vec::new();
        for case in cases {
            played.extend(
                self.play(case.clone()).await.map(|(result, outcome)| (case, result, outcome)),
            );
        }
        let progress = |result: &ProbeResult| match result {
            ProbeResult::Answers => Some(2),
            ProbeResult::Unproven(_) => Some(1),
            ProbeResult::Refuses => Some(0),
            ProbeResult::Blocked { .. } | ProbeResult::Fault { .. } => None,
        };
        let (case, result, outcome) =
            played.into_iter().max_by_key(|(_, result, _)| progress(result))?;
        progress(&result)?;
        self.tool.has_worked = matches!(result, ProbeResult::Answers);
        let body = |outcome: &Outcome| {
            outcome.answer.as_ref().ok().map(|answer| answer.body().into_owned())
        };
        let note = match result {
            ProbeResult::Answers => {
                let (_, again) = self
                    .play(Case {
                        change: format!("{}, a second time", case.change),
                        ..case.clone()
                    })
                    .await?;
                let is_same = body(&outcome)
                    .zip(body(&again))
                    .is_some_and(|(one, other)| json::equal(&one, &other));
                (!is_same && !self.tool.may_write).then(|| "answered the same call differently the second time".to_owned())
            }
            ProbeResult::Unproven(why) => {
                Some(format!("{why}, so it never returned a result. Add a fixture that succeeds"))
            }
            _ => Some("rejected the generated arguments, so it never returned a result. Add a fixture with valid arguments".to_owned()),
        };
        self.notes.extend(note.map(|note| format!("`{name}` {note}")));
        Some(case.args())
    }

    async fn play_upstream_faults(&mut self, name: &str, mut cases: Vec<Case>) {
        cases.retain(|case| {
            case.scenario != Scenario::NonJsonBody
                || self.session.connector.source_code().is_none_or(source_hints::may_parse_json)
        });
        for case in cases {
            match self.play(case).await {
                Some((ProbeResult::Unproven(why), _)) => {
                    return self.notes.push(format!(
                        "`{name}` {why}, so it was not tested with upstream failures"
                    ));
                }
                None => return,
                Some(_) => {}
            }
        }
        if self
            .session
            .connector
            .source_code()
            .is_some_and(|code| !source_hints::may_set_a_timeout(code))
        {
            let message = format!(
                "`{name}` sets no time limit on `fetch`, so a service that hangs makes it hang"
            );
            let seen = Violation::new(Rule::NO_REQUEST_TIMEOUT, message).at(&self.tool.pointer);
            self.findings.push(self.recorder.finding(Step::Probe, seen));
        }
    }
}
