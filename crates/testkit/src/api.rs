//! A blocking client for a toolvouch server.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

#[derive(Clone)]
pub struct Api {
    pub base: String,
    headers: Vec<(String, String)>,
    agent: Agent,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Api {
    pub fn new(base: &str) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .build();
        Self { base: base.to_owned(), headers: Vec::new(), agent: config.into() }
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut api = self.clone();
        api.headers.retain(|(old, _)| old != name);
        api.headers.push((name.to_owned(), value.to_owned()));
        api
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    /// `line` is a method and a path.
    pub fn try_send(&self, line: &str, body: &[u8]) -> Result<Reply, ureq::Error> {
        let (method, path) = line.split_once(' ').expect("a line has a method and a path");
        let request = Request::builder().method(method).uri(format!("{}{path}", self.base));
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let mut response = match method {
            "POST" | "PUT" => self.agent.run(request.body(body)?)?,
            _ => self.agent.run(request.body(())?)?,
        };
        let text = response.body_mut().with_config().limit(u64::MAX).read_to_string()?;
        Ok(Reply { status: response.status().as_u16(), headers: response.headers().clone(), text })
    }

    /// The lines of a response as they come, for a minute at most.
    pub fn follow(&self, path: &str) -> impl Iterator<Item = String> + use<> {
        let request = self.agent.get(format!("{}{path}", self.base));
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let request = request.config().timeout_global(Some(Duration::from_secs(60))).build();
        let body = request.call().expect("the stream opens").into_body();
        BufReader::new(body.into_reader()).lines().map_while(Result::ok)
    }

    pub fn send(&self, line: &str, body: Value) -> Reply {
        self.try_send(line, body.to_string().as_bytes())
            .unwrap_or_else(|error| panic!("{line}: {error}"))
    }

    /// The JSON of a request that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str, body: Value) -> Value {
        let reply = self.send(line, body);
        assert!(reply.status < 300, "{line} gave {}: {}", reply.status, reply.text);
        reply.json()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null)
    }
}

impl Reply {
    /// Null if it is no JSON.
    pub fn json(&self) -> Value {
        self.text.parse().unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    #[track_caller]
    pub fn is_refused(&self, status: u16, saying: &str) -> &Self {
        let error = &self.json()["error"];
        assert!(
            self.status == status && self.json()["success"] == false && error["code"].is_string(),
            "{}: {}",
            self.status,
            self.text
        );
        assert!(
            format!("{} {}", error["message"], error["fix"]).contains(saying),
            "{saying:?} is not in {}",
            self.text
        );
        self
    }

    /// The id, the name and the data of each server-sent event.
    pub fn events(&self) -> Vec<(String, String, Value)> {
        let events = self.text.split("\n\n").filter_map(|event| {
            let field = |name: &str| {
                event.lines().find_map(|line| line.strip_prefix(name)).map(str::to_owned)
            };
            Some((
                field("id: ").unwrap_or_default(),
                field("event: ").unwrap_or_default(),
                field("data: ")?.parse().ok()?,
            ))
        });
        events.collect()
    }
}
