//! Calls to a JavaScript tool.

use std::time::Duration;

use futures_util::future::BoxFuture;
use secrecy::ExposeSecret;
use serde_json::Value;
use toolvouch_core::model::outcome::{Arguments, CallFailure, Cause, Outcome};
use toolvouch_core::suite::CallRequest;

use super::source_hints;
use crate::connector::traits::{Connector, unless_read_only};
use crate::context::Context;
use crate::javascript::internal_failure;
use crate::javascript::result::refusal;
use crate::javascript::schemas::{self, SCHEMA_TIMEOUT};
use crate::javascript::tool::outcome_of;
use crate::javascript::tool::{CodeTool, Invocation};

pub struct CodeConnector {
    pub tool: CodeTool,
    pub context: Context,
}

impl CodeConnector {
    async fn run(&self, request: &CallRequest, timeout: Duration) -> Outcome {
        let params = Value::Object(request.args.clone());
        if let Some(refused) = self.refuse_invalid(&params).await {
            return refused;
        }
        let invocation = Invocation {
            params: &params,
            mocks: request.mocks.as_deref(),
            mock_keys: &request.mock_keys,
            withhold: &request.withhold,
            timeout: Some(timeout),
            on_console: &|_| {},
        };
        let arguments =
            if self.tool.parameters.is_some() { Arguments::Fit } else { Arguments::Unchecked };
        match self.tool.run(&self.context.javascript, invocation).await {
            Ok(ran) => Outcome { arguments, ..outcome_of(ran, request.mocks.as_deref()) },
            Err(error) => Outcome::new(Duration::ZERO, Err(internal_failure(&error))),
        }
    }

    async fn refuse_invalid(&self, params: &Value) -> Option<Outcome> {
        let (schema, compiled) = self.tool.parameters.as_ref()?;
        let breach =
            match schemas::validate_arguments(&self.context.javascript, schema, compiled, params)
                .await
            {
                Ok(breach) => breach,
                Err(why) => {
                    let message = format!("Validating the arguments against `parameters` {why}");
                    let unusable =
                        CallFailure::new(Cause::Unusable, message, "Simplify that schema.");
                    return Some(Outcome::new(SCHEMA_TIMEOUT, Err(unusable)));
                }
            };
        let refused =
            Outcome::new(Duration::ZERO, Ok(refusal(&format!("Invalid arguments: {}", breach?))));
        Some(Outcome { arguments: Arguments::Rejected, ..refused })
    }
}

impl Connector for CodeConnector {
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

    fn declared_schema<'a>(&'a self, _: &'a Value) -> Option<&'a Value> {
        self.tool.parameters.as_ref().map(|(schema, _)| schema)
    }

    fn effective_schema(&self, tool: &Value) -> Value {
        self.declared_schema(tool)
            .cloned()
            .unwrap_or_else(|| source_hints::infer_schema(&self.tool.code))
    }

    fn source_code(&self) -> Option<&str> {
        Some(&self.tool.code)
    }

    fn supports_mocks(&self) -> bool {
        true
    }

    fn secrets(&self) -> Vec<(String, String)> {
        let secrets = self.tool.secrets.iter();
        secrets
            .map(|secret| (secret.name.clone(), secret.value.expose_secret().to_owned()))
            .collect()
    }

    fn expected_settings(&self) -> Vec<String> {
        source_hints::fields_read(&self.tool.code, "config")
            .into_iter()
            .map(str::to_owned)
            .collect()
    }
}
