//! What a kind of connector must do. Sessions and tasks know connectors only through these traits.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;
use toolvouch_core::model::catalog::Catalog;
use toolvouch_core::model::outcome::Outcome;
use toolvouch_core::suite::{CallRequest, ConnectorConfig};
use toolvouch_mcp::Client;
use toolvouch_npm::HealthCheck;

use crate::recorder::Recorder;

/// A connector that is ready to be opened.
pub trait ConnectorSettings: Send + Sync {
    /// Records the steps `reachable`, `auth` and `tools_list`. Gives `None` if it cannot be opened.
    fn open(self: Box<Self>, recorder: &mut Recorder) -> BoxFuture<'_, Option<Opened>>;
}

pub struct Opened {
    pub connector: Box<dyn Connector>,
    pub catalog: Catalog,
}

/// An open connector. Each `tool` is a definition from its catalog.
pub trait Connector: Send + Sync {
    /// `tool` is `None` for a prompt, a resource, or a tool that is not listed.
    fn call<'a>(
        &'a self,
        request: &'a CallRequest,
        tool: Option<&'a Value>,
        timeout: Duration,
    ) -> BoxFuture<'a, Outcome>;

    /// Why the tool may change something, unless it is known to be read-only.
    fn write_risk(&self, tool: &Value) -> Option<String>;

    fn reach(&self) -> Reach {
        Reach::Unknown
    }

    /// The tool's input schema, if its author wrote one.
    fn declared_schema<'a>(&'a self, tool: &'a Value) -> Option<&'a Value> {
        tool.get("inputSchema")
    }

    /// The schema to generate arguments from.
    fn effective_schema(&self, tool: &Value) -> Value {
        tool["inputSchema"].clone()
    }

    fn server_info(&self) -> Value {
        Value::Null
    }

    /// How many calls can run at once, whatever its `concurrency` says, since they share no state.
    fn isolated_calls(&self) -> usize {
        1
    }

    /// The client, if it is a connection to an MCP server.
    fn mcp_client(&self) -> Option<&Client> {
        None
    }

    /// The tool's source, if it is one JavaScript file.
    fn source_code(&self) -> Option<&str> {
        None
    }

    /// Whether a request's `mocks`, `mock_keys` and `withhold` have any effect.
    fn supports_mocks(&self) -> bool {
        false
    }

    /// The names and values that `withhold` can take away.
    fn secrets(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The names of the settings that it reads or declares, whether or not it was given them.
    fn expected_settings(&self) -> Vec<String> {
        Vec::new()
    }

    /// How the tool's author wants it to be checked.
    fn health_check(&self, _tool: &str) -> Option<&HealthCheck> {
        None
    }

    /// What any call would give, for a tool that is listed but could not be loaded.
    fn load_failure(&self, _tool: &str) -> Option<Outcome> {
        None
    }

    /// A package's exports, including those that are not tools. An agent chooses its own names for
    /// such tools.
    fn exports(&self) -> Option<&[String]> {
        None
    }

    fn close(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}

/// What a call could change, if its tool writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// It may have credentials.
    Unknown,
    /// It has no credentials, but can reach private hosts.
    PrivateHosts,
    /// It has no credentials, and reaches only public hosts.
    PublicHosts,
}

/// The write risk of a connector whose tools carry no annotations.
pub fn unless_read_only(connector: &ConnectorConfig) -> Option<String> {
    (!connector.is_read_only)
        .then(|| "The tool's connector does not have `read_only: true`".to_owned())
}
