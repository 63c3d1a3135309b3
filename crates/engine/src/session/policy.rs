//! The one policy for calls that no fixture declares: whether a tool may be called, and how. A
//! fixture is consent for `check` and `monitor` only.

use serde_json::Value;
use toolvouch_core::model::catalog::{self, Kind, List, Target};
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::read_only;
use toolvouch_core::suite::CallRequest;

use super::fixture_mistakes::not_listed;
use super::state::Session;
use crate::connector::traits::Reach;

/// What the user has allowed. By default, only read-only tools are really called.
#[derive(Clone, Default)]
pub struct CallPolicy {
    /// The tools that the user has named.
    pub tools: Vec<String>,
    pub allows_writes: bool,
    /// The tools that must not be called, whatever else is allowed.
    pub skipped: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Network {
    Live,
    /// No request leaves the sandbox.
    Mocked,
}

impl CallPolicy {
    fn allows(&self, tool: &str) -> bool {
        self.allows_writes || self.tools.iter().any(|named| named == tool)
    }

    fn respect_skips(&self, tool: &str) -> Result<(), String> {
        match self.skipped.iter().any(|skipped| skipped == tool) {
            true => Err("It is skipped".to_owned()),
            false => Ok(()),
        }
    }

    /// Whether the tool may really be called, with any arguments. The error is why not.
    pub(crate) fn permit(&self, session: &Session, tool: &Value) -> Result<(), String> {
        self.respect_skips(catalog::name(tool))?;
        session
            .connector
            .write_risk(tool)
            .filter(|_| !self.allows(catalog::name(tool)))
            .map_or(Ok(()), Err)
    }

    /// For a fixture that is repeated. A tool that is not listed is not known to be read-only.
    pub(crate) fn permit_request(
        &self,
        session: &Session,
        request: &CallRequest,
    ) -> Result<(), String> {
        let target = &request.target;
        self.respect_skips(&target.name)?;
        let is_mocked = request.mocks.is_some() && session.connector.supports_mocks();
        if target.kind != Kind::Tool || is_mocked || self.allows(&target.name) {
            return Ok(());
        }
        self.permit(session, session.tool(target).ok_or("Its tool is not listed")?)
    }

    /// Whether the tool's author accepts calls with arguments that the user did not write.
    pub(crate) fn respect_author(&self, session: &Session, tool: &str) -> Result<(), String> {
        match session.connector.health_check(tool) {
            Some(author) if author.skip_execution && !self.allows(tool) => {
                Err("Its author sets `skipExecution`".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// For the many generated calls of `probe` and `init`.
    pub(crate) fn permit_exploring(
        &self,
        session: &Session,
        tool: &Value,
    ) -> Result<Network, String> {
        let name = catalog::name(tool);
        self.respect_skips(name)?;
        self.respect_author(session, name)?;
        if session.connector.supports_mocks() && !self.allows(name) {
            return Ok(Network::Mocked);
        }
        self.permit(session, tool).map(|()| Network::Live)
    }

    /// For the one generated call of a health check.
    pub(crate) fn permit_health_check(
        &self,
        session: &Session,
        tool: &Value,
    ) -> Result<Network, String> {
        let Err(reason) = self.permit(session, tool) else { return Ok(Network::Live) };
        match session.connector.reach() {
            Reach::Unknown => Err(reason),
            // A public host may accept a write with no credentials.
            Reach::PublicHosts if read_only::writing_word(catalog::name(tool)).is_none() => {
                Ok(Network::Live)
            }
            Reach::PublicHosts | Reach::PrivateHosts => Ok(Network::Mocked),
        }
    }

    /// The message and the fix, if the user named a tool that is not listed.
    pub(crate) fn unknown_tool(&self, tools: &List) -> Option<(String, String)> {
        let name = self.tools.iter().chain(&self.skipped).find(|name| tools.get(name).is_none())?;
        Some(not_listed(&Target { kind: Kind::Tool, name: name.clone() }, tools))
    }

    /// The warning for a tool that is left out because its `readOnlyHint` is not believed.
    pub(crate) fn doubtful_hint(&self, tools: &List, tool: &Value) -> Option<Violation> {
        let name = catalog::name(tool);
        let doubt = read_only::doubt(tool).filter(|_| !self.allows(name))?;
        self.respect_skips(name).ok()?;
        let message =
            format!("`{name}` is marked `readOnlyHint`, but {doubt}, so it was not called");
        Some(
            Violation::new(Rule::DOUBTFUL_READ_ONLY, message)
                .at(format!("/tools/{}", tools.position(name)?)),
        )
    }
}
