//! A JavaScript tool as a connector: it lists one tool, and its results look like an MCP tool's.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_core::analysis::classify::Category;
use toolvouch_core::model::catalog::{Catalog, Kind, List};
use toolvouch_core::model::execution::{ConsoleEntry, GuestError};
use toolvouch_core::model::outcome::{Answer, Arguments, CallFailure, Cause, Guest, Outcome};
use toolvouch_core::model::step::Status;
use toolvouch_core::model::step_report::Check;
use toolvouch_core::schema::validator::InputSchema;
use toolvouch_core::suite::{Fixture, Mock, MockUse};
use toolvouch_net::Guard;
use toolvouch_sandbox::{Execution, InternalError, ToolRun};

use super::fetch::{Fetcher, RequestLog};
use super::sealed::{Seals, Secret};
use super::{JavaScript, internal_failure};
use crate::schemas::{self, SCHEMA_TIMEOUT};

pub struct CodeTool {
    pub(crate) code: String,
    pub(crate) description: Option<String>,
    pub(crate) parameters: Option<(Value, Arc<InputSchema>)>,
    pub(crate) secrets: Vec<Secret>,
    pub(crate) guard: Guard,
}

pub(super) struct Invocation<'a> {
    pub params: &'a Value,
    pub mocks: Option<&'a [Mock]>,
    pub mock_keys: &'a [String],
    pub withhold: &'a [String],
    pub timeout: Option<Duration>,
    pub on_console: &'a (dyn Fn(&ConsoleEntry) + Sync),
}

pub(super) struct Ran {
    pub execution: Execution,
    pub requests: Vec<RequestLog>,
    pub mock_use: MockUse,
}

impl CodeTool {
    pub(crate) fn catalog(&self, name: &str) -> Catalog {
        let schema = self
            .parameters
            .as_ref()
            .map_or(json!({ "type": "object" }), |(schema, _)| schema.clone());
        let mut tool = json!({ "name": name, "inputSchema": schema });
        if let Some(description) = &self.description {
            tool["description"] = description.as_str().into();
        }
        Catalog { tools: List::new(vec![tool], false), ..Catalog::default() }
    }

    pub(super) async fn run(
        &self,
        javascript: &JavaScript,
        invocation: Invocation<'_>,
    ) -> Result<Ran, InternalError> {
        let Invocation { params, mocks, mock_keys, withhold, timeout, on_console } = invocation;
        let (seals, mut config) = Seals::new(&self.secrets);
        for name in mock_keys {
            config.entry(name.clone()).or_insert_with(|| super::placeholder_secret(name).into());
        }
        config.retain(|name, _| !withhold.contains(name));
        let fetch = Fetcher {
            guard: &self.guard,
            mocks,
            mock_use: Default::default(),
            seals,
            limits: &javascript.limits,
            log: Default::default(),
        };
        let run = ToolRun {
            code: &self.code,
            params,
            config: &config,
            timeout,
            validates: true,
            fetch: &fetch,
            on_console,
        };
        let mut execution = javascript.sandbox().run_tool(run).await?;
        if execution.result.as_ref().map_or(true, is_refusal)
            && let Some(gap) = execution.unsupported.take()
        {
            execution.result = Err(GuestError::unsupported(gap, execution.result.err()));
        }
        // What was refused for its size had no worker.
        if !execution.execution_time.is_zero() {
            javascript.note_isolation(execution.isolation);
        }
        let requests = std::mem::take(&mut *fetch.entries());
        let mock_use = std::mem::take(&mut *fetch.mock_use());
        Ok(Ran { execution, requests, mock_use })
    }

    async fn refuse_misfit(&self, javascript: &JavaScript, params: &Value) -> Option<Outcome> {
        let (schema, compiled) = self.parameters.as_ref()?;
        let breach = match schemas::hold_arguments(javascript, schema, compiled, params).await {
            Ok(breach) => breach,
            Err(why) => {
                let message = format!("Holding the arguments against `parameters` {why}");
                let unusable = CallFailure::new(Cause::Unusable, message, "Simplify that schema.");
                return Some(Outcome::new(SCHEMA_TIMEOUT, Err(unusable)));
            }
        };
        let refused =
            Outcome::new(Duration::ZERO, Ok(refusal(&format!("Invalid arguments: {}", breach?))));
        Some(Outcome { arguments: Arguments::Rejected, ..refused })
    }

