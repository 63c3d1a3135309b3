//! `crossed-answers`: two new sessions count their requests alike, so two calls at once have the
//! same id. Each must get its own answer.

use std::time::Duration;

use serde_json::Value;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::outcome::{Cause, Outcome};
use toolvouch_core::suite::CallRequest;

use super::prober::Prober;
use crate::session::Purpose;
use crate::session::Session;
use crate::tasks::feeding::Feeder;

const ROUNDS: usize = 6;
const MAX_COMPARED: usize = 6;
const MIN_WAIT: Duration = Duration::from_secs(3);
const WAIT_FACTOR: u32 = 20;
/// One lost answer may be bad luck.
const LOSSES_NEEDED: usize = 2;

/// A read-only call that always gives the same answer.
struct Steady {
    request: CallRequest,
    body: Value,
}

enum Seen {
    Nothing,
    /// The position of the call that got the other's answer.
    Crossed(usize),
    Lost(usize),
}

impl Prober<'_> {
    pub(super) async fn try_crossed_answers(&mut self) {
        if self.read_only_calls.is_empty() {
            return;
        }
        let Some(calls) = self.two_steady_calls().await else {
            return self.notes.push("Two clients at once were not tried: that needs two read-only calls with different, steady answers".to_owned());
        };
        let mut losses = 0;
        let mut fault = None;
        while fault.is_none() {
            let Some(sessions) = self.open_two().await else { return };
            let seen = race(&sessions, &calls, losses).await;
            for session in sessions {
                session.close().await;
            }
            fault = match seen {
                Seen::Nothing => break,
                Seen::Crossed(at) => Some((
                    at,
                    "gets the answer of another session's call, when both use the same request id at once",
                )),
                Seen::Lost(at) => {
                    losses += 1;
                    (losses == LOSSES_NEEDED).then_some((
                        at,
                        "gets no answer while another session is open and uses the same request id",
                    ))
                }
            };
        }
        // A misdirected answer also breaks JSON-RPC, which is the same fault.
        let observations = self.recorder.connection_log.take_observations();
        self.feeder.observations.extend(observations.into_iter().filter(|_| fault.is_none()));
        let tool = &calls[fault.map_or(0, |(at, _)| at)].request.target.name;
        let seen = fault.map(|(_, message)| Violation::new(Rule::CROSSED_ANSWERS, message));
        self.write_down_trial(
            tool,
            "two clients: the same request id",
            "Each gets its own answer",
            seen,
        );
    }

    /// The slowest first, since two calls must overlap.
    async fn two_steady_calls(&mut self) -> Option<[Steady; 2]> {
        let mut candidates = std::mem::take(&mut self.read_only_calls);
        candidates.sort_by_key(|call| (call.is_refusal, std::cmp::Reverse(call.duration)));
        let mut steady = Vec::<Steady>::new();
        let mut compared = 0;
        for call in candidates {
            if steady.len() == 2 || compared == MAX_COMPARED {
                break;
            }
            if steady.iter().any(|other| other.body == call.body) {
                continue;
            }
            compared += 1;
            let again = Feeder::call(&self.session, &call.tool, &call.args).await?;
            if body_of(&again).as_ref() == Some(&call.body) {
                let wait = MIN_WAIT.max(call.duration.max(again.duration) * WAIT_FACTOR);
                let request =
                    CallRequest { timeout: Some(wait), ..CallRequest::tool(call.tool, call.args) };
                steady.push(Steady { request, body: call.body });
            }
        }
        steady.try_into().ok()
    }

    /// None if the server takes no further client, which `lint` reports.
    pub(super) async fn open_two(&mut self) -> Option<[Session; 2]> {
        let open = || Session::reconnect(self.recorder, self.session.context.clone());
        let first = open().await;
        let second = open().await;
        if let Some(failure) = first.as_ref().err().or(second.as_ref().err()) {
            let note = self.recorder.redactor.quoted(
                "Two clients at once were not tried, since a further session did not open",
                Some(&failure.message),
            );
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        Some([first.ok()?, second.ok()?])
    }
}

async fn race(sessions: &[Session; 2], calls: &[Steady; 2], start: usize) -> Seen {
    for round in start..start + ROUNDS {
        let order = [round % 2, (round + 1) % 2];
        let call = |side: usize| sessions[side].call(&calls[order[side]].request, Purpose::Cleanup);
        let outcomes: [Outcome; 2] = tokio::join!(call(0), call(1)).into();
        let is_crossed =
            |side: &usize| body_of(&outcomes[*side]).as_ref() == Some(&calls[order[1 - side]].body);
        let is_lost = |side: &usize| {
            outcomes[*side].answer.as_ref().is_err_and(|failure| failure.cause == Cause::TimedOut)
        };
        if let Some(side) = (0..2).find(is_crossed) {
            return Seen::Crossed(order[side]);
        }
        if let Some(side) = (0..2).find(is_lost) {
            return Seen::Lost(order[side]);
        }
    }
    Seen::Nothing
}

fn body_of(outcome: &Outcome) -> Option<Value> {
    Some(outcome.answer.as_ref().ok()?.body().into_owned())
}
