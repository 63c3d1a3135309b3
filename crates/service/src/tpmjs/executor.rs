//! The TPMJS executor protocol, in the shapes of its version 1.1: a published package's tool, run
//! on request.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use toolvouch_core::analysis::classify::Category;
use toolvouch_core::model::call_log::CallStatus;
use toolvouch_core::model::catalog::{self};
use toolvouch_core::model::outcome::Stage;
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::model::step::Status;
use toolvouch_core::suite::{CallRequest, ConnectorConfig, NpmSource, Source, Template};
use toolvouch_core::{json, words};
use toolvouch_engine::javascript::Spec;
use toolvouch_engine::{
    Context, INVALID_TOOL, InteractiveSession, JavaScriptReply, Job, TOOL_NOT_FOUND,
};

use crate::auth::access::Edit;
use crate::connectors::jobs::Jobs;
use crate::executions::collector::Collector;
use crate::executions::origin::{self, Origin};
use crate::health::tool::Owner;
use crate::sessions::called;
use crate::{Access, Caller, Code, Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub package_name: String,
    /// The tool. `/list-exports` takes none.
    pub name: Option<String>,
    /// The same as `name`.
    pub export_name: Option<String>,
    /// Default: `latest`.
    pub version: Option<String>,
    pub params: Option<Map<String, Value>>,
    /// Each value is treated as a secret.
    pub env: Option<BTreeMap<String, Value>>,
}

/// The result of running a tool. A failure of the tool is also returned in this form.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ExecutorReply")]
pub struct Reply {
    pub success: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Value>,
    /// `{name, description, inputSchema}`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exports: Option<Vec<String>>,
    /// `{name, isValidTool, description?}`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<Value>>,
    /// Text in version 1.1, and `{code, message}` in 1.0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_stage: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retryable: Option<bool>,
    pub execution_time_ms: u64,
    /// The tool was run, and this says why it could not be logged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

impl Reply {
    pub fn failure(
        stage: &'static str,
        code: &'static str,
        message: &str,
        retryable: bool,
    ) -> Self {
        Self {
            error: Some(message.into()),
            error_stage: Some(stage),
            error_code: Some(code),
            retryable: Some(retryable),
            ..Self::default()
        }
    }

