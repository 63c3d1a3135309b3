//! One call of a tool, a prompt or a resource, with no expectations.

use std::time::Duration;

use serde_json::{Map, Value};

use super::mock::Mock;
use crate::model::catalog::{Kind, Target};

#[derive(Clone, Debug)]
pub struct CallRequest {
    pub target: Target,
    pub args: Map<String, Value>,
    /// Somebody has said that these arguments work, so they are not the cause of a refusal.
    pub is_known_good: bool,
    /// It asks to complete an argument of its target, and does not get or read that.
    pub completion: Option<Box<Completion>>,
    pub respond: Responses,
    /// The model's answers to requests for sampling.
    pub sample: Responses,
    /// With any list here, even an empty one, no request reaches the network.
    pub mocks: Option<Vec<Mock>>,
    /// The names in `secrets` or `env` that get a placeholder in this call, unless they have a
    /// value.
    pub mock_keys: Vec<String>,
    /// The names in `secrets` or `env` that this call does not get.
    pub withhold: Vec<String>,
    /// Replaces the connector's `timeout`.
    pub timeout: Option<Duration>,
}

impl CallRequest {
    pub fn new(target: Target, args: Map<String, Value>) -> Self {
        Self {
            target,
            args,
            is_known_good: false,
            completion: None,
            respond: Responses::InOrder(Vec::new()),
            sample: Responses::InOrder(Vec::new()),
            mocks: None,
            mock_keys: Vec::new(),
            withhold: Vec::new(),
            timeout: None,
        }
    }

    pub fn tool(name: impl Into<String>, args: Map<String, Value>) -> Self {
        Self::new(Target { kind: Kind::Tool, name: name.into() }, args)
    }

    /// Whether the tool runs as it does for its users: with the network, and with all its secrets.
    pub fn is_live(&self) -> bool {
        self.mocks.is_none() && self.withhold.is_empty()
    }
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub argument: String,
    /// What has been typed so far.
    pub value: String,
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
