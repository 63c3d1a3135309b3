//! Which tools may be called with arguments that nobody wrote.

use serde_json::{Value, json};
use toolvouch_core::catalog::{self, Kind, List, Target};
use toolvouch_core::suite::{Fixture, Mock};
use toolvouch_npm::Tool;

use crate::executor::{Backend, Executor};
use crate::opening::not_listed;

#[derive(Clone, Default)]
pub struct Permission {
    /// The tools that the user has named.
    pub tools: Vec<String>,
    pub allows_writes: bool,
}

/// How a tool may be called.
pub struct Leave<'a> {
    /// What answers its `fetch`, as a suite has them. None lets it reach the network.
    pub mocks: Option<Value>,
    /// A fixture of its own that should succeed this way.
    pub known: Option<&'a Fixture>,
}

impl Permission {
    /// The message and the fix, if a name is of no tool.
    pub(super) fn unknown_name(&self, tools: &List) -> Option<(String, String)> {
        let name = self.tools.iter().find(|name| tools.get(name).is_none())?;
        Some(not_listed(&Target { kind: Kind::Tool, name: name.clone() }, tools))
    }

    /// The error is why it may not be called at all.
    pub(super) fn leave<'a>(
        &self,
        executor: &Executor<'_>,
        tool: &Value,
        fixtures: &'a [Fixture],
    ) -> Result<Leave<'a>, &'static str> {
        let name = catalog::name(tool);
        let is_granted = self.allows_writes || self.tools.iter().any(|named| named == name);
        let is_skipped = |tool: &Tool| tool.health_check.skip_execution;
        let is_mocked = match &executor.backend {
            _ if is_granted => false,
            Backend::Server(_) if catalog::is_read_only(tool) => false,
            Backend::Server(_) => return Err("Not marked `readOnlyHint`"),
            Backend::Npm(tools) if tools.tool(name).is_some_and(is_skipped) => {
                return Err("Its author sets `skipExecution`");
            }
            Backend::Code(_) | Backend::Npm(_) => true,
        };
        let own = fixtures.iter().filter(|fixture| {
            (fixture.target.kind, fixture.target.name.as_str()) == (Kind::Tool, name)
                && !fixture.expect_error
                && fixture.needs.is_empty()
        });
        let known = own.min_by_key(|fixture| fixture.mocks.is_some() != is_mocked);
        let own_mocks = known.and_then(|fixture| fixture.mocks.as_ref()).into_iter().flatten();
        Ok(Leave { mocks: is_mocked.then(|| json!(own_mocks.map(Mock::written).collect::<Vec<_>>())), known })
    }
}
