//! A fixture: one call, and what is expected of its answer.

use std::time::Duration;

use serde_json::{Map, Value};

use super::code::Code;
use super::mock::Mock;
use super::selector::Selector;
use crate::document::place::Place;
use crate::model::catalog::Target;

#[derive(Clone, Debug)]
pub struct Fixture {
    pub location: Option<Place>,
    pub label: Option<String>,
    pub target: Target,
    pub args: Map<String, Value>,
    /// It may have arguments that the tool does not declare.
    pub unknown_args: bool,
    /// Somebody has said that these arguments work, so they are not the cause of a refusal.
    pub is_known_good: bool,
    pub expect: Expect,
    pub select: Option<Selector>,
    pub expect_error: ExpectError,
    pub captures: Vec<Capture>,
    /// The earlier captures that this fixture uses.
    pub needs: Vec<String>,
    pub respond: Responses,
    pub test: Option<Code>,
    /// With any list here, even an empty one, no request reaches the network.
    pub mocks: Option<Vec<Mock>>,
    /// The names in `secrets` or `env` that get a made-up value in this call, unless they have one.
    pub mock_keys: Vec<String>,
    /// The names in `secrets` or `env` that this call does not get.
    pub withhold: Vec<String>,
    pub max_time: Option<Duration>,
    pub timeout: Option<Duration>,
}

impl Fixture {
    /// A call that only has to succeed.
    pub fn new(target: Target) -> Self {
        Self {
            location: None,
            label: None,
            target,
            args: Map::new(),
            unknown_args: false,
            is_known_good: false,
            expect: Expect::default(),
            select: None,
            expect_error: ExpectError::No,
            captures: Vec::new(),
            needs: Vec::new(),
            respond: Responses::InOrder(Vec::new()),
            test: None,
            mocks: None,
            mock_keys: Vec::new(),
            withhold: Vec::new(),
            max_time: None,
            timeout: None,
        }
    }

    /// Whether the tool runs as it does for its users: with the network, and with all of its secrets.
    pub fn is_live(&self) -> bool {
        self.mocks.is_none() && self.withhold.is_empty()
    }

    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.target.name)
    }
}

#[derive(Clone, Debug)]
pub struct Capture {
    pub name: String,
    pub selector: Selector,
    /// It is named like a credential, comes from a field that is, or is later sent as one.
    pub is_secret: bool,
}

/// What to say when a server asks for input during a call. A request with no answer is declined.
#[derive(Clone, Debug)]
pub enum Responses {
    Always(Value),
    InOrder(Vec<Value>),
}

impl Responses {
    pub fn get(&self, position: usize) -> Option<&Value> {
        match self {
            Self::Always(answer) => Some(answer),
            Self::InOrder(answers) => answers.get(position),
        }
    }

    /// How many answers are written.
    pub fn len(&self) -> usize {
        match self {
            Self::Always(_) => 1,
            Self::InOrder(answers) => answers.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn answers_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Always(answer) => std::slice::from_mut(answer),
            Self::InOrder(answers) => answers,
        }
    }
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
    /// It reports the fault that `mocks` or `withhold` causes, in any words, and does not crash.
    Any,
    /// It answers or refuses, and does not crash.
    Optional,
}

impl ExpectError {
    pub fn allows_success(self) -> bool {
        matches!(self, Self::No | Self::Optional)
    }
}
