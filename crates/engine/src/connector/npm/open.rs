//! Opens an npm package, which means installing and importing it.

use std::time::Instant;

use futures_util::future::BoxFuture;
use serde_json::json;
use toolvouch_core::analysis::health::{Listed, Observation, Package};
use toolvouch_core::model::outcome::Cause;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::words;

use super::connection::NpmConnector;
use super::settings::NpmSettings;
use crate::connector::traits::{ConnectorSettings, Opened};
use crate::context::Context;
use crate::recorder::Recorder;
use crate::sink::{self, Opening};

impl ConnectorSettings for NpmSettings {
    fn open(self: Box<Self>, recorder: &mut Recorder) -> BoxFuture<'_, Option<Opened>> {
        Box::pin(open(*self, recorder))
    }
}

async fn open(settings: NpmSettings, recorder: &mut Recorder) -> Option<Opened> {
    let started = Instant::now();
    let context = Context::clone(recorder);
    recorder.identity.transport = Some("deno".to_owned());
    recorder.opening =
        Some(Opening::named(settings.spec.name().unwrap_or(&context.job.connector.name)));
    // A request to the executor names one export, and says nothing about the others.
    let is_complete = settings.exports.is_none() || context.job.version.is_some();
    let loaded = NpmConnector::load(settings, context.clone()).await.and_then(|connector| {
        let manifest = connector.package.manifest();
        let name = format!("{} {}", manifest.name, manifest.version);
        recorder.identity.server = Some(context.redactor.excerpt(&name, 300));
        if context.job.sink.is_some() {
            recorder.opening = Some(Opening { is_complete, ..describe(&connector, &context) });
        }
        connector.import_failure().map_or(Ok(connector), Err)
    });
    let connector = match loaded {
        Ok(connector) => connector,
        Err(failure) => {
            let step = if failure.cause == Cause::Checker { Step::Config } else { Step::Reachable };
            recorder.set(recorder.failure(step, &failure).taking(started.elapsed()));
            recorder.open_failure = Some(failure);
            return None;
        }
    };
    let reachable =
        StepReport::new(Step::Reachable, Status::Passed, "The package installs and imports");
    recorder.set(reachable.taking(started.elapsed()));
    recorder.set(StepReport::new(
        Step::Auth,
        Status::NotApplicable,
        "An npm package has no sign-in",
    ));
    // A factory that throws may only want a key, so that is left for its calls to show.
    let tools = &connector.description.tools;
    let missing = tools.iter().find_map(|tool| NpmConnector::failure_of(tool)?.answer.err());
    recorder.set(match missing {
        Some(failure) => recorder.failure(Step::ToolsList, &failure),
        None => StepReport::new(Step::ToolsList, Status::Passed, words::count(tools.len(), "tool")),
    });
    Some(Opened { catalog: connector.catalog(), connector: Box::new(connector) })
}

fn describe(connector: &NpmConnector, Context { job, redactor, .. }: &Context) -> Opening {
    let manifest = connector.package.manifest();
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
    let tools = connector.description.tools.iter().map(|tool| Listed {
        failure: NpmConnector::failure_of(tool)
            .and_then(|outcome| Observation::of(&outcome, &job.rules, redactor)),
        ..sink::listed(
            &tool.name,
            tool.description.as_deref(),
            tool.input_schema.as_ref(),
            redactor,
        )
    });
    Opening {
        package: redactor.redact(package).into_inner(),
        maintainers: manifest.maintainers.clone(),
        tools: tools.collect(),
        ..Opening::default()
    }
}
