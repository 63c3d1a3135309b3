//! `mocks` and `upstreams`: answers to a tool's own HTTP requests, with no network.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::{Value, json};

use super::fixtures::keys::{self, MOCK_ERRORS};
use super::placeholders::{self, Values};
use super::reader::{Reader, parse_duration};
use crate::document::Node;
use crate::model::outcome::{Answer, CallFailure, Cause};
use crate::{json, words};

#[derive(Clone, Debug)]
pub struct Mock {
    /// `*` matches any text.
    pub url: String,
    pub method: Option<String>,
    pub delay: Duration,
    pub answer: MockAnswer,
}

#[derive(Clone, Debug)]
pub enum MockAnswer {
    Response { status: u16, headers: Vec<(String, String)>, body: String },
    NetworkError,
    Timeout,
}

impl Mock {
    /// As a suite has it.
    pub fn written(&self) -> Value {
        let mut written = json!({ "url": self.url });
        self.method.iter().for_each(|method| written["method"] = method.as_str().into());
        match &self.answer {
            MockAnswer::Response { status, headers, body } => {
                written["status"] = (*status).into();
                written["body"] = body.as_str().into();
                written["headers"] = headers.iter().cloned().collect();
            }
            MockAnswer::NetworkError => written["error"] = "network".into(),
            MockAnswer::Timeout => written["error"] = "timeout".into(),
        }
        written
    }

    pub(super) fn fill(&mut self, values: &Values) {
        self.url = placeholders::fill_text(&self.url, values);
        let MockAnswer::Response { headers, body, .. } = &mut self.answer else { return };
        for (_, value) in headers {
            *value = placeholders::fill_text(value, values);
        }
        if body.contains("{{") {
            *body = match json::parse(body.as_bytes()) {
                Ok(parsed) => placeholders::fill(&parsed, values).to_string(),
                Err(_) => placeholders::fill_text(body, values),
            };
        }
    }

    fn matches(&self, method: &str, url: &str) -> bool {
        // A URL with no path gains a slash when it is parsed.
        let is_url =
            [url, url.trim_end_matches('/')].iter().any(|url| words::fits_pattern(url, &self.url));
        is_url && self.method.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(method))
    }
}

/// A mock HTTP service. The `url` of each of its mocks is a path.
#[derive(Clone)]
pub struct Upstream {
    pub name: String,
    pub mocks: Vec<Mock>,
}

impl Upstream {
    /// The name of the placeholder for its URL.
    pub fn placeholder(&self) -> String {
        format!("upstreams.{}", self.name)
    }

    /// `target` is a request's path, with its query.
    pub fn mock_for(&self, method: &str, target: &str) -> Option<&Mock> {
        self.mocks
            .iter()
            .find(|mock| fits_request(mock.method.as_deref(), Some(&mock.url), method, target))
    }

    pub(super) fn has_mock_for(&self, method: Option<&str>, url: Option<&str>) -> bool {
        self.mocks.iter().any(|mock| {
            let has_method = mock
                .method
                .as_deref()
                .zip(method)
                .is_none_or(|(own, method)| own.eq_ignore_ascii_case(method));
            let has_url = |url| {
                fits_request(None, Some(&mock.url), "", url) || words::fits_pattern(&mock.url, url)
            };
            has_method && url.is_none_or(has_url)
        })
    }
}

/// A pattern with no query matches a path with any.
pub fn fits_request(
    wanted_method: Option<&str>,
    pattern: Option<&str>,
    method: &str,
    target: &str,
) -> bool {
    let path = target.split_once('?').map_or(target, |(path, _)| path);
    wanted_method.is_none_or(|wanted| wanted.eq_ignore_ascii_case(method))
        && pattern.is_none_or(|pattern| {
            [path, target].iter().any(|text| words::fits_pattern(text, pattern))
        })
}

pub fn read_upstreams(reader: &mut Reader<'_>, connector: &Node) -> Vec<Upstream> {
    const FIX: &str = "Write a list of mocks, such as `[{ url: /send, json: {} }]`.";
    let upstreams = reader.map(connector.entry("upstreams")).iter().map(|entry| {
        if !placeholders::is_name(&entry.key) {
            reader.problem(
                &entry.key_span,
                "Invalid upstream name",
                "Use letters, digits and `_`.",
            );
        }
        let items = reader.filled_list(Some(entry), FIX);
        for url in items.iter().filter_map(|item| item.get("url")) {
            if url.text().is_some_and(|url| !url.starts_with(['/', '*'])) {
                let fix = "Write only the path, such as `/send`. `*` matches any text.";
                reader.problem(&url.span, "The `url` of an upstream's mock must be a path", fix);
            }
        }
        let mocks = items.iter().filter_map(|item| read(reader, item)).collect();
        Upstream { name: entry.key.clone(), mocks }
    });
    upstreams.collect()
}

