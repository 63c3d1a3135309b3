//! Which tools may be called with arguments that nobody wrote.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use toolvouch_core::model::catalog::{self, Kind, List, Target};
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::read_only;
use toolvouch_core::suite::{Fixture, Mock};
use toolvouch_npm::Tool;

use crate::executor::{Backend, Executor};
use crate::opening::not_listed;
use crate::{call_policy, calls};

#[derive(Clone, Default)]
pub struct Permission {
    /// The tools that the user has named.
    pub tools: Vec<String>,
    pub allows_writes: bool,
}

/// How a tool may be called.
pub struct Leave {
    /// What answers its `fetch`, as a suite has them. None lets it reach the network.
    pub mocks: Option<Value>,
    /// The arguments of a fixture of its own that should succeed this way.
    pub known: Option<Map<String, Value>>,
    /// That fixture needs no other before it.
    pub is_known_good: bool,
}

impl Permission {
    /// The message and the fix, if a name is of no tool.
    pub(super) fn unknown_name(&self, tools: &List) -> Option<(String, String)> {
        let name = self.tools.iter().find(|name| tools.get(name).is_none())?;
        Some(not_listed(&Target { kind: Kind::Tool, name: name.clone() }, tools))
    }

    /// The warning for a tool that is left out because its `readOnlyHint` is not believed.
    pub(super) fn doubt(&self, tools: &List, tool: &Value) -> Option<Violation> {
        let name = catalog::name(tool);
        let doubt = read_only::doubt(tool).filter(|_| !self.grants(name))?;
        let message =
            format!("`{name}` is marked `readOnlyHint`, but {doubt}, so it was not called");
        Some(
            Violation::new(Rule::DOUBTFUL_READ_ONLY, message)
                .at(format!("/tools/{}", tools.position(name)?)),
        )
    }

    fn grants(&self, name: &str) -> bool {
        self.allows_writes || self.tools.iter().any(|named| named == name)
    }

    /// The error is why it may not be called at all.
    pub(super) fn leave(
        &self,
        executor: &Executor<'_>,
        tool: &Value,
        fixtures: &[Fixture],
    ) -> Result<Leave, String> {
        let name = catalog::name(tool);
        let is_skipped = |tool: &Tool| tool.health_check.skip_execution;
        let is_mocked = match &executor.backend {
            _ if self.grants(name) => false,
            Backend::Server(_) => call_policy::may_write(executor, tool).map_or(Ok(false), Err)?,
            Backend::Npm(tools) if tools.tool(name).is_some_and(is_skipped) => {
                return Err("Its author sets `skipExecution`".to_owned());
            }
            Backend::Code(_) | Backend::Npm(_) => true,
        };
        let own = fixtures.iter().enumerate().filter(|(_, fixture)| {
            (fixture.target.kind, fixture.target.name.as_str()) == (Kind::Tool, name)
                && fixture.is_known_good
                && fixture.needs.is_empty()
        });
        let known = own.min_by_key(|(_, fixture)| fixture.mocks.is_some() != is_mocked);
        let is_known_good = known.is_some_and(|(position, fixture)| {
            fixture.is_live()
                && !call_policy::reads_what_is_written(executor, fixture, &fixtures[..position])
        });
        let known = known.and_then(|(_, fixture)| calls::fill(fixture, HashMap::new()).ok());
        let own_mocks = known.iter().flat_map(|fixture| fixture.mocks.iter().flatten());
        Ok(Leave {
            mocks: is_mocked.then(|| json!(own_mocks.map(Mock::written).collect::<Vec<_>>())),
            known: known.map(|fixture| fixture.args),
            is_known_good: is_known_good && !is_mocked,
        })
    }
}
