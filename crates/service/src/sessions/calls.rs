//! Lists or calls a stored connector for a user. Each request gets a new connection, so that no
//! state passes between callers.

use std::time::Duration;

use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;
use toolvouch_core::model::catalog::{Kind, Target};
use toolvouch_core::model::finding::Finding;
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::suite::{CallRequest, Responses};
use toolvouch_engine::{Context, InteractiveSession, Job};
use toolvouch_store::connectors::Version;
use toolvouch_store::sealed::{self, Slot};

use crate::auth::access::{Edit, Read, Surface};
use crate::connectors::WhichVersion;
use crate::connectors::jobs::Jobs;
use crate::executions::collector::Collector;
use crate::executions::origin::{Origin, Source};
use crate::ids::hash;
use crate::json_types::Shaped;
use crate::time::DAY;
use crate::{Access, Caller, Code, Error, Notice, Result, Time};

/// Each item is exactly as the server sent it.
#[derive(JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    pub connector: String,
    pub protocol_version: Option<String>,
    pub transport: Option<String>,
    pub server_info: Value,
    pub tools: Vec<Value>,
    pub prompts: Vec<Value>,
    pub resources: Vec<Value>,
    pub resource_templates: Vec<Value>,
}

pub async fn capabilities(
    access: Access<Read>,
    WhichVersion { name, draft }: WhichVersion,
) -> Result<Shaped<Capabilities>> {
    let jobs = Jobs::of(&access).await?;
    let (version, is_draft) = jobs.version(&name, draft).await?;
    let _slot = access.service.admission.enter(&access.workspace).await?;
    describe(&access, &jobs, (&version, is_draft), Source::Api).await.map(Into::into)
}

pub(crate) async fn describe(
    caller: &Caller,
    jobs: &Jobs<'_>,
    (version, is_draft): (&Version, bool),
    source: Source,
) -> Result<Value> {
    let job = jobs.job(version);
    let redactor = jobs.new_redactor();
    let listener =
        Collector::new(&caller.service, Origin::of(&caller.workspace, &job, is_draft, source));
    let job = Job { sink: listener.sink(), follows_drift: source != Source::Gateway, ..job };
    let described = match InteractiveSession::open(
        Context::new(job, &redactor, &caller.service.javascript),
        None,
        drop,
    )
    .await
    {
        Ok(session) => {
            let described = session.describe();
            let failure = session.listing_failure();
            session.close().await;
            failure.map_or(Ok(described.into_inner()), |step| Err(refusal(&step)))
        }
        Err(report) => Err(refusal(&stop_of(&report))),
    };
    listener.finish().await;
    described
}

pub(crate) fn stop_of(report: &ConnectorReport) -> StepReport {
    let empty = || {
        StepReport::new(
            Step::Config,
            Status::CouldNotRun,
            "The connector has no `url`, `command` or code",
        )
        .with_fix("Give it one.")
    };
    report.first_problem().cloned().unwrap_or_else(empty)
}

pub(crate) fn refusal(step: &StepReport) -> Error {
    let code =
        if step.status == Status::CouldNotRun { Code::CouldNotRun } else { Code::ConnectorFailed };
    Error {
        fix: step.fix.clone(),
        ..Error::new(code, &step.message)
            .details(json!({ "step": step.step, "stderr": step.stderr }))
    }
}

/// Give exactly one of `tool`, `prompt` and `resource`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub name: String,
    pub tool: Option<String>,
    pub prompt: Option<String>,
    pub resource: Option<String>,
    #[serde(default)]
    pub args: Map<String, Value>,
    /// Call the draft, if there is one.
    #[serde(default)]
    pub draft: bool,
    /// Answers to the server's requests for input, in order. Any further request is declined.
    #[serde(default)]
    pub respond: Vec<Map<String, Value>>,
    /// Also return the wire transcript.
    #[serde(default)]
    pub transcript: bool,
    /// A time limit such as `5m`, up to an hour. Default: the connector's `timeout`.
    pub timeout: Option<String>,
    /// Any text that is unique among your open calls. `DELETE /api/calls/{id}` cancels the call.
    pub call_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Called {
    /// Null if the call could not be logged.
    pub execution_id: Option<String>,
    /// Set if the call was made but the server could not store all of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    pub version: Option<u32>,
    /// The result as the connector sent it, with secrets redacted. Null if there is an `error`.
    pub result: Value,
    /// The call was refused, or got no answer.
    pub is_error: bool,
    /// The tool refused the arguments, as `expect_error: true` requires. Any other error is a
    /// failure.
    pub is_fair_refusal: bool,
    /// The call was cancelled with `DELETE /api/calls/{id}`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cancelled: bool,
    /// A JSON-RPC error as it was sent, or `{step, message, fix}` if there was no answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Value>,
    pub duration_ms: u64,
    #[schemars(with = "Vec<toolvouch_core::model::execution::ConsoleEntry>")]
    pub console_output: Value,
    pub findings: Vec<Finding>,
    /// Each is `{atMs, kind, content}`, redacted. Present if it was requested and the connection
    /// was opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<Vec<Value>>,
}

