//! The report of one step, with its checks. Its JSON is public.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::catalog::Kind;
use super::execution::{ConsoleEntry, TestRow};
use super::finding::{Finding, Severity};
use super::step::{Status, Step};
use crate::analysis::classify::{Category, Classification};
use crate::document::place::Place;
use crate::words;

const ONLY_FOR_CHECK: &str = "Only `check` runs this step";

/// One call and its result.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub label: String,
    pub kind: Kind,
    pub target: String,
    pub args: Value,
    pub status: Status,
    pub duration_ms: u64,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The category of the error, if the call returned one and its check did not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<Category>,
    /// The rule that gave the category.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    pub excerpt: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// It passed only after a retry.
    pub flaky: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Place>,
    pub tests: Vec<TestRow>,
    /// The tool's console output, followed by its test script's.
    pub console_output: Vec<ConsoleEntry>,
}

impl Check {
    pub(crate) fn classified(self, found: Option<Classification>) -> Self {
        let (category, rule) = found.map(|found| (found.category, found.rule)).unzip();
        Self { category, rule, ..self }
    }

    /// The first reason for a failure stays: a later one may only be its consequence.
    pub fn fail(&mut self, status: Status, message: impl Into<String>, fix: impl Into<String>) {
        if self.status == Status::Passed {
            self.status = status;
            self.message = message.into();
            self.fix = Some(fix.into());
        }
    }
}

/// One request to a provider, made to sign in.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Exchange {
    /// Such as `refresh` or `client registration`.
    pub purpose: String,
    pub method: String,
    /// The URL, without its query string.
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    pub duration_ms: u64,
    /// What went wrong. A success is not quoted, since it may contain tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
}

impl std::fmt::Display for Exchange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ending = match (self.status, &self.excerpt) {
            (Some(status), _) => status.to_string(),
            (None, Some(_)) => "failed".to_owned(),
            (None, None) => "done".to_owned(),
        };
        write!(formatter, "{} {} ({}) -> {ending}", self.method, self.url, self.purpose)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepReport {
    pub step: Step,
    pub status: Status,
    pub duration_ms: u64,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The end of what the server wrote to its standard error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<Exchange>,
    pub flaky: bool,
    /// The fixture that the message is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Place>,
    pub checks: Vec<Check>,
    /// What the browser showed, as a `data:` URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<String>,
    /// Information that is not a problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl StepReport {
    pub fn new(step: Step, status: Status, message: impl Into<String>) -> Self {
        Self {
            step,
            status,
            duration_ms: 0,
            message: message.into(),
            fix: None,
            stderr: None,
            exchanges: Vec::new(),
            flaky: false,
            location: None,
            checks: Vec::new(),
            screenshot: None,
            notes: Vec::new(),
        }
    }

    /// Holds the place of a step that the command does not have, since JSON always has six.
    pub fn only_for_check(step: Step) -> Self {
        Self::new(step, Status::NotApplicable, ONLY_FOR_CHECK)
    }

    pub(super) fn is_only_for_check(&self) -> bool {
        self.status == Status::NotApplicable && self.message == ONLY_FOR_CHECK
    }

    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// The first error among these fails the step, unless it has failed already.
    pub fn fail_by(&mut self, findings: &[Finding]) {
        let error = findings.iter().find(|finding| finding.severity == Severity::Error);
        if let Some(error) = error.filter(|_| self.status != Status::Failed) {
            self.status = Status::Failed;
            self.message = error.message.clone();
            self.fix = Some(error.fix.clone());
        }
    }

    pub fn taking(self, duration: Duration) -> Self {
        Self { duration_ms: words::millis(duration), ..self }
    }
}
