//! Calls that run as tasks: the experimental kind of 2025-11-25, and the extension of 2026-07-28.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_core::model::revision::Revision;
use toolvouch_net::HeaderMap;

use crate::inbox::Response;
use crate::meta::with_meta;
use crate::request_handler::RequestHandler;
use crate::{Client, Error};

const DEFAULT_POLL_MS: u64 = 500;
const MIN_POLL_MS: u64 = 10;

impl Client {
    pub(crate) fn must_run_as_task(&self, tool: &Value) -> bool {
        self.revision() == Revision::V2025_11_25
            && tool["execution"]["taskSupport"] == "required"
            && self.agreement.capabilities["tasks"]["requests"]["tools"]["call"].is_object()
    }

    /// 2025-11-25: the client asks for a task, and fetches its result with a request of its own.
    pub(crate) async fn run_as_task(&self, mut params: Value) -> Result<Response, Error> {
        params["task"] = json!({});
        let mut state = match self.request("tools/call", params, HeaderMap::new()).await? {
            Ok(mut created) if created["task"].is_object() => created["task"].take(),
            response => return Ok(response),
        };
        let mut task = Task::new(self, &state)?;
        while state["status"] == "working" {
            state = task.poll(&state["pollInterval"]).await?;
        }
        // For a task that needs input, this request is where the server asks for it.
        let response = match state["status"] == "cancelled" {
            true => Err(cancelled()),
            false => self.request("tasks/result", task.params(), HeaderMap::new()).await,
        };
        task.has_ended = true;
        response
    }

    /// 2026-07-28: the server chose a task, and its state carries the requests and the result.
    pub(crate) async fn await_task(
        &self,
        mut state: Value,
        handler: Option<&dyn RequestHandler>,
    ) -> Result<Response, Error> {
        let mut task = Task::new(self, &state)?;
        let mut answered = HashSet::new();
        loop {
            state = task.poll(&state["pollIntervalMs"]).await?;
            task.has_ended =
                !matches!(state["status"].as_str(), Some("working" | "input_required"));
            match state["status"].as_str() {
                Some("completed") if state["result"].is_object() => {
                    let mut result = state["result"].take();
                    // The task's own result carries the type; the one inside it need not repeat it.
                    result
                        .as_object_mut()
                        .map(|result| result.entry("resultType").or_insert("complete".into()));
                    return Ok(Ok(result));
                }
                Some("failed") if state["error"].is_object() => {
                    return Ok(Err(state["error"].take()));
                }
                Some("cancelled") => return Err(cancelled()),
                Some("working") => {}
                Some("input_required") => {
                    let requests = state["inputRequests"].as_object().into_iter().flatten();
                    let responses = self
                        .answer_all(
                            requests.filter(|(key, _)| answered.insert(key.to_string())).collect(),
                            handler,
                        )
                        .await?;
                    if responses != json!({}) {
                        let mut params = task.params();
                        params["inputResponses"] = responses;
                        task.ask("tasks/update", params).await?;
                    }
                }
                _ => {
                    return Err(Error::Breach(
                        "The task has an unknown `status`, or is missing its `result` or `error`"
                            .to_owned(),
                    ));
                }
            }
        }
    }
}

fn cancelled() -> Error {
    Error::Breach("The server cancelled the task before it had a result".to_owned())
}

/// Cancels the task when it is dropped before its end, as on a timeout.
struct Task<'a> {
    client: &'a Client,
    id: String,
    has_ended: bool,
}

impl<'a> Task<'a> {
    fn new(client: &'a Client, state: &Value) -> Result<Self, Error> {
        let id = state["taskId"].as_str().ok_or_else(|| {
            Error::Breach("The server created a task with no `taskId`".to_owned())
        })?;
        Ok(Self { client, id: id.to_owned(), has_ended: false })
    }

    fn params(&self) -> Value {
        json!({ "taskId": self.id })
    }

    async fn ask(&self, method: &'static str, params: Value) -> Result<Value, Error> {
        self.client
            .request(method, params, HeaderMap::new())
            .await?
            .map_err(|error| Error::Rejected { method, error })
    }

    async fn poll(&self, interval_ms: &Value) -> Result<Value, Error> {
        tokio::time::sleep(Duration::from_millis(
            interval_ms.as_u64().unwrap_or(DEFAULT_POLL_MS).max(MIN_POLL_MS),
        ))
        .await;
        self.ask("tasks/get", self.params()).await
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        if !self.has_ended {
            self.client
                .link
                .request_later("tasks/cancel", with_meta(self.params(), self.client.revision()));
        }
    }
}
