//! A request to a chat, with its variables filled in and its `{{placeholders}}` still open.

use serde_json::Value;
use toolvouch_core::suite::placeholders::{self, Values};
use toolvouch_core::{json, words};
use toolvouch_net::{HeaderMap, HeaderName, HeaderValue, Method};
use url::Url;

use super::client::{ChatError, Request};

#[derive(Clone)]
pub struct RequestTemplate {
    pub method: Method,
    /// `url` as it parses with its placeholders open. Secrets' host limits were held against its
    /// origin.
    pub base: Url,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

impl RequestTemplate {
    /// Each value is escaped for the place where it lands.
    pub fn fill(&self, values: &Values) -> Result<Request, ChatError> {
        let fill = |text: &str, escape: fn(&str) -> String| {
            let escaped = values
                .iter()
                .map(|(name, value)| (name.clone(), escape(&json::to_text(value)).into()));
            placeholders::fill_text(text, &escaped.collect())
        };
        let url = Url::parse(&fill(&self.url, words::percent_encode)).ok();
        let url = url.filter(|url| url.origin() == self.base.origin()).ok_or_else(|| {
            ChatError::ours(
                "A placeholder changes the host of a `url` of `chat`",
                "Write the host without a placeholder.",
            )
        })?;
        let mut headers = HeaderMap::new();
        for (name, value) in &self.headers {
            let value = HeaderValue::from_str(fill(value, str::to_owned).trim()).ok();
            let (name, value) = HeaderName::try_from(name).ok().zip(value).ok_or_else(|| {
                let fix = "Remove any line break or control character from it.";
                ChatError::ours(format!("The header `{name}` of `chat` cannot be sent"), fix)
            })?;
            headers.insert(name, value);
        }
        let escape = match headers
            .get(toolvouch_net::header::CONTENT_TYPE)
            .and_then(|kind| kind.to_str().ok())
        {
            Some(kind) if kind.contains("json") => json::escape,
            Some(kind) if kind.contains("urlencoded") => words::percent_encode,
            _ => str::to_owned,
        };
        let body = self.body.as_ref().map(|body| fill(body, escape).into_bytes());
        Ok(Request { method: self.method.clone(), url, headers, body })
    }
}

impl Request {
    pub fn below(&self, segments: &[&str]) -> Self {
        let mut request = self.clone();
        if let Ok(mut path) = request.url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        request
    }

    pub fn asking<'a>(mut self, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        self.url.query_pairs_mut().extend_pairs(pairs);
        self
    }

    pub fn carrying(mut self, method: Method, body: &Value) -> Self {
        self.headers.insert(
            toolvouch_net::header::CONTENT_TYPE,
            HeaderValue::from_static("application/json; charset=utf-8"),
        );
        Self { method, body: Some(body.to_string().into_bytes()), ..self }
    }
}