pub async fn call(
    access: Access<Edit>,
    Call { name, tool, prompt, resource, args, draft, respond, transcript, timeout, call_id }: Call,
) -> Result<Called> {
    let mut targets = Kind::ALL
        .into_iter()
        .zip([tool, prompt, resource])
        .filter_map(|(kind, name)| Some(Target { kind, name: name? }));
    let (Some(target), None) = (targets.next(), targets.next()) else {
        return Err(Error::new(
            Code::BadRequest,
            "A call must name exactly one of `tool`, `prompt` and `resource`",
        ));
    };
    let jobs = Jobs::of(&access).await?;
    let (version, is_draft) = jobs.version(&name, draft).await?;
    let source = if access.surface == Surface::Console { Source::Console } else { Source::Api };
    let respond = Responses::InOrder(respond.into_iter().map(Value::Object).collect());
    let timeout = timeout.as_deref().map(read_timeout).transpose()?;
    let request = CallRequest { respond, timeout, ..CallRequest::new(target.clone(), args) };
    let open = call_id.map(|id| {
        access.service.open_calls.open(&access.id, &id).ok_or_else(|| {
            Error::new(Code::Conflict, "Another of your open calls has this `call_id`")
        })
    });
    let open = open.transpose()?;
    let cancellation = open.as_ref().map(|open| open.token.clone()).unwrap_or_default();
    let options = CallOptions { keeps_transcript: transcript, cancellation };
    let mut called = make(&access, &jobs, (&version, is_draft), request, source, options).await?;
    if let Err(error) = RecentCall::keep(&access, &name, &target, &called).await {
        called.warning.get_or_insert(format!(
            "The call ran, but its result was not stored for test scripts. {error}."
        ));
    }
    Ok(called)
}

