//! What a session owns. It borrows nothing, so it can outlive the request that opened it.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use toolvouch_core::credentials::is_secret_setting;
use toolvouch_core::model::catalog::{Catalog, Kind, Target};
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::CallRequest;
use toolvouch_mcp::Client;

use crate::connector::traits::Connector;
use crate::context::Context;
use crate::javascript::sealed::placeholder_secret;

pub struct Session {
    pub context: Context,
    pub connector: Box<dyn Connector>,
    pub catalog: Catalog,
    /// The text of each `test_file`.
    pub scripts: HashMap<PathBuf, String>,
}

impl Deref for Session {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

impl Session {
    /// The definition of the tool that a call is for.
    pub fn tool(&self, target: &Target) -> Option<&Value> {
        self.catalog.tools.get(&target.name).filter(|_| target.kind == Kind::Tool)
    }

    pub fn timeout_of(&self, request: &CallRequest) -> Duration {
        request.timeout.unwrap_or(self.job.connector.timeout)
    }

    pub fn is_usable(&self) -> bool {
        self.connector.mcp_client().is_none_or(Client::is_usable)
    }

    /// Knows the secrets that must not come out of a call.
    pub fn given_secrets(&self, request: &CallRequest) -> Arc<Redactor> {
        const MIN_UNNAMED_SECRET_BYTES: usize = 12;
        if !self.connector.supports_mocks() {
            return self.redactor.clone();
        }
        let secrets = Redactor::default();
        let placeholders =
            request.mock_keys.iter().map(|name| (name.clone(), placeholder_secret(name)));
        for (name, value) in self.connector.secrets().into_iter().chain(placeholders) {
            // JavaScript's `secrets` also has its plain settings, which it may well repeat.
            if is_secret_setting(&name)
                || value.len() >= MIN_UNNAMED_SECRET_BYTES && !value.contains(['/', ' '])
            {
                secrets.add_secret(&value);
            }
        }
        secrets.into()
    }
}
