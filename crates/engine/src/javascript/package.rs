//! An npm package as a connector. Its results are read as a JavaScript tool's are.

use std::path::PathBuf;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use toolvouch_core::analysis::classify::{self, Category, Rules};
use toolvouch_core::model::catalog::{Catalog, List};
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::outcome::{Arguments, CallFailure, Cause, Guest, Outcome, Stage};
use toolvouch_core::suite::Fixture;
use toolvouch_npm::{
    Call, Description, Exchange, Failure, Fault, Listing, LoadError, Network, Package, Spec, Tool,
};

use super::JavaScript;
use super::tool::{self, as_a_call};

/// The types of the errors for a name that is no export, and for an export that is no tool.
pub const TOOL_NOT_FOUND: &str = "ToolNotFound";
pub const INVALID_TOOL: &str = "InvalidTool";

pub struct NpmSettings {
    pub spec: Spec,
    pub project: Option<PathBuf>,
    pub env: Vec<(String, SecretString)>,
    pub exports: Option<Vec<String>>,
    pub network: Network,
}

pub struct NpmTools {
    pub package: Package,
    pub description: Description,
    pub(crate) settings: NpmSettings,
}

fn checkers(fault: &Fault) -> CallFailure {
    CallFailure::new(Cause::Checker, fault.to_string(), fault.fix())
}

/// With the defaults that the package declares for what it was not given.
fn env_of(settings: &NpmSettings, package: &Package) -> Vec<(String, String)> {
    let given =
        settings.env.iter().map(|(name, value)| (name.clone(), value.expose_secret().to_owned()));
    let declared = package
        .manifest()
        .env
        .iter()
        .filter(|variable| settings.env.iter().all(|(name, _)| *name != variable.name));
    given
        .chain(
            declared
                .filter_map(|variable| Some((variable.name.clone(), variable.default.clone()?))),
        )
        .collect()
}

impl NpmTools {
    /// A package whose import fails is returned too, since it may still name its tools.
    pub async fn load(settings: NpmSettings, javascript: &JavaScript) -> Result<Self, CallFailure> {
        let no_cache = || {
            CallFailure::new(
                Cause::Checker,
                "This user has no cache folder to install packages in",
                "Name one in `TOOLVOUCH_CACHE`.",
            )
        };
        let package = javascript
            .npm(settings.project.clone())
            .ok_or_else(no_cache)?
            .load(&settings.spec)
            .await
            .map_err(|error| match &error {
                LoadError::Fault(fault) => checkers(fault),
                _ => CallFailure::new(
                    Cause::Unusable,
                    "The package cannot be installed",
                    error.fix(),
                )
                .quoting(error.to_string()),
            })?;
        let listing = Listing {
            env: &env_of(&settings, &package),
            exports: settings.exports.as_deref(),
            network: &settings.network,
        };
        let description = package.describe(listing).await.map_err(|fault| checkers(&fault))?;
        Ok(Self { package, description, settings })
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.description.tools.iter().find(|tool| tool.name == name)
    }

    pub fn is_given_env(&self) -> bool {
        !self.settings.env.is_empty()
    }

    pub fn catalog(&self) -> Catalog {
        let tools = self.description.tools.iter().map(|tool| {
            let mut definition = json!({ "name": tool.name, "inputSchema": tool.input_schema.clone().unwrap_or(json!({ "type": "object" })) });
            if let Some(description) = &tool.description {
                definition["description"] = description.as_str().into();
            }
            definition
        });
        Catalog { tools: List::new(tools.collect(), false), ..Catalog::default() }
    }

