//! Requests to a server's HTTP API.

use std::time::Duration;

use serde_json::Value;
use toolvouch_core::limits::MIB;
use toolvouch_core::{json, suite};
use toolvouch_net::header::{AUTHORIZATION, CONTENT_TYPE};
use toolvouch_net::{HeaderMap, HeaderValue, HttpClient, Method, Response, StatusCode};
use url::Url;

use crate::cli::Remote;
use crate::error::Error;
use crate::variables;

const MAX_REPLY_LENGTH: usize = 256 * MIB;
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_BUSY_ATTEMPTS: usize = 30;

pub struct Server {
    client: HttpClient,
    base: Url,
    headers: HeaderMap,
}

/// The server's own refusal.
pub struct Refusal {
    pub status: StatusCode,
    /// `{code, message, fix?, details?}`
    pub error: Value,
}

impl From<Refusal> for Error {
    fn from(Refusal { status, error }: Refusal) -> Self {
        let message = format!(
            "The server answered HTTP {}: {}",
            status.as_u16(),
            json::to_text(&error["message"])
        );
        let fix = match status {
            StatusCode::UNAUTHORIZED => "Set `TOOLVOUCH_TOKEN` to one of the server's tokens.",
            _ => error["fix"].as_str().unwrap_or("Check the command line."),
        };
        match status.as_u16() {
            400 | 404 | 409 | 413 | 422 => Error::usage(message, fix),
            _ => Error::CouldNotRun { message, fix: fix.to_owned() },
        }
    }
}

pub fn workspace(remote: &Remote) -> Option<String> {
    remote.workspace.clone().or_else(|| variables::get("TOOLVOUCH_WORKSPACE"))
}

impl Server {
    pub fn new(remote: &Remote) -> Result<Self, Error> {
        let address = remote.server.as_deref().ok_or_else(|| {
            Error::usage("No server is named", "Pass `--server URL`, or set `TOOLVOUCH_SERVER`.")
        })?;
        let base = suite::parse_url(address)
            .map_err(|fix| Error::usage("`--server` is not a valid URL", fix))?;
        let token = remote
            .token
            .clone()
            .or_else(|| variables::get("TOOLVOUCH_TOKEN"))
            .or_else(|| variables::get("TOOLVOUCH_ADMIN_TOKEN"));
        let mut headers =
            HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        let settings = [
            (AUTHORIZATION.as_str(), token.map(|token| format!("Bearer {}", token.trim()))),
            ("x-toolvouch-workspace", workspace(remote)),
        ];
        for (name, value) in settings.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            let value = value.try_into().map_err(|_| {
                Error::usage("The token or the workspace has a control character", "Copy it again.")
            })?;
            headers.insert(name, value);
        }
        let client = HttpClient::new(&base, None).map_err(|error| unreachable_at(&base, &error))?;
        Ok(Self { client, base, headers })
    }

    /// The address of a route below `/api`. Each segment is encoded.
    pub fn url(&self, segments: &[&str], query: &[(&str, String)]) -> Url {
        let mut url = self.base.clone();
        url.path_segments_mut()
            .expect("an HTTP URL has a path")
            .pop_if_empty()
            .push("api")
            .extend(segments);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    /// A busy server has done nothing, so it is asked again.
    pub async fn send(
        &self,
        method: Method,
        url: &Url,
        body: Option<&Value>,
    ) -> Result<Result<Response, Refusal>, Error> {
        let mut tries = 0;
        loop {
            let sending = self.client.send(
                method.clone(),
                url,
                self.headers.clone(),
                body.map(|body| body.to_string().into_bytes()),
            );
            let response = tokio::time::timeout(RESPONSE_TIMEOUT, sending)
                .await
                .map_err(|error| unreachable_at(&self.base, &error))?;
            let response = response.map_err(|error| unreachable_at(&self.base, &error))?;
            tries += 1;
            match response.status() {
                StatusCode::TOO_MANY_REQUESTS if tries < MAX_BUSY_ATTEMPTS => {
                    tokio::time::sleep(Duration::from_secs(1)).await
                }
                status if status.is_success() => return Ok(Ok(response)),
                status => {
                    let error = self
                        .read(response)
                        .await
                        .ok()
                        .map(|reply| reply["error"].clone())
                        .filter(|error| error["message"].is_string());
                    return Ok(Err(Refusal {
                        status,
                        error: error.ok_or_else(|| self.not_ours(&format!("HTTP {status}")))?,
                    }));
                }
            }
        }
    }

    pub async fn try_json(
        &self,
        method: Method,
        url: Url,
        body: Option<&Value>,
    ) -> Result<Result<Value, Refusal>, Error> {
        match self.send(method, &url, body).await? {
            Ok(response) => self.read(response).await.map(Ok),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    pub async fn json(
        &self,
        method: Method,
        url: Url,
        body: Option<&Value>,
    ) -> Result<Value, Error> {
        Ok(self.try_json(method, url, body).await??)
    }

    /// Every page of a list.
    pub async fn all(&self, list: &str) -> Result<Vec<Value>, Error> {
        let mut items = Vec::new();
        let mut cursor = None;
        loop {
            let query: Vec<_> = [("limit", "1000".to_owned())]
                .into_iter()
                .chain(cursor.map(|cursor| ("cursor", cursor)))
                .collect();
            let page = self.json(Method::GET, self.url(&[list], &query), None).await?;
            items.extend_from_slice(
                page["data"].as_array().ok_or_else(|| self.not_ours("no list"))?,
            );
            cursor = page["nextCursor"].as_str().map(str::to_owned);
            if cursor.is_none() {
                return Ok(items);
            }
        }
    }

    async fn read(&self, response: Response) -> Result<Value, Error> {
        if response.status() == StatusCode::NO_CONTENT {
            return Ok(Value::Null);
        }
        let bytes = toolvouch_net::read_body(response, MAX_REPLY_LENGTH)
            .await
            .map_err(|error| unreachable_at(&self.base, &error))?;
        let reply =
            bytes.and_then(|bytes| json::read_own::<Value>(str::from_utf8(&bytes).ok()?).ok());
        reply.filter(Value::is_object).ok_or_else(|| self.not_ours("invalid JSON"))
    }

    pub fn not_ours(&self, what: &str) -> Error {
        Error::CouldNotRun {
            message: format!(
                "{} is not a compatible toolvouch server: it returned {what}",
                self.base.origin().ascii_serialization()
            ),
            fix: "Check `--server`, and that the client and the server have the same version."
                .to_owned(),
        }
    }
}

fn unreachable_at(base: &Url, cause: &dyn std::fmt::Display) -> Error {
    Error::CouldNotRun {
        message: format!(
            "The server at {} cannot be reached: {cause}",
            base.origin().ascii_serialization()
        ),
        fix: "Check `--server`, and that `toolvouch serve` is running there.".to_owned(),
    }
}
