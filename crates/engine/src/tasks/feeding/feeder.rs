//! What a run has learnt of one connector: its values, the calls that work, and what was written.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};
use toolvouch_core::analysis::feeding::{
    self, Attempt, Attempts, Known, Pool, Source, names, writing,
};
use toolvouch_core::json;
use toolvouch_core::model::catalog;
use toolvouch_core::model::exploration::Writes;
use toolvouch_core::model::finding::Violation;
use toolvouch_core::model::outcome::{Answer, Outcome};
use toolvouch_core::model::unflagged_error::reads_like_an_error;
use toolvouch_core::schema::parameters;
use toolvouch_core::suite;

use crate::session::Session;
use crate::session::policy::{CallPolicy, Network};

#[derive(Default)]
pub struct Feeder {
    pub pool: Pool,
    /// In the order in which they worked, so each comes after the calls that fed it.
    pub found: Vec<Found>,
    /// The paths that the user gave the server.
    pub known_paths: Vec<String>,
    pub writes: Vec<Writes>,
    /// What the connection showed during the search.
    pub observations: Vec<Violation>,
    pub(super) searches: Vec<Search>,
    pub(super) has_read_catalog: bool,
    /// The id in the newest answer of each tool that creates.
    last_ids: HashMap<String, Value>,
    /// Those of them that gave one id twice in a row. They may return what was there before.
    finders: HashSet<String>,
}

/// A call of a read-only tool that worked.
pub struct Found {
    pub tool: String,
    pub attempt: Attempt,
}

pub(super) struct Search {
    pub tool: String,
    pub attempts: Attempts,
    /// It hangs, ends the server, or has worked.
    pub is_over: bool,
}

/// Its calls are real, and change nothing.
pub fn is_reader(session: &Session, policy: &CallPolicy, tool: &Value) -> bool {
    policy.permit_exploring(session, tool) == Ok(Network::Live)
        && session.connector.write_risk(tool).is_none()
}

/// Its calls are real, and may change something.
pub fn is_writer(session: &Session, policy: &CallPolicy, tool: &Value) -> bool {
    policy.permit_exploring(session, tool) == Ok(Network::Live)
        && session.connector.write_risk(tool).is_some()
}

pub fn has_worked(outcome: &Outcome) -> Option<&Answer> {
    outcome
        .answer
        .as_ref()
        .ok()
        .filter(|answer| !answer.is_refusal() && !reads_like_an_error(answer))
}

/// When a tool is called: those that create come before those that need an id, and those that
/// delete come last.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    #[default]
    Reads,
    Creates,
    CreatesInside,
    Changes,
    /// It has not worked so far, and a write may make what it needs.
    ReadsWhatIsNew,
    Destroys,
}

impl Feeder {
    pub fn turn(&self, session: &Session, policy: &CallPolicy, tool: &Value) -> Turn {
        let name = catalog::name(tool);
        let needs_an_id = || {
            parameters::fields(&tool["inputSchema"])
                .iter()
                .any(|field| field.is_required && names::is_id(&field.name))
        };
        match is_writer(session, policy, tool) {
            true if names::creates(name) && needs_an_id() => Turn::CreatesInside,
            true if names::creates(name) => Turn::Creates,
            true if names::destroys(name) => Turn::Destroys,
            true => Turn::Changes,
            false if is_reader(session, policy, tool) && self.found(name).is_none() => {
                Turn::ReadsWhatIsNew
            }
            false => Turn::Reads,
        }
    }

    pub fn found(&self, tool: &str) -> Option<&Found> {
        self.found.iter().find(|found| found.tool == tool)
    }

    /// None if the arguments have a credential.
    pub async fn call(session: &Session, tool: &str, args: &Map<String, Value>) -> Option<Outcome> {
        let fixture =
            suite::read_call(&json!({ "tool": tool, "args": args, "expect_error": "optional" }))?;
        Some(session.call_fixture(&fixture).await)
    }

    pub(super) fn note_read(
        &mut self,
        session: &Session,
        tool: &str,
        attempt: Attempt,
        outcome: &Outcome,
    ) {
        let Some(answer) = has_worked(outcome) else { return };
        self.harvest(tool, &attempt.args, &session.redactor.json(&answer.body()));
        // A value that `capture` cannot reach is better taken from where it was found.
        let accepted = attempt.fed.iter().filter(|(_, known)| known.path.is_none());
        let accepted = accepted.map(|(name, known)| {
            Known::new(name, known.value.clone(), Source::Accepted).of_tool(tool)
        });
        self.pool.add(accepted.collect::<Vec<_>>());
        if self.found(tool).is_none() {
            self.found.push(Found { tool: tool.to_owned(), attempt });
        }
    }

    fn harvest(&mut self, tool: &str, args: &Map<String, Value>, body: &Value) {
        // A made-up value is no more real for being repeated.
        let is_echo = |known: &Known| {
            known.value.is_string() && args.values().any(|given| *given == known.value)
        };
        self.pool.add(feeding::from_answer(tool, body).into_iter().filter(|known| !is_echo(known)));
        self.pool
            .note_seen(&names::nouns(tool).pop().unwrap_or_default(), writing::ids_in(tool, body));
    }

    /// To be told of every real call of a tool that may write.
    pub fn note_write(
        &mut self,
        session: &Session,
        tool: &str,
        args: &Map<String, Value>,
        outcome: &Outcome,
    ) {
        let Some(answer) = has_worked(outcome) else { return };
        let body = session.redactor.json(&answer.body());
        if names::destroys(tool) {
            let noun = names::nouns(tool).pop();
            self.pool.forget_created(|known| {
                known.context.last() == noun.as_ref()
                    && args
                        .values()
                        .any(|given| json::to_text(given) == json::to_text(&known.value))
            });
        }
        if let Some(id) = writing::own_id(tool, &body).filter(|_| names::creates(tool)) {
            let previous = self.last_ids.insert(tool.to_owned(), id.value.clone());
            if previous.as_ref() == Some(&id.value)
                && self.pool.created().any(|known| known.value == id.value)
            {
                self.finders.insert(tool.to_owned());
                self.pool.forget_created(|known| known.tool == tool);
            }
            if !self.finders.contains(tool) {
                self.pool.add(writing::created_in(tool, args, &body, &self.pool));
            }
        }
        self.harvest(tool, args, &body);
        match self.writes.iter_mut().find(|writes| writes.tool == tool) {
            Some(writes) => writes.calls += 1,
            None => self.writes.push(Writes { tool: tool.to_owned(), calls: 1, left: Vec::new() }),
        }
    }

    pub fn report_writes(&self) -> Vec<Writes> {
        let with_left = |writes: &Writes| {
            let own = self.pool.created().filter(|known| known.tool == writes.tool);
            Writes {
                left: own.map(|known| json::to_text(&known.value)).collect(),
                ..writes.clone()
            }
        };
        self.writes.iter().map(with_left).collect()
    }
}