    pub async fn call(
        &self,
        javascript: &JavaScript,
        fixture: &Fixture,
        timeout: Duration,
        rules: &Rules,
    ) -> Outcome {
        let is_config = |refusal: toolvouch_npm::Refusal<'_>| {
            let outcome = outcome_of(
                refusal.result.cloned().map_err(Clone::clone),
                refusal.requests,
                Duration::ZERO,
            );
            // Another way of giving it a key would not open the network.
            outcome.blocked_request.is_none()
                && classify::outcome(&outcome, rules)
                    .is_some_and(|found| found.category == Category::Config)
        };
        let mut env = env_of(&self.settings, &self.package);
        for name in &fixture.mock_keys {
            if env.iter().all(|(given, _)| given != name) {
                env.push((name.clone(), super::placeholder_secret(name)));
            }
        }
        env.retain(|(name, _)| !fixture.withhold.contains(name));
        let call = Call {
            tool: &fixture.target.name,
            params: &fixture.args.clone().into(),
            env: &env,
            mocks: fixture.mocks.as_deref(),
            timeout: Some(timeout),
            network: &self.settings.network,
            is_config: &is_config,
        };
        match self.package.execute(call).await {
            Ok(ran) => {
                javascript.note_isolation(ran.isolation.name());
                let outcome = Outcome {
                    console: ran.console,
                    ..outcome_of(ran.result, &ran.requests, ran.time)
                };
                tool::fail_hidden_mismatch(outcome, fixture.mocks.as_deref(), &ran.mock_use)
            }
            Err(fault) => Outcome::new(Duration::ZERO, Err(checkers(&fault))),
        }
    }

    /// What a call would come to, for a tool that could not be made.
    pub fn failure_of(tool: &Tool) -> Option<Outcome> {
        Some(outcome_of(Err(tool.failure.clone()?), &[], Duration::ZERO))
    }

    pub fn import_failure(&self) -> Option<CallFailure> {
        self.description.import_error.as_ref().map(not_imported)
    }
}

fn not_imported(error: &GuestError) -> CallFailure {
    let cause = if error.is_from_sandbox && error.kind == GuestError::TIMEOUT {
        Cause::TimedOut
    } else {
        Cause::Unusable
    };
    let fix = "If it asks for a variable, set that in `env`. Otherwise this is a fault in the package, for its maintainers to fix.";
    CallFailure::new(cause, "The package cannot be imported", fix)
        .quoting(format!("{}: {}", error.kind, error.message))
}

fn is_refusal(value: &Value) -> bool {
    tool::is_refusal(value) || value.as_str().is_some_and(|text| text.starts_with("Error"))
}

fn outcome_of(
    result: Result<Value, Failure>,
    requests: &[Exchange],
    duration: Duration,
) -> Outcome {
    let stage = result.as_ref().err().map(|failure| failure.stage);
    let absent = |kind: &str, error| GuestError { kind: kind.to_owned(), ..error };
    let result = result.map_err(|Failure { stage, error }| match stage {
        toolvouch_npm::Stage::NotFound => absent(TOOL_NOT_FOUND, error),
        toolvouch_npm::Stage::NotATool => absent(INVALID_TOOL, error),
        _ => error,
    });
    let unloaded = result.as_ref().err().and_then(|error| match stage? {
        toolvouch_npm::Stage::Import => Some(not_imported(error)),
        toolvouch_npm::Stage::NotFound | toolvouch_npm::Stage::NotATool => Some(
            CallFailure::new(
                Cause::Unusable,
                "The package names a tool that it does not have",
                "Correct `exports`, or the `tpmjs` field of its package.json.",
            )
            .quoting(&error.message),
        ),
        _ => None,
    });
    let called =
        as_a_call(Guest { result, memory_used: None, cpu_time: None }, duration, is_refusal);
    Outcome {
        stage: if unloaded.is_some() || stage == Some(toolvouch_npm::Stage::Creation) {
            Stage::Load
        } else {
            Stage::Execute
        },
        arguments: if stage == Some(toolvouch_npm::Stage::Arguments) {
            Arguments::Rejected
        } else {
            Arguments::Unchecked
        },
        blocked_request: requests.iter().find_map(|request| request.refused.clone()),
        is_cut_off: requests.last().is_some_and(|request| request.failed.is_some()),
        request_statuses: requests
            .iter()
            .map(|request| request.status.filter(|_| request.failed.is_none()))
            .collect(),
        answer: unloaded.map_or(called.answer, Err),
        ..called
    }
}