    fn not_opened(report: &ConnectorReport) -> Self {
        match called::stop_of(report) {
            step if step.status == Status::CouldNotRun => {
                Self::failure("executor", "EXECUTOR_UNAVAILABLE", &step.message, true)
            }
            step => Self::failure("load", "PACKAGE_IMPORT_FAILED", &step.message, false),
        }
    }
}

impl From<JavaScriptReply> for Reply {
    fn from(JavaScriptReply { returned, log, stage }: JavaScriptReply) -> Self {
        let Some(error) = log.error.as_ref().filter(|_| returned.is_none()) else {
            return Self {
                success: true,
                output: returned.map(|output| output.into_inner()),
                ..Self::default()
            };
        };
        let (stage, code) = match (stage, error.category, error.kind.as_str()) {
            (_, Category::Checker, _) => ("executor", "EXECUTOR_INTERNAL_ERROR"),
            (Stage::Load, _, TOOL_NOT_FOUND) => ("load", "TOOL_NOT_FOUND"),
            (Stage::Load, Category::Config, kind) if kind != INVALID_TOOL => {
                ("load", "TOOL_CONFIGURATION_REQUIRED")
            }
            (Stage::Load, ..) => ("load", "INVALID_TOOL"),
            _ if log.status == CallStatus::Timeout => ("execute", "EXECUTION_TIMEOUT"),
            _ => ("execute", "TOOL_EXECUTION_FAILED"),
        };
        Self::failure(
            stage,
            code,
            &error.message,
            matches!(error.category, Category::Transient | Category::Checker),
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    Execute,
    Describe,
    List,
}

pub async fn execute(access: Access<Edit>, request: Request) -> Result<Reply> {
    perform(&access, request, Work::Execute).await
}

pub async fn describe(access: Access<Edit>, request: Request) -> Result<Reply> {
    perform(&access, request, Work::Describe).await
}

pub async fn list_exports(access: Access<Edit>, request: Request) -> Result<Reply> {
    perform(&access, request, Work::List).await
}

async fn perform(caller: &Caller, request: Request, work: Work) -> Result<Reply> {
    let package =
        format!("{}@{}", request.package_name, request.version.as_deref().unwrap_or("latest"));
    Spec::published(&package)
        .map_err(|error| Error::new(Code::BadRequest, error.message).fix(error.fix))?;
    let name = request
        .name
        .or(request.export_name)
        .filter(|name| !name.is_empty())
        .or((work == Work::List).then(String::new));
    let name = name.ok_or_else(|| {
        Error::new(Code::BadRequest, "The request names no tool").fix("Give `name`.")
    })?;
    let call = CallRequest::tool(&name, request.params.unwrap_or_default());
    let jobs = Jobs::of(caller).await?;
    let _slot = caller.service.admission.enter(&caller.workspace).await?;
    let redactor = jobs.new_redactor();
    let started = std::time::Instant::now();
    // As literals, so that a request cannot name one of the workspace's secrets.
    let env = request.env.into_iter().flatten().map(|(name, value)| {
        redactor.add_secret(&json::to_text(&value));
        (name, Template::literal(json::to_text(&value)))
    });
    let source = NpmSource {
        package,
        env: env.collect(),
        exports: (work != Work::List).then(|| vec![name]),
        ..NpmSource::default()
    };
    let origin = Origin {
        connector: Some(format!("npm:{}", request.package_name)),
        owner: Some(Owner::Package(request.package_name.clone())),
        source: origin::Source::Executor,
        ..Origin::of_a_test(&caller.workspace)
    };
    let listener = Collector::new(&caller.service, origin);
    let first_call = (work == Work::Execute).then_some(&call);
    let listener = if first_call.is_some() {
        listener.awaiting(call.target.clone(), call.args.clone().into(), &redactor)
    } else {
        listener
    };
    let job = Job {
        sink: listener.sink(),
        ..jobs.job_of(
            ConnectorConfig::new(request.package_name, "".as_ref(), Some(Source::Npm(source))),
            false,
        )
    };
    let context = Context::new(job, &redactor, &caller.service.javascript);
    let reply = match InteractiveSession::open(context, first_call, drop).await {
        Err(report) => Reply::not_opened(&report),
        Ok(session) if work == Work::Execute => session.call_javascript(&call).await.into(),
        Ok(session) if work == Work::Describe => {
            match (session.load_failure(&call), session.describe()["tools"].get(0)) {
                (Some(defect), _) => defect.into(),
                (None, tool) => Reply { success: true, tool: tool.cloned(), ..Reply::default() },
            }
        }
        Ok(session) => listing(&session),
    };
    let warning = listener.finish().await.warning;
    Ok(Reply { execution_time_ms: words::millis(started.elapsed()), warning, ..reply })
}

fn listing(session: &InteractiveSession) -> Reply {
    let described = session.describe();
    let tools = toolvouch_core::json::items(&described["tools"]).iter().map(|tool| {
        let call = CallRequest::tool(catalog::name(tool), Map::new());
        let defect = session.load_failure(&call).map(Reply::from);
        let is_valid =
            defect.is_none_or(|defect| defect.error_code == Some("TOOL_CONFIGURATION_REQUIRED"));
        let mut entry = json!({ "name": tool["name"], "isValidTool": is_valid });
        if let Some(description) = tool.get("description") {
            entry["description"] = description.clone();
        }
        entry
    });
    let others = session.exports().iter().filter(|export| {
        session.catalog().tools.names().all(|name| name.split('.').next() != Some(export))
    });
    let tools = tools.chain(others.map(|export| json!({ "name": export, "isValidTool": false })));
    Reply {
        success: true,
        exports: Some(session.exports().to_vec()),
        tools: Some(tools.collect()),
        ..Reply::default()
    }
}
