//! A connector, with all that the place where it runs has to say about it.

use std::sync::Arc;

use toolvouch_core::egress::Destination;
use toolvouch_core::log::CallLog;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::suite::{Connector, Variables};

use crate::opening::Resolved;
use crate::settings::{self, Lack};

/// Hears of each call as it ends. It must not wait for anything.
pub type CallSink = Arc<dyn Fn(Redacted<CallLog>) + Send + Sync>;

#[derive(Clone)]
pub struct Job {
    pub connector: Connector,
    /// Where its `${NAME}`s are looked up.
    pub variables: Arc<dyn Variables>,
    pub version: Option<u32>,
    /// Private hosts that are open to it, beside its own `allow_net`.
    pub opened: Vec<Destination>,
    /// Its `url` is not the choice of whoever runs this process, so it must pass the egress guard.
    pub is_url_guarded: bool,
    /// Why it cannot run at all.
    pub obstacle: Option<Lack>,
    pub on_call: Option<CallSink>,
}

impl Job {
    /// A connector of the user's own.
    pub fn local(connector: Connector, variables: Arc<dyn Variables>) -> Self {
        Self {
            connector,
            variables,
            version: None,
            opened: Vec::new(),
            is_url_guarded: false,
            obstacle: None,
            on_call: None,
        }
    }

    pub(crate) fn resolve(&self, redactor: &Redactor) -> Resolved {
        match &self.obstacle {
            Some(lack) => Some(Err(lack.clone())),
            None => Some(settings::resolve(self, self.connector.source.as_ref()?, redactor)),
        }
    }
}
