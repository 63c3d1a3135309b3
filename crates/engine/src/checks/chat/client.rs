//! Requests to one chat server: through the guard where there is one, and within its rate limit.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};
use toolvouch_core::limits::MIB;
use toolvouch_core::model::step::Status;
use toolvouch_core::{json, words};
use toolvouch_net::{GuardError, HeaderMap, HttpClient, Method, NetError, StatusCode, read_body};

use crate::job::Job;
use url::Url;

const ANSWER_BYTES: usize = 32 * MIB;
const MIN_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Limits {
    pub each_request: Duration,
    /// No rate limit is waited out beyond this.
    pub deadline: Instant,
}

pub struct ChatError {
    pub status: Status,
    pub message: String,
    /// The server's own words.
    pub quote: Option<String>,
    pub fix: String,
    pub may_pass: bool,
}

impl ChatError {
    pub fn failed(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            status: Status::Failed,
            message: message.into(),
            quote: None,
            fix: fix.into(),
            may_pass: false,
        }
    }

    /// On the checker's side.
    pub fn ours(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::CouldNotRun, ..Self::failed(message, fix) }
    }

    pub fn quoting(self, quote: String) -> Self {
        Self { quote: Some(quote), ..self }
    }

    fn unreachable(reason: impl std::fmt::Display) -> Self {
        let fix = "Check the `url` of `chat`, and that the server is up.";
        Self {
            may_pass: true,
            ..Self::failed(format!("The chat server gave no answer: {reason}"), fix)
        }
    }
}

impl From<NetError> for ChatError {
    fn from(error: NetError) -> Self {
        Self::unreachable(error)
    }
}

pub struct ChatClient(HttpClient);

impl ChatClient {
    pub async fn to(url: &Url, job: &Job) -> Result<Self, ChatError> {
        let client = match job.guard() {
            Some(guard) => guard.client_for_server(url).await.map_err(|error| match error {
                GuardError::Net(error) => error.into(),
                refusal => ChatError::ours(
                    refusal.to_string(),
                    "On a server only its operator can allow it, with `serve --allow-net HOST` or in a `--suite` file.",
                ),
            }),
            None => HttpClient::new(url, None).map_err(|error| {
                ChatError::ours(
                    format!("TLS cannot be set up: {error}"),
                    "Install the system's CA certificates.",
                )
            }),
        };
        client.map(Self)
    }

    pub async fn json(&self, request: &Request, limits: Limits) -> Result<Value, ChatError> {
        let body = self.text(request, limits).await?;
        json::parse(body.as_bytes()).map_err(|_| {
            ChatError::failed(
                "The chat's answer is not valid JSON",
                "Check the `type` and the `url` of `chat`.",
            )
            .quoting(body)
        })
    }

    /// The body of a success.
    pub async fn text(&self, request: &Request, limits: Limits) -> Result<String, ChatError> {
        loop {
            let silence = |_| {
                ChatError::unreachable(format!(
                    "nothing in {}",
                    words::duration(limits.each_request)
                ))
            };
            let (status, wait, body) =
                timeout(limits.each_request, self.once(request)).await.map_err(silence)??;
            if status.is_success() {
                return Ok(body);
            }
            if status != StatusCode::TOO_MANY_REQUESTS {
                return Err(refusal(status).quoting(body));
            }
            let in_body = || {
                json::parse(body.as_bytes()).ok()?["retry_after_ms"]
                    .as_u64()
                    .map(Duration::from_millis)
            };
            let wait = wait.or_else(in_body).unwrap_or_default().max(MIN_WAIT);
            if wait > limits.deadline.saturating_duration_since(Instant::now()) {
                return Err(ChatError::ours(
                    format!(
                        "The chat server is rate limiting requests (HTTP 429), and asks to wait {}",
                        words::duration(wait)
                    ),
                    "Raise `within`, or run this check less often. This is not a failure of the bot.",
                ));
            }
            sleep(wait).await;
        }
    }

    async fn once(
        &self,
        request: &Request,
    ) -> Result<(StatusCode, Option<Duration>, String), ChatError> {
        let Request { method, url, headers, body } = request.clone();
        let response = self.0.send(method, &url, headers, body).await?;
        let wait = response
            .headers()
            .get(toolvouch_net::header::RETRY_AFTER)
            .and_then(|wait| wait.to_str().ok()?.parse::<u32>().ok());
        let status = response.status();
        let body = read_body(response, ANSWER_BYTES).await?.ok_or_else(|| {
            let message =
                format!("The chat's answer is over the limit of {} MiB", ANSWER_BYTES / MIB);
            ChatError::failed(message, "Read only the latest messages.")
        })?;
        Ok((
            status,
            wait.map(|seconds| Duration::from_secs(seconds.into())),
            String::from_utf8_lossy(&body).into_owned(),
        ))
    }
}

fn refusal(status: StatusCode) -> ChatError {
    let fix = match status.as_u16() {
        401 => "Renew the credential in `chat`.",
        403 => {
            "Check `chat_id`, and that the account in `chat` has joined that chat and may write in it."
        }
        500.. => "Check that the chat server is up.",
        _ => "Check `chat_id`, and the `type` and the `url` of `chat`.",
    };
    let message = format!("The chat server answered HTTP {}", status.as_u16());
    ChatError { may_pass: status.is_server_error(), ..ChatError::failed(message, fix) }
}

/// A field that the API promises.
pub fn required_field(answer: &Value, key: &str) -> Result<String, ChatError> {
    answer[key].as_str().map(str::to_owned).ok_or_else(|| {
        ChatError::failed(
            format!("The chat's answer has no `{key}`"),
            "Check the `type` and the `url` of `chat`.",
        )
        .quoting(answer.to_string())
    })
}

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
}