    pub(crate) async fn call(
        &self,
        javascript: &JavaScript,
        fixture: &Fixture,
        timeout: Duration,
    ) -> Outcome {
        let params = Value::Object(fixture.args.clone());
        if let Some(refused) = self.refuse_misfit(javascript, &params).await {
            return refused;
        }
        let invocation = Invocation {
            params: &params,
            mocks: fixture.mocks.as_deref(),
            mock_keys: &fixture.mock_keys,
            withhold: &fixture.withhold,
            timeout: Some(timeout),
            on_console: &|_| {},
        };
        let arguments =
            if self.parameters.is_some() { Arguments::Fit } else { Arguments::Unchecked };
        match self.run(javascript, invocation).await {
            Ok(ran) => Outcome { arguments, ..outcome_of(ran, fixture.mocks.as_deref()) },
            Err(error) => Outcome::new(Duration::ZERO, Err(internal_failure(&error))),
        }
    }
}

pub(super) fn outcome_of(ran: Ran, mocks: Option<&[Mock]>) -> Outcome {
    let Ran { execution, requests, mock_use } = ran;
    let guest = Guest {
        result: execution.result,
        memory_used: Some(execution.memory_used),
        cpu_time: Some(execution.cpu_time),
    };
    let outcome = Outcome {
        unsupported: execution.unsupported,
        request_statuses: requests.iter().map(|request| request.status).collect(),
        console: execution.console_output,
        blocked_request: requests.iter().find_map(|request| request.refused.clone()),
        ..as_a_call(guest, execution.execution_time, is_refusal)
    };
    fail_hidden_mismatch(outcome, mocks, &mock_use)
}

pub(super) fn fail_hidden_mismatch(
    outcome: Outcome,
    mocks: Option<&[Mock]>,
    mock_use: &MockUse,
) -> Outcome {
    let hidden = |answer: &Answer| mock_use.hidden_mismatch(mocks.unwrap_or_default(), answer);
    Outcome {
        answer: outcome.answer.and_then(|answer| hidden(&answer).map_or(Ok(answer), Err)),
        ..outcome
    }
}

/// Makes what JavaScript returned or threw look like an MCP tool's answer.
pub(super) fn as_a_call(
    guest: Guest,
    duration: Duration,
    is_refusal: fn(&Value) -> bool,
) -> Outcome {
    let answer = match &guest.result {
        Ok(value) => Ok(tool_answer(call_result(
            &toolvouch_core::json::to_text(value),
            Some(value),
            is_refusal(value),
        ))),
        Err(error) if error.is_from_sandbox => Err(stopped(error)),
        Err(error) => Ok(refusal(&format!("{}: {}{}", error.kind, error.message, error.place()))),
    };
    let thrown = guest.result.as_ref().err().filter(|error| !error.is_from_sandbox);
    Outcome {
        error_class: thrown.map(|error| error.kind.clone()),
        guest: Some(guest),
        ..Outcome::new(duration, answer)
    }
}

/// A returned object refuses with `success: false`, `isError: true` or a truthy `error`.
pub(super) fn is_refusal(value: &Value) -> bool {
    let is_falsy = |error: &Value| {
        error.is_null() || error == false || error == "" || error.as_f64() == Some(0.0)
    };
    value["success"] == false || value["isError"] == true || !is_falsy(&value["error"])
}

pub(super) fn call_result(text: &str, structured: Option<&Value>, is_error: bool) -> Value {
    let mut result = json!({ "content": [{ "type": "text", "text": text }], "isError": is_error });
    if let Some(object) = structured.filter(|value| value.is_object()) {
        result["structuredContent"] = object.clone();
    }
    result
}

fn tool_answer(raw: Value) -> Answer {
    Answer::Result { kind: Kind::Tool, raw }
}

fn refusal(text: &str) -> Answer {
    tool_answer(call_result(text, None, true))
}

/// The tool did without something that the sandbox lacks, so in Node its answer may have been right.
pub(crate) fn blame_sandbox(check: &mut Check, gap: &str) {
    if check.status == Status::Failed {
        check.status = Status::CouldNotRun;
        check.category = Some(Category::Checker);
        check.message =
            format!("{}, but the tool had caught an error of the sandbox's: {gap}", check.message);
        check.fix = Some(GuestError::UNSUPPORTED_FIX.to_owned());
    }
}

fn stopped(error: &GuestError) -> CallFailure {
    if error.is_unsupported() {
        let message = format!("The sandbox cannot run the tool{}", error.place());
        return CallFailure::new(Cause::Checker, message, GuestError::UNSUPPORTED_FIX)
            .quoting(&error.message);
    }
    let (cause, fix) = match error.kind.as_str() {
        GuestError::TIMEOUT => (
            Cause::TimedOut,
            "Look in the tool for an endless loop or a wait. Its console output shows how far it got.",
        ),
        GuestError::MEMORY => (Cause::Unusable, "Have the tool hold less at once."),
        _ => (Cause::Unusable, "Correct the tool, or the size of what it is given."),
    };
    CallFailure::new(
        cause,
        format!("The sandbox stopped the tool with {}{}", error.kind, error.place()),
        fix,
    )
    .quoting(&error.message)
}