fn read_timeout(text: &str) -> Result<Duration> {
    const MAX_TIMEOUT: Duration = Duration::from_secs(60 * 60);
    let timeout = humantime::parse_duration(text).ok();
    timeout.filter(|timeout| !timeout.is_zero() && *timeout <= MAX_TIMEOUT).ok_or_else(|| {
        Error::new(Code::Invalid, "`timeout` is not a valid duration")
            .fix("Write one such as `90s` or `5m`, up to an hour.")
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallId {
    /// The `call_id` of one of your open calls.
    pub id: String,
}

/// The call then answers with what it has so far. Only the node that makes the call knows of it.
pub async fn cancel(access: Access<Edit>, CallId { id }: CallId) -> Result<()> {
    match access.service.open_calls.cancel(&access.id, &id) {
        true => Ok(()),
        false => Err(Error::not_found("open call", id)
            .fix("Close the call's connection instead, which also cancels it.")),
    }
}

#[derive(Default)]
pub(crate) struct CallOptions {
    keeps_transcript: bool,
    cancellation: CancellationToken,
}

/// A connector's failure is an answer like any other. What the server itself lacks is an error.
pub(crate) async fn make(
    caller: &Caller,
    jobs: &Jobs<'_>,
    (version, is_draft): (&Version, bool),
    request: CallRequest,
    source: Source,
    CallOptions { keeps_transcript, cancellation }: CallOptions,
) -> Result<Called> {
    let service = &caller.service;
    let job = jobs.job(version);
    let redactor = jobs.new_redactor();
    let _slot = service.admission.enter(&caller.workspace).await?;
    let origin = Origin::of(&caller.workspace, &job, is_draft, source);
    let mut listener = Collector::new(service, origin).awaiting(
        request.target.clone(),
        request.args.clone().into(),
        &redactor,
    );
    let job = Job { sink: listener.sink(), keeps_transcript, ..job };
    let requester = caller.clone();
    let started = std::time::Instant::now();
    let on_progress = move |text: toolvouch_core::redact::Redacted<String>| {
        requester.notify(Notice::Progress(text.into_inner()))
    };
    let mut transcript = None;
    let version = job.version;
    let context = Context::new(job, &redactor, &service.javascript);
    let opening = InteractiveSession::open(context, Some(&request), on_progress);
    // There is no answer if the call was cancelled.
    let (answer, findings) = match cancellation.run_until_cancelled(opening).await {
        Some(Ok(mut session)) => {
            match cancellation.run_until_cancelled(session.call(&request, None)).await {
                Some(Err(step)) if step.step == Step::ToolsList => {
                    session.close().await;
                    listener.finish().await;
                    return Err(Error { code: Code::NotFound, ..refusal(&step) });
                }
                answer => {
                    transcript = keeps_transcript.then(|| session.take_transcript().into_inner());
                    let answer = match answer {
                        Some(Err(step)) => Some(Err(step.into_inner())),
                        Some(Ok(reply)) => Some(Ok(reply)),
                        None => None,
                    };
                    (answer, session.close().await.into_inner())
                }
            }
        }
        Some(Err(report)) => (Some(Err(stop_of(&report))), report.findings().to_vec()),
        None => (None, Vec::new()),
    };
    if answer.is_none() {
        listener.cancel();
    }

    let logged = listener.finish().await;
    let called = Called {
        execution_id: logged.execution_id,
        warning: logged.warning,
        version,
        result: Value::Null,
        is_error: true,
        is_fair_refusal: false,
        cancelled: false,
        error: None,
        duration_ms: toolvouch_core::words::millis(started.elapsed()),
        console_output: json!([]),
        findings,
        transcript,
    };
    let Some(answer) = answer else { return Ok(Called { cancelled: true, ..called }) };
    match answer {
        Ok(answer) => {
            let reply = answer.reply.into_inner();
            let (result, error) =
                if answer.is_json_rpc_error { (Value::Null, Some(reply)) } else { (reply, None) };
            Ok(Called {
                result,
                error,
                is_error: answer.is_refusal,
                is_fair_refusal: answer.is_refusal && answer.is_fair_refusal,
                duration_ms: answer.duration_ms,
                console_output: answer.console.into_inner(),
                ..called
            })
        }
        Err(step) if step.status == Status::CouldNotRun => Err(refusal(&step)),
        Err(step) => Ok(Called {
            error: Some(json!({ "step": step.step, "message": step.message, "fix": step.fix })),
            ..called
        }),
    }
}

/// A caller's most recent result for one capability. It is whole, so it is sealed, and kept for a
/// day.
#[derive(Serialize, Deserialize)]
pub(crate) struct RecentCall {
    /// Null if that call had none.
    pub result: Value,
    pub duration_ms: u64,
}

impl RecentCall {
    fn name(caller: &Caller, connector: &str, target: &Target) -> String {
        hash(&json!([caller.id, connector, target.kind, target.name]).to_string())
    }

    async fn keep(
        caller: &Caller,
        connector: &str,
        target: &Target,
        called: &Called,
    ) -> Result<()> {
        let slot = Slot {
            workspace: &caller.workspace,
            kind: sealed::Kind::RecentResult,
            name: &Self::name(caller, connector, target),
        };
        let recent = serde_json::to_string(&Self {
            result: called.result.clone(),
            duration_ms: called.duration_ms,
        })?;
        let mut sql = caller.service.store.write().await?;
        sql.seal(caller.service.keys()?, slot, &recent, Some(Time::now().plus(DAY).0)).await?;
        Ok(sql.commit().await?)
    }

    pub async fn find(caller: &Caller, connector: &str, target: &Target) -> Result<Self> {
        let slot = Slot {
            workspace: &caller.workspace,
            kind: sealed::Kind::RecentResult,
            name: &Self::name(caller, connector, target),
        };
        let sealed = caller.read().await?.unseal(caller.service.keys()?, slot).await?;
        let recent: Option<Self> = sealed
            .map(|sealed| toolvouch_core::json::read_own(sealed.expose_secret()))
            .transpose()?;
        recent.filter(|recent| !recent.result.is_null()).ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!(
                    "You have no recent result of the {} `{}` of `{connector}`",
                    target.kind.name(),
                    target.name
                ),
            )
            .fix("Call it first, with the same token.")
        })
    }
}
