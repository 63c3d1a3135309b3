//! One call of a tool, prompt or resource, followed through requests for input and tasks to its
//! end.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep, timeout};
use toolvouch_core::model::catalog::{Kind, Target};
use toolvouch_core::model::finding::Violation;
use toolvouch_core::model::outcome::Answer;
use toolvouch_net::HeaderMap;

use crate::inbox::{self, Inbox, Response};
use crate::request_handler::RequestHandler;
use crate::{Capability, Client, Error, header_mirror, lock, result_shape};

/// A server that keeps asking, whatever it is told, would otherwise cost the whole timeout.
const MAX_ROUNDS_OF_INPUT: usize = 32;
const PAUSE_BEFORE_EMPTY_ROUND: Duration = Duration::from_millis(100);
const HEADER_MISMATCH: i64 = -32020;
const MISSING_CAPABILITY: i64 = -32021;
const UNSUPPORTED_VERSION: i64 = -32022;

pub struct Call<'a> {
    pub target: &'a Target,
    pub arguments: &'a Map<String, Value>,
    /// The tool as it was listed, which says whether it runs as a task and what goes into headers.
    pub definition: Option<&'a Value>,
    pub handler: Option<Arc<dyn RequestHandler>>,
    pub timeout: Duration,
}

pub struct Called {
    pub answer: Result<Answer, Error>,
    pub duration: Duration,
    /// Where the result breaks the revision.
    pub observations: Vec<Violation>,
}

impl Client {
    pub async fn call(&self, call: Call<'_>) -> Called {
        let (_alone, _shared, _answering) = match &call.handler {
            Some(handler) => (
                Some(self.turn.write().await),
                None,
                Some(Answering::start(&self.link.inbox, handler)),
            ),
            None => (None, Some(self.turn.read().await), None),
        };
        let call = Call { handler: call.handler.or_else(|| self.link.inbox.holder()), ..call };
        let method = match call.target.kind {
            Kind::Tool => "tools/call",
            Kind::Prompt => "prompts/get",
            Kind::Resource => "resources/read",
        };
        let declined_before = self.link.inbox.declined_count();
        let started = Instant::now();
        let time_waited = || call.handler.as_ref().map_or(Duration::ZERO, |it| it.time_waited());
        let waited_before = time_waited();
        let servers_time = || started.elapsed().saturating_sub(time_waited() - waited_before);
        let mut following = pin!(self.follow(method, &call));
        let response = loop {
            match timeout(call.timeout.saturating_sub(servers_time()), &mut following).await {
                Ok(response) => break response,
                Err(_) if servers_time() < call.timeout => {}
                Err(_) => break Err(self.link.transport.timed_out(call.timeout)),
            }
        };
        let duration = servers_time();

        let mut observations = Vec::new();
        let answer = response.and_then(|response| match response {
            Ok(raw) => {
                observations = result_shape::validate(method, &raw, self.revision());
                Ok(Answer::Result { kind: call.target.kind, raw })
            }
            // These are about the client, so they must not pass for a tool's refusal.
            Err(error) if self.revision().is_stateless() => match error["code"].as_i64() {
                Some(MISSING_CAPABILITY) => {
                    let required = &error["data"]["requiredCapabilities"];
                    let known = Capability::ALL
                        .iter()
                        .find(|capability| required.get(capability.name()).is_some());
                    Err(known.copied().map_or_else(
                        || Error::Lacking(required.to_string()),
                        Error::MissingCapability,
                    ))
                }
                Some(HEADER_MISMATCH | UNSUPPORTED_VERSION) => {
                    Err(Error::Rejected { method, error })
                }
                _ => Ok(Answer::Error(error)),
            },
            Err(error) => Ok(Answer::Error(error)),
        });
        let answer =
            answer.and_then(|answer| match self.missing_capability(&answer, declined_before) {
                Some(capability) => Err(Error::MissingCapability(capability)),
                None => Ok(answer),
            });
        Called { answer, duration, observations }
    }

