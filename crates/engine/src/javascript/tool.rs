//! Runs a JavaScript tool once.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use toolvouch_core::model::execution::{ConsoleEntry, GuestError};
use toolvouch_core::model::outcome::{Guest, Outcome};
use toolvouch_core::schema::validator::InputSchema;
use toolvouch_core::suite::{Mock, MockUse, Runtime};
use toolvouch_net::Guard;
use toolvouch_sandbox::{Execution, InternalError, ToolRun};

use super::deno;
use super::fetch::{Fetcher, RequestLog};
use super::result::{as_a_call, fail_hidden_mismatch, is_refusal};
use super::runtime::JavaScript;
use super::sealed::{Seals, Secret, placeholder_secret};

pub struct CodeTool {
    pub(crate) code: String,
    pub(crate) runtime: Runtime,
    pub(crate) description: Option<String>,
    pub(crate) parameters: Option<(Value, Arc<InputSchema>)>,
    pub(crate) secrets: Vec<Secret>,
    pub(crate) guard: Guard,
}

pub(crate) struct Invocation<'a> {
    pub params: &'a Value,
    pub mocks: Option<&'a [Mock]>,
    pub mock_keys: &'a [String],
    pub withhold: &'a [String],
    pub timeout: Option<Duration>,
    pub on_console: &'a (dyn Fn(&ConsoleEntry) + Sync),
}

pub(crate) struct ToolExecution {
    pub execution: Execution,
    pub requests: Vec<RequestLog>,
    pub mock_use: MockUse,
}

impl CodeTool {
    pub(crate) async fn run(
        &self,
        javascript: &JavaScript,
        invocation: Invocation<'_>,
    ) -> Result<ToolExecution, InternalError> {
        let Invocation { params, mocks, mock_keys, withhold, timeout, on_console } = invocation;
        let (seals, mut config) = Seals::new(&self.secrets);
        for name in mock_keys {
            config.entry(name.clone()).or_insert_with(|| placeholder_secret(name).into());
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
        let mut execution = match self.runtime {
            Runtime::QuickJs => javascript.sandbox().run_tool(run).await?,
            Runtime::Deno => {
                Box::pin(deno::run_tool(javascript.sandbox(), javascript.npm(None), run)).await?
            }
        };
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
        Ok(ToolExecution { execution, requests, mock_use })
    }
}

pub(crate) fn outcome_of(ran: ToolExecution, mocks: Option<&[Mock]>) -> Outcome {
    let ToolExecution { execution, requests, mock_use } = ran;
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