/// Which mocks one execution has used.
#[derive(Clone, Debug, Default)]
pub struct MockUse {
    used: HashSet<usize>,
    /// The first request that no mock answered.
    unmatched: Option<String>,
}

impl MockUse {
    const NO_MATCH: &str = "No mock matches";

    /// The first mock that answers this request. The error says that none does.
    pub fn answer<'a>(
        &mut self,
        mocks: &'a [Mock],
        method: &str,
        url: &str,
    ) -> Result<&'a Mock, String> {
        let Some(position) = mocks.iter().position(|mock| mock.matches(method, url)) else {
            let refusal = format!("{} {method} {url}", Self::NO_MATCH);
            self.unmatched.get_or_insert_with(|| refusal.clone());
            return Err(refusal);
        };
        self.used.insert(position);
        Ok(&mocks[position])
    }

    /// An answer proves nothing if the tool asked for the wrong URL, hid that error, and left a
    /// mock unused.
    pub fn hidden_mismatch(&self, mocks: &[Mock], answer: &Answer) -> Option<CallFailure> {
        let unmatched = self.unmatched.as_ref()?;
        let (_, unused) =
            mocks.iter().enumerate().find(|(position, _)| !self.used.contains(position))?;
        if answer.is_refusal() && answer.text().contains(Self::NO_MATCH) {
            return None;
        }
        let message =
            format!("The tool never used the mock for `{}`, and hid a failed request", unused.url);
        let fix = "Correct the URL in the tool or in the mock. To simulate a request that fails, give it a mock with `error: network`.";
        Some(CallFailure::new(Cause::Unusable, message, fix).quoting(unmatched))
    }
}

pub fn read_all(reader: &mut Reader<'_>, node: &Node) -> Vec<Mock> {
    if node.items().is_none() {
        reader.problem(
            &node.span,
            "`mocks` must be a list",
            "Write `[{ url: \"https://api.example/*\", json: {} }]`.",
        );
    }
    node.items().unwrap_or_default().iter().filter_map(|item| read(reader, item)).collect()
}

fn read(reader: &mut Reader<'_>, node: &Node) -> Option<Mock> {
    reader.section(node, &keys::MOCK);
    if node.get("url").is_none() {
        reader.problem(&node.span, "This mock has no `url`", "Give it one. `*` matches any text.");
    }
    let exclusive = [
        ("error", "status"),
        ("error", "headers"),
        ("error", "body"),
        ("error", "json"),
        ("body", "json"),
    ];
    if let Some((first, second)) =
        exclusive.iter().find_map(|(first, second)| node.entry(first).zip(node.entry(second)))
    {
        reader.problem(
            &second.key_span,
            format!("A mock can have `{}` or `{}`, not both", first.key, second.key),
            "Remove one.",
        );
    }
    // A bare number is milliseconds, as it is in JavaScript.
    let delay = reader.value(node.entry("delay"), |text| {
        text.parse::<u32>()
            .map(|millis| Duration::from_millis(millis.into()))
            .or(parse_duration(text))
    });
    let answer =
        match node.entry("error").map(|entry| reader.one_of(entry, &entry.value, MOCK_ERRORS)) {
            Some(Some(0)) => MockAnswer::NetworkError,
            Some(_) => MockAnswer::Timeout,
            None => read_response(reader, node),
        };
    let method = reader.text(node.entry("method")).map(str::to_owned);
    Some(Mock {
        url: reader.text(node.entry("url"))?.to_owned(),
        method,
        delay: delay.unwrap_or_default(),
        answer,
    })
}

fn read_response(reader: &mut Reader<'_>, node: &Node) -> MockAnswer {
    let named = reader.map(node.entry("headers")).iter();
    let mut headers: Vec<_> = named
        .filter_map(|header| {
            Some((header.key.to_lowercase(), reader.text(Some(header))?.to_owned()))
        })
        .collect();
    let json = node.get("json").map(|json| json.to_json().to_string());
    if json.is_some() && headers.iter().all(|(name, _)| name != "content-type") {
        headers.push(("content-type".to_owned(), "application/json".to_owned()));
    }
    let status = reader.number(node.entry("status"), 200..=599).map_or(200, |status| status as u16);
    MockAnswer::Response {
        status,
        headers,
        body: json.or(reader.text(node.entry("body")).map(str::to_owned)).unwrap_or_default(),
    }
}