    /// A tool that succeeds without the capability did not need it.
    fn missing_capability(&self, answer: &Answer, declined_before: u64) -> Option<Capability> {
        if !answer.is_refusal() {
            return None;
        }
        (self.link.inbox.declined_since(declined_before)).or_else(|| {
            let named = Capability::missing_in(&answer.text());
            let named = named.or_else(|| Capability::awaited_in(&self.connection_log().stderr()?));
            named.filter(|capability| !self.link.extra_capabilities.contains(capability))
        })
    }

    async fn follow(&self, method: &str, call: &Call<'_>) -> Result<Response, Error> {
        let mut params = match call.target.kind {
            Kind::Resource => json!({ "uri": call.target.name }),
            _ => json!({ "name": call.target.name, "arguments": call.arguments }),
        };
        params["_meta"] = json!({ "progressToken": self.last_progress_token.fetch_add(1, Ordering::Relaxed) + 1 });
        if !self.revision().is_stateless() {
            return match call.definition.is_some_and(|tool| self.must_run_as_task(tool)) {
                true => self.run_as_task(params).await,
                false => self.request(method, params, HeaderMap::new()).await,
            };
        }

        if let Some(level) = lock(&self.log_level).clone() {
            params["_meta"]["io.modelcontextprotocol/logLevel"] = level.into();
        }
        let mirrored = call.definition.filter(|_| self.mirrors_headers());
        let headers = mirrored
            .map(|tool| header_mirror::arguments(tool, &params["arguments"]))
            .unwrap_or_default();
        let mut round = params.clone();
        let mut rounds_of_input = 0;
        loop {
            let result = match self.request(method, round, headers.clone()).await? {
                Ok(result) if result["resultType"] == "task" => {
                    return self.await_task(result, call.handler.as_deref()).await;
                }
                Ok(result) if result["resultType"] == "input_required" => result,
                response => return Ok(response),
            };
            round = params.clone();
            if let Some(state) = result.get("requestState") {
                round["requestState"] = state.clone();
            }
            match result["inputRequests"].as_object().filter(|requests| !requests.is_empty()) {
                Some(_) if rounds_of_input == MAX_ROUNDS_OF_INPUT => {
                    return Err(Error::Breach(format!(
                        "The server still asks for input after {MAX_ROUNDS_OF_INPUT} rounds"
                    )));
                }
                Some(requests) => {
                    rounds_of_input += 1;
                    round["inputResponses"] =
                        self.answer_all(requests.iter().collect(), call.handler.as_deref()).await?;
                }
                None if result.get("requestState").is_some() => {
                    sleep(PAUSE_BEFORE_EMPTY_ROUND).await
                }
                None => {
                    return Err(Error::Breach(
                        "The server's `input_required` has no `inputRequests` or `requestState`"
                            .to_owned(),
                    ));
                }
            }
        }
    }

    pub(crate) async fn answer_all(
        &self,
        requests: Vec<(&String, &Value)>,
        handler: Option<&dyn RequestHandler>,
    ) -> Result<Value, Error> {
        let mut responses = Map::new();
        for (key, request) in requests {
            let method = request["method"].as_str().unwrap_or("a request with no method");
            let response =
                inbox::answer(method, &request["params"], handler, self.link.inbox.roots()).await;
            let lacking = || {
                Capability::of_method(method)
                    .map_or_else(|| Error::Lacking(method.to_owned()), Error::MissingCapability)
            };
            responses.insert(key.clone(), response.ok_or_else(lacking)?);
        }
        Ok(responses.into())
    }
}

/// Takes a call's handler away from the inbox however the call ends.
struct Answering<'a>(&'a Inbox);

impl<'a> Answering<'a> {
    fn start(inbox: &'a Inbox, handler: &Arc<dyn RequestHandler>) -> Self {
        inbox.answer_with(Some(handler.clone()));
        Self(inbox)
    }
}

impl Drop for Answering<'_> {
    fn drop(&mut self) {
        self.0.answer_with(None);
    }
}
