//! What the executor tells whoever keeps logs and health.

use std::sync::Arc;

use serde_json::{Value, json};
use toolvouch_core::analysis::classify::Rules;
use toolvouch_core::analysis::drift::Snapshot;
use toolvouch_core::analysis::health::{Listed, Observation, Package};
use toolvouch_core::judge;
use toolvouch_core::model::call_log::CallLog;
use toolvouch_core::model::catalog::{self, Kind, List};
use toolvouch_core::model::outcome::{Answer, Outcome};
use toolvouch_core::model::unflagged_error;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::suite::Fixture;

use crate::executor::Purpose;
use crate::javascript::NpmTools;

/// It must not wait for anything.
pub type Sink = Arc<dyn Fn(Report) + Send + Sync>;

pub enum Report {
    /// With what it says about the tool's health, if anything.
    Call(Box<Redacted<CallLog>>, Option<Observation>),
    Opened(Box<Opening>),
}

/// What opening a connector showed of its tools.
#[derive(Clone, Default)]
pub struct Opening {
    pub package: Package,
    /// Email addresses, which are not redacted.
    pub maintainers: Vec<String>,
    /// If it failed, these are the tools that it is known to have, which may be none.
    pub tools: Vec<Listed>,
    /// It has no tools but these.
    pub is_complete: bool,
    pub failure: Option<Observation>,
    pub snapshot: Option<Arc<Snapshot>>,
}

impl Opening {
    pub(crate) fn of_package(tools: &NpmTools, rules: &Rules, redactor: &Redactor) -> Self {
        let manifest = tools.package.manifest();
        let package = Package {
            npm_package_name: manifest.name.clone(),
            npm_version: Some(manifest.version.clone()),
            category: manifest.category.clone(),
            env: manifest
                .env
                .iter()
                .map(|variable| redactor.reply(&json!(variable)).into_inner())
                .collect(),
            is_official: false,
        };
        let listed = tools.description.tools.iter().map(|tool| Listed {
            failure: NpmTools::failure_of(tool)
                .and_then(|outcome| Observation::of(&outcome, rules, redactor)),
            ..listed(&tool.name, tool.description.as_deref(), tool.input_schema.as_ref(), redactor)
        });
        Self {
            package: redactor.redact(package).into_inner(),
            maintainers: manifest.maintainers.clone(),
            tools: listed.collect(),
            ..Self::default()
        }
    }

    pub(crate) fn of_list(name: &str, list: &List, redactor: &Redactor) -> Self {
        let tools = list.items.iter().map(|tool| {
            listed(
                catalog::name(tool),
                tool["description"].as_str(),
                tool.get("inputSchema"),
                redactor,
            )
        });
        Self {
            package: Package { npm_package_name: name.to_owned(), ..Package::default() },
            tools: tools.collect(),
            ..Self::default()
        }
    }
}

/// A schema keeps its fields, whatever they are named, and loses only the secrets in use.
fn listed(
    name: &str,
    description: Option<&str>,
    schema: Option<&Value>,
    redactor: &Redactor,
) -> Listed {
    Listed {
        name: CallLog::tool_name(name, redactor),
        description: description.map(|text| redactor.excerpt(text, 2_000)),
        input_schema: schema
            .filter(|schema| schema.to_string().len() <= Listed::MAX_SCHEMA_BYTES)
            .map(|schema| redactor.reply(schema).into_inner()),
        failure: None,
    }
}

impl Report {
    pub(crate) fn of_call(
        fixture: &Fixture,
        purpose: Purpose,
        outcome: &Outcome,
        rules: &Rules,
        redactor: &Arc<Redactor>,
    ) -> Self {
        // The redactor must know the secrets that this answer gives away before it sees the answer.
        outcome.answer.iter().for_each(|answer| drop(judge::capture(fixture, answer, redactor)));
        let params = fixture.args.clone().into();
        let log = CallLog::of(&fixture.target, &params, outcome, rules, redactor);
        let is_expected_refusal = outcome.answer.as_ref().is_ok_and(Answer::is_refusal)
            && judge::is_as_declared(fixture, outcome, rules);
        let ran_as_for_users = match purpose {
            Purpose::Work => fixture.is_live(),
            Purpose::Offline => !outcome.has_made_a_request(),
            Purpose::Cleanup => false,
        };
        let is_telling = ran_as_for_users
            && fixture.target.kind == Kind::Tool
            && !is_expected_refusal
            && !outcome.answer.as_ref().is_ok_and(unflagged_error::is_in);
        let observation = is_telling
            .then(|| Observation::of(outcome, rules, &Redactor::for_call(redactor, &params)));
        Self::Call(Box::new(log), observation.flatten())
    }
}
