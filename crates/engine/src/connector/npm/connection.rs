//! Calls to the tools of an npm package.

use std::time::Duration;

use futures_util::future::BoxFuture;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use toolvouch_core::analysis::classify::{self, Category};
use toolvouch_core::model::catalog::{self, Catalog, List};
use toolvouch_core::model::outcome::{CallFailure, Cause, Outcome};
use toolvouch_core::suite::CallRequest;
use toolvouch_npm::{Call, Description, HealthCheck, Listing, LoadError, Package, Tool};

use super::outcome::{checker_failure, not_imported, outcome_of};
use super::settings::NpmSettings;
use crate::connector::traits::{Connector, Reach, unless_read_only};
use crate::context::Context;
use crate::javascript::result::fail_hidden_mismatch;
use crate::javascript::sealed::placeholder_secret;

pub struct NpmConnector {
    pub package: Package,
    pub description: Description,
    settings: NpmSettings,
    context: Context,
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

impl NpmConnector {
    /// A package whose import fails is returned too, since it may still name its tools.
    pub async fn load(settings: NpmSettings, context: Context) -> Result<Self, CallFailure> {
        let no_cache = || {
            CallFailure::new(
                Cause::Checker,
                "This user has no cache folder to install packages in",
                "Name one in `TOOLVOUCH_CACHE`.",
            )
        };
        let package = context
            .javascript
            .npm(settings.project.clone())
            .ok_or_else(no_cache)?
            .load(&settings.spec)
            .await
            .map_err(|error| match &error {
                LoadError::Fault(fault) => checker_failure(fault),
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
        let description =
            package.describe(listing).await.map_err(|fault| checker_failure(&fault))?;
        Ok(Self { package, description, settings, context })
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.description.tools.iter().find(|tool| tool.name == name)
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

    async fn run(&self, request: &CallRequest, timeout: Duration) -> Outcome {
        let rules = &self.context.job.rules;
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
        for name in &request.mock_keys {
            if env.iter().all(|(given, _)| given != name) {
                env.push((name.clone(), placeholder_secret(name)));
            }
        }
        env.retain(|(name, _)| !request.withhold.contains(name));
        let call = Call {
            tool: &request.target.name,
            params: &request.args.clone().into(),
            env: &env,
            mocks: request.mocks.as_deref(),
            timeout: Some(timeout),
            network: &self.settings.network,
            is_config: &is_config,
        };
        match self.package.execute(call).await {
            Ok(ran) => {
                self.context.javascript.note_isolation(ran.isolation.name());
                let outcome = Outcome {
                    console: ran.console,
                    ..outcome_of(ran.result, &ran.requests, ran.time)
                };
                fail_hidden_mismatch(outcome, request.mocks.as_deref(), &ran.mock_use)
            }
            Err(fault) => Outcome::new(Duration::ZERO, Err(checker_failure(&fault))),
        }
    }

    /// The outcome of calling a tool that could not be created.
    pub fn failure_of(tool: &Tool) -> Option<Outcome> {
        Some(outcome_of(Err(tool.failure.clone()?), &[], Duration::ZERO))
    }

    pub fn import_failure(&self) -> Option<CallFailure> {
        self.description.import_error.as_ref().map(not_imported)
    }
}

impl Connector for NpmConnector {
    fn call<'a>(
        &'a self,
        request: &'a CallRequest,
        _: Option<&'a Value>,
        timeout: Duration,
    ) -> BoxFuture<'a, Outcome> {
        Box::pin(self.run(request, timeout))
    }

    fn write_risk(&self, _: &Value) -> Option<String> {
        unless_read_only(&self.context.job.connector)
    }

    fn reach(&self) -> Reach {
        match self.settings.opens_private_hosts {
            _ if !self.settings.env.is_empty() => Reach::Unknown,
            true => Reach::PrivateHosts,
            false => Reach::PublicHosts,
        }
    }

    fn declared_schema<'a>(&'a self, tool: &'a Value) -> Option<&'a Value> {
        self.tool(catalog::name(tool))?.input_schema.as_ref()
    }

    fn server_info(&self) -> Value {
        let manifest = self.package.manifest();
        json!({ "name": manifest.name, "version": manifest.version })
    }

    /// Each call has a process of its own.
    fn isolated_calls(&self) -> usize {
        4
    }

    fn supports_mocks(&self) -> bool {
        true
    }

    fn secrets(&self) -> Vec<(String, String)> {
        self.settings
            .env
            .iter()
            .map(|(name, value)| (name.clone(), value.expose_secret().to_owned()))
            .collect()
    }

    fn expected_settings(&self) -> Vec<String> {
        self.package.manifest().env.iter().map(|variable| variable.name.clone()).collect()
    }

    fn health_check(&self, tool: &str) -> Option<&HealthCheck> {
        Some(&self.tool(tool)?.health_check)
    }

    fn load_failure(&self, tool: &str) -> Option<Outcome> {
        Self::failure_of(self.tool(tool)?)
    }

    fn exports(&self) -> Option<&[String]> {
        Some(&self.description.exports)
    }
}
