//! One execution of one tool, in a process of its own.

use std::time::Duration;

use serde_json::Value;
use toolvouch_core::json;
use toolvouch_core::limits::size;
use toolvouch_core::model::execution::{ConsoleEntry, GuestError};
use toolvouch_core::suite::{Mock, MockUse};
use toolvouch_net::{Exchange, Network};

use crate::run::{Attempt, Event, Session, Work, stopped};
use crate::{Failure, Fault, Isolation, Package, Stage};

/// It has no `Debug`, since `env` holds secrets.
pub struct Call<'a> {
    pub tool: &'a str,
    pub params: &'a Value,
    pub env: &'a [(String, String)],
    /// At most the limit on an execution, which is also the default.
    pub timeout: Option<Duration>,
    pub network: &'a Network,
    /// They answer `fetch`. With any list here, even an empty one, the network is closed.
    pub mocks: Option<&'a [Mock]>,
    /// Whether the tool wants configuration, so that its factory is worth trying in another way.
    pub is_config: &'a (dyn Fn(Refusal<'_>) -> bool + Sync),
}

/// The result of one attempt to create and call the tool.
#[derive(Clone, Copy, Debug)]
pub struct Refusal<'a> {
    /// Any returned value is offered, since only the caller knows what a returned refusal looks
    /// like.
    pub result: Result<&'a Value, &'a Failure>,
    /// Those of this way alone.
    pub requests: &'a [Exchange],
}

#[derive(Clone, Debug)]
pub struct Execution {
    pub result: Result<Value, Failure>,
    pub console: Vec<ConsoleEntry>,
    /// Those of the way that gave `result`, in order, with what the guard refused.
    pub requests: Vec<Exchange>,
    pub mock_use: MockUse,
    /// From the start of the process, so the import is in it.
    pub time: Duration,
    pub isolation: Isolation,
}

/// Which of several failed ways is worth reporting. Later is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Callbacks {
    /// The factory tripped over arguments of the wrong shape.
    Accident,
    Thrown,
    Config,
    /// The key got as far as a server.
    ConfigAfterRequest,
}

impl Package {
    pub async fn execute(&self, call: Call<'_>) -> Result<Execution, Fault> {
        let limits = &self.shared.settings.limits;
        if call.params.to_string().len() > limits.params_bytes {
            return Err(Fault::Request(format!(
                "The arguments are over the limit of {}",
                size(limits.params_bytes)
            )));
        }
        let time =
            call.timeout.map_or(limits.execution_time, |time| time.min(limits.execution_time));
        let work = Work::Call { tool: call.tool, params: call.params, mocks: call.mocks };
        let network = if call.mocks.is_some() { &Network::Closed } else { call.network };
        let mut session = Session::start(self, work, call.env, network, time).await?;
        let mut best = None;
        let (result, requests) = loop {
            let attempt = match session.next().await? {
                Event::Attempt(attempt) => Some(attempt),
                Event::Failed(failure) => break (Err(failure), session.take_requests()),
                Event::Exhausted => None,
                Event::Described(_) => continue,
            };
            if let Some(attempt) = attempt {
                let has_next = attempt.has_next;
                let is_accident = attempt.is_accident;
                let result = read(attempt, session.stage(), limits.result_bytes);
                let requests = session.take_requests();
                let is_unmade = result.as_ref().is_err_and(|failure| {
                    matches!(failure.stage, Stage::Creation | Stage::NotFound | Stage::NotATool)
                });
                let is_only_way = best.is_none() && !has_next;
                let telling = match !is_only_way
                    && (call.is_config)(Refusal { result: result.as_ref(), requests: &requests })
                {
                    true if requests.is_empty() => Callbacks::Config,
                    true => Callbacks::ConfigAfterRequest,
                    false if !is_unmade => break (result, requests),
                    false if is_accident => Callbacks::Accident,
                    false => Callbacks::Thrown,
                };
                if best.as_ref().is_none_or(|(earlier, _)| telling > *earlier) {
                    best = Some((telling, (result, requests)));
                }
                if has_next {
                    session.go_on();
                    continue;
                }
            }
            if let Some((_, outcome)) = best.take() {
                break outcome;
            }
        };
        let record = session.finish();
        Ok(Execution {
            result,
            requests,
            mock_use: record.mock_use,
            console: record.console,
            time: record.time,
            isolation: record.isolation,
        })
    }
}

fn read(attempt: Attempt, stage: Stage, limit: usize) -> Result<Value, Failure> {
    let unusable = |message| Failure { stage, error: stopped(GuestError::STRUCTURE, message) };
    match (attempt.error, attempt.json) {
        (Some(error), _) => Err(Failure { stage, error }),
        (None, Some(text)) if text.len() <= limit => json::parse(text.as_bytes())
            .map_err(|error| unusable(format!("The result cannot be read: {error}"))),
        _ => Err(unusable(format!("The result is over the limit of {}", size(limit)))),
    }
}
