//! Runs JavaScript directly for a user. Each function returns the JSON of its public reply.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_core::analysis::classify::Rules;
use toolvouch_core::egress::Destination;
use toolvouch_core::model::call_log::CallLog;
use toolvouch_core::model::catalog::{Kind, Target};
use toolvouch_core::model::execution::{ConsoleEntry, GuestError};
use toolvouch_core::redact::{Redactor, Reply};
use toolvouch_core::suite::{Mock, Runtime};
use toolvouch_core::words::millis;
use toolvouch_net::Guard;
use toolvouch_sandbox::InternalError;

use super::runtime::JavaScript;
use super::sealed::Secret;
use super::tool::{CodeTool, Invocation, ToolExecution, outcome_of};
use crate::sink::{Report, Sink};

pub struct TestExecution {
    pub code: String,
    pub runtime: Runtime,
    pub params: Value,
    pub config: Vec<(String, Value)>,
    pub mocks: Option<Vec<Mock>>,
    pub timeout: Option<Duration>,
    pub allow_net: Vec<Destination>,
    /// It may know of secrets already.
    pub redactor: Arc<Redactor>,
    pub rules: Arc<Rules>,
    pub sink: Option<Sink>,
}

impl TestExecution {
    /// What a log calls code that belongs to no connector.
    pub const TOOL_NAME: &str = "execute";
}

pub struct TestReply {
    /// `{success, result?, error?, consoleOutput, executionTime, memoryUsed, cpuTime, requests,
    /// isolation}`
    pub json: Reply,
    /// The execution failed, or the tool refused.
    pub is_unsuccessful: bool,
    /// The sandbox does not support something that the tool needs.
    pub could_not_run: bool,
}

impl JavaScript {
    /// `on_console` gets each entry as it happens.
    pub async fn test_execution(
        &self,
        test: TestExecution,
        on_console: &(dyn Fn(Reply) + Sync),
    ) -> Result<TestReply, InternalError> {
        let redactor = test.redactor;
        test.config.iter().for_each(|(_, value)| redactor.add_secrets_in(value));
        let secrets = test
            .config
            .into_iter()
            .map(|(name, value)| Secret {
                name,
                value: value.to_string().into(),
                is_json: true,
                hosts: None,
            })
            .collect();
        let tool = CodeTool {
            code: test.code,
            runtime: test.runtime,
            description: None,
            parameters: None,
            secrets,
            guard: Guard::new(test.allow_net),
        };
        let on_console = &|entry: &ConsoleEntry| on_console(redactor.reply(&json!(entry)));
        let invocation = Invocation {
            mock_keys: &[],
            withhold: &[],
            params: &test.params,
            mocks: test.mocks.as_deref(),
            timeout: test.timeout,
            on_console,
        };
        let ran = tool.run(self, invocation).await?;
        let ToolExecution { execution, requests, .. } = &ran;

        let mut fields = vec![
            ("consoleOutput", json!(execution.console_output)),
            ("executionTime", millis(execution.execution_time).into()),
            ("memoryUsed", execution.memory_used.into()),
            ("cpuTime", millis(execution.cpu_time).into()),
            ("requests", redactor.json(&json!(requests))),
            ("isolation", execution.isolation.into()),
        ];
        let returned = execution.result.clone();
        let could_not_run = returned.as_ref().is_err_and(GuestError::is_unsupported);
        let target = Target { kind: Kind::Tool, name: TestExecution::TOOL_NAME.to_owned() };
        let outcome = outcome_of(ran, test.mocks.as_deref());
        // The reply takes its result from the log, so that the two always agree.
        let log = CallLog::of(&target, &test.params, &outcome, &test.rules, &redactor);
        let error = match &returned {
            Err(thrown) => Some(json!(thrown)),
            Ok(_) => log
                .error
                .as_ref()
                .map(|error| json!({ "type": error.kind, "message": error.message })),
        };
        let is_unsuccessful = error.is_some();
        let verdict = [
            ("success", Some((!is_unsuccessful).into())),
            ("result", returned.ok()),
            ("error", error),
        ];
        fields.splice(..0, verdict.into_iter().filter_map(|(name, value)| Some((name, value?))));
        if let Some(sink) = test.sink {
            sink(Report::Call(Box::new(log), None));
        }
        Ok(TestReply { json: redactor.reply_of(fields), is_unsuccessful, could_not_run })
    }
}
