//! `mocks`: answers to a JavaScript tool's `fetch`, with no network.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::{Value, json};

use super::keys::{self, MOCK_ERRORS};
use super::reader::{Reader, parse_duration};
use crate::document::Node;
use crate::model::outcome::{Answer, CallFailure, Cause};
use crate::words;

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

    fn matches(&self, method: &str, url: &str) -> bool {
        // A URL with no path gains a slash when it is parsed.
        let is_url =
            [url, url.trim_end_matches('/')].iter().any(|url| words::fits_pattern(url, &self.url));
        is_url && self.method.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(method))
    }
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
