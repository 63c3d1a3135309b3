//! The first pass: finds a call that works for each capability.

use serde_json::{Map, Value, json};
use toolvouch_core::analysis::drafting::{self, Nature};
use toolvouch_core::analysis::feeding::{Attempt, Attempts, names, writing};
use toolvouch_core::analysis::probe;
use toolvouch_core::model::catalog::{self, Kind, Target};
use toolvouch_core::model::outcome::Outcome;
use toolvouch_core::model::{coverage, unflagged_error};
use toolvouch_core::schema::parameters::{self, Samples};
use toolvouch_core::{json, suite, words};

use super::drafter::{Draft, Drafter, as_fixture};
use crate::tasks::known_arguments;

/// A server may list each of its files.
const MAX_RESOURCES: usize = 25;
const MAX_FED_ATTEMPTS: usize = 8;
const NO_ARGUMENTS: &str = "No arguments could be generated that match its schema";

/// A call to try.
struct Candidate {
    call: Value,
    attempt: Attempt,
}

impl Drafter<'_> {
    pub async fn draft_all(&mut self) {
        self.feeder.read_catalog(&self.session).await;
        self.feeder
            .explore(&mut self.session, self.recorder, self.policy, self.known, &|_| true)
            .await;
        let catalog = self.session.catalog.clone();
        let mut targets: Vec<_> = catalog.targets().collect();
        targets.sort_by_key(|(target, definition)| match target.kind {
            Kind::Tool => {
                let found = self.feeder.found.iter().position(|found| found.tool == target.name);
                (
                    self.feeder.turn(&self.session, self.policy, definition),
                    found.unwrap_or(usize::MAX),
                )
            }
            Kind::Prompt | Kind::Resource => (Default::default(), usize::MAX),
        });
        let mut resources = 0;
        for (target, definition) in targets {
            self.recorder.progress(target.name.clone());
            resources += usize::from(target.kind == Kind::Resource);
            if target.kind == Kind::Tool && !self.feeder.writes.is_empty() {
                self.feeder.search_again(&mut self.session, self.recorder, &target.name).await;
            }
            let (candidates, refusal) = match target.kind {
                Kind::Tool => self.tool_calls(definition),
                Kind::Prompt => (self.prompt_calls(definition), None),
                Kind::Resource => {
                    let is_late = resources > MAX_RESOURCES;
                    (
                        self.resource_calls(&target.name),
                        is_late
                            .then(|| format!("It comes after the first {MAX_RESOURCES} resources")),
                    )
                }
            };
            // An id from this run must not be offered for another.
            let first =
                candidates.first().filter(|first| !self.follows_a_write(&first.attempt.fed));
            let first = first.map(|candidate| candidate.call.clone());
            let drafted = match refusal {
                Some(reason) => Err(reason),
                None => self.draft(&target, definition, candidates).await,
            };
            if let Err(reason) = drafted {
                self.leave_out(target, reason, first);
            }
        }
    }

    async fn draft(
        &mut self,
        target: &Target,
        definition: &Value,
        candidates: Vec<Candidate>,
    ) -> Result<(), String> {
        let (Candidate { mut call, attempt }, mut outcome) = self.try_each(candidates).await?;
        let may_write = self.may_write(target);
        // Only a second call shows that the id is new each time.
        if may_write && self.feeder.pool.created().any(|known| known.tool == target.name) {
            let again = self.call(&call).await?;
            self.judge(&call, &again).map_err(|why| format!("It cannot be called twice. {why}"))?;
            outcome = again;
        }
        let follows_a_write = self.follows_a_write(&attempt.fed);
        let nature = match target.kind {
            _ if may_write || follows_a_write => Nature::Computed,
            Kind::Prompt => Nature::Computed,
            Kind::Resource => Nature::Stored,
            Kind::Tool => {
                let reads_data = attempt.args.is_empty()
                    || !attempt.fed.is_empty()
                    || names::lists(&target.name) && !names::has_word("execute run", &target.name)
                    || definition["annotations"]["openWorldHint"] == true;
                if reads_data && call.get("mocks").is_none() {
                    Nature::Stored
                } else {
                    Nature::Computed
                }
            }
        };
        if follows_a_write
            && !may_write
            && outcome.answer.as_ref().is_ok_and(drafting::is_in_progress)
        {
            call["until"] = json!({ "for": "30s" });
            outcome = self.call(&call).await?;
            if outcome.answer.as_ref().is_ok_and(drafting::is_in_progress) {
                return Err("What it shows was still in progress after some seconds".to_owned());
            }
        }
        let draft = Draft {
            target: target.clone(),
            fixture: as_fixture(&call),
            call,
            outcome,
            nature: Some(nature),
            fed: attempt.fed,
        };
        self.add(draft)?;
        self.add_followers(definition).await;
        Ok(())
    }

    /// The calls worth trying, best first, and the reason if none may be made.
    fn tool_calls(&self, tool: &Value) -> (Vec<Candidate>, Option<String>) {
        let name = catalog::name(tool);
        let schema = self.session.connector.effective_schema(tool);
        let start = known_arguments::starting_point(&self.session, self.policy, tool, self.known);
        let refusal = start.as_ref().err().cloned();
        let (written, mocks) = start.map(|start| (start.args, start.mocks)).unwrap_or_default();
        let Some(Samples { minimal, full }) = Samples::of(&schema, written.as_ref(), 0) else {
            return (Vec::new(), refusal.or(Some(NO_ARGUMENTS.to_owned())));
        };
        let plain = |args: Map<String, Value>| Attempt { args, fed: Vec::new() };
        let found = self.feeder.found(name).map(|found| found.attempt.clone());
        let mut attempts: Vec<_> = written.clone().map(plain).into_iter().collect();
        if written.is_none() && !names::lists(name) {
            let usual = found.clone().unwrap_or_else(|| plain(minimal.clone()));
            let args = drafting::telling_arguments(&schema, &usual.args);
            let fed = usual
                .fed
                .into_iter()
                .filter(|(field, _)| args.get(field) == usual.args.get(field))
                .collect();
            attempts.push(Attempt { args, fed });
        }
        attempts.extend(found);
        let others = Samples::of(&schema, written.as_ref(), 1).map(|samples| samples.full);
        attempts.extend([minimal, full].into_iter().chain(others).map(plain));

        // One that is left out is commented out, and must be harmless when it is taken up.
        if mocks.is_none() && self.session.connector.write_risk(tool).is_some() {
            let harmless = |attempt: &Attempt| {
                writing::make_harmless(
                    tool,
                    &schema,
                    &attempt.args,
                    written.as_ref(),
                    &self.feeder.pool,
                )
            };
            match attempts.iter().map(harmless).collect() {
                Ok(made) => attempts = made,
                Err(reason) => return (Vec::new(), refusal.or(Some(reason))),
            }
        }
        let mut candidates = candidates(Kind::Tool, name, attempts);
        for (candidate, mocks) in candidates.iter_mut().zip(std::iter::repeat(mocks)) {
            mocks.into_iter().for_each(|mocks| candidate.call["mocks"] = mocks);
        }
        let needs_a_credential =
            candidates.is_empty().then(|| "It needs a credential as an argument".to_owned());
        (candidates, refusal.or(needs_a_credential))
    }

    fn prompt_calls(&self, prompt: &Value) -> Vec<Candidate> {
        let schema = catalog::schema_of_prompt(&prompt["arguments"]);
        candidates(Kind::Prompt, catalog::name(prompt), self.fed_attempts(prompt, &schema))
    }

    fn resource_calls(&self, template: &str) -> Vec<Candidate> {
        let variables = coverage::template_variables(template)
            .map(|name| json!({ "name": name, "required": true }));
        let schema = catalog::schema_of_prompt(&variables.collect());
        let noun = names::words(template.split('{').next().unwrap_or_default()).pop();
        let uris =
            self.fed_attempts(&json!({ "name": noun }), &schema).into_iter().map(|attempt| {
                let uri = coverage::fill_template(template, |expression| {
                    match attempt.args.get(expression.trim_matches(['+', '*', '#'])) {
                        Some(value) if expression.starts_with('+') || expression.ends_with('*') => {
                            json::to_text(value)
                        }
                        Some(value) => words::percent_encode(&json::to_text(value)),
                        None if expression.starts_with(['?', '&']) => String::new(),
                        None => parameters::likely_text(expression).to_owned(),
                    }
                });
                Candidate { call: json!({ "resource": uri }), attempt: Attempt::default() }
            });
        uris.collect()
    }

    /// The most likely values, and then made-up ones.
    fn fed_attempts(&self, definition: &Value, schema: &Value) -> Vec<Attempt> {
        let mut all = Vec::new();
        if let Some(mut attempts) = Attempts::new(definition, schema) {
            while let Some(attempt) =
                attempts.next(&self.feeder.pool).filter(|_| all.len() < MAX_FED_ATTEMPTS)
            {
                all.push(attempt.clone());
                attempts.note_refusal(attempt, "");
            }
        }
        let made_up = Samples::of(schema, None, 0)
            .into_iter()
            .flat_map(|samples| [samples.minimal, samples.full]);
        all.extend(made_up.map(|args| Attempt { args, fed: Vec::new() }));
        all
    }

    /// The first call that passes, or why the first did not.
    async fn try_each(
        &mut self,
        candidates: Vec<Candidate>,
    ) -> Result<(Candidate, Outcome), String> {
        let mut reason = None;
        let mut tried = Vec::new();
        for mut candidate in candidates {
            let call = &mut candidate.call;
            if tried.contains(call) {
                continue;
            }
            tried.push(call.clone());
            let mut outcome = self.call(call).await?;
            // With its `fetch` mocked and nothing known of the service, what can be shown is that
            // it reports a fault.
            if outcome.blocked_request.is_some() && call.get("mocks").is_some() {
                call["mocks"] = json!([probe::failing_with(500)]);
                call["expect_error"] = true.into();
                call["label"] =
                    format!("{} reports a failing service", json::to_text(&call["tool"])).into();
                outcome = self.call(call).await?;
            }
            let is_error = call.get("tool").is_some()
                && outcome.answer.as_ref().is_ok_and(unflagged_error::reads_like_an_error);
            match self.judge(call, &outcome) {
                Ok(check) if is_error => {
                    reason.get_or_insert(
                        self.recorder
                            .redactor
                            .quoted("Its answer looks like an error", Some(&check.excerpt)),
                    );
                }
                Ok(_) => return Ok((candidate, outcome)),
                Err(why) if outcome.answer.is_err() => return Err(why),
                Err(why) => reason = reason.or(Some(why)),
            }
        }
        Err(reason.unwrap_or_else(|| NO_ARGUMENTS.to_owned()))
    }
}

fn candidates(kind: Kind, name: &str, attempts: Vec<Attempt>) -> Vec<Candidate> {
    let all = attempts.into_iter().map(|attempt| {
        let mut call = json!({ kind.name(): name });
        if !attempt.args.is_empty() {
            call["args"] = attempt.args.clone().into();
        }
        Candidate { call, attempt }
    });
    all.filter(|candidate| suite::read_call(&candidate.call).is_some()).collect()
}
