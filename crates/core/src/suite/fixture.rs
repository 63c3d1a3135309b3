//! A fixture: one call, and what is expected of its answer.

use std::time::Duration;

use serde_json::Value;

use super::call_request::CallRequest;
use super::code::Code;
use super::selector::Selector;
use crate::document::place::Place;

#[derive(Clone, Debug)]
pub struct Fixture {
    pub location: Option<Place>,
    pub label: Option<String>,
    pub request: CallRequest,
    /// It may have arguments that the tool does not declare.
    pub unknown_args: bool,
    pub expect: Expect,
    pub select: Option<Selector>,
    pub expect_error: ExpectError,
    pub captures: Vec<Capture>,
    /// The earlier captures that this fixture uses.
    pub needs: Vec<String>,
    pub test: Option<Code>,
    pub max_time: Option<Duration>,
}

impl Fixture {
    /// A call that only has to succeed.
    pub fn new(request: CallRequest) -> Self {
        Self {
            location: None,
            label: None,
            request,
            unknown_args: false,
            expect: Expect::default(),
            select: None,
            expect_error: ExpectError::No,
            captures: Vec::new(),
            needs: Vec::new(),
            test: None,
            max_time: None,
        }
    }

    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.request.target.name)
    }
}

#[derive(Clone, Debug)]
pub struct Capture {
    pub name: String,
    pub selector: Selector,
    /// It is named like a credential, comes from a field that is, or is later sent as one.
    pub is_secret: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Expect {
    pub contains: Vec<String>,
    pub not_contains: Vec<String>,
    pub equals: Option<Value>,
    pub min_items: Option<usize>,
    pub no_secrets: bool,
}

/// What a fixture's `expect_error` asks of its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectError {
    No,
    /// `true`: it refuses its arguments.
    Refusal,
    /// The tool reports the failure that `mocks` or `withhold` causes, with any message, and does
    /// not crash.
    Any,
    /// It answers or refuses, and does not crash.
    Optional,
}

impl ExpectError {
    pub fn allows_success(self) -> bool {
        matches!(self, Self::No | Self::Optional)
    }
}
