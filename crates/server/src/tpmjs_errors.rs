//! The shapes that TPMJS clients expect of a failure.

use axum::http::HeaderMap;
use axum::response::Response;
use serde_json::{Value, json};
use toolvouch_service::tpmjs::executor::Reply;
use toolvouch_service::{Code, Error};

use crate::operation::Output;
use crate::replies;

pub const VERSION_HEADER: &str = "x-tpmjs-protocol-version";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Ours,
    /// `{success: false, error: "text"}`
    Registry,
    Executor,
}

/// The executor protocol's version for this request.
pub fn version(headers: &HeaderMap) -> &'static str {
    let asked = headers
        .get(VERSION_HEADER)
        .and_then(|asked| asked.to_str().ok()?.trim().strip_prefix("1.")?.parse::<u32>().ok());
    if asked >= Some(1) { "1.1" } else { "1.0" }
}

impl Dialect {
    pub fn output(self, output: Output, version: &str) -> Response {
        match output {
            Output::Json(reply) if self == Self::Executor => {
                replies::output(Output::Json(in_version(reply, version)))
            }
            output => replies::output(output),
        }
    }

    pub fn error(self, error: Error, version: &str) -> Response {
        let status = replies::status_of(error.code);
        let text =
            error.fix.iter().fold(error.message.clone(), |text, fix| format!("{text}. {fix}"));
        let (stage, code) = match error.code {
            Code::Unauthenticated | Code::Forbidden => ("request", "AUTHENTICATION_REQUIRED"),
            Code::Overloaded | Code::RateLimited => ("executor", "EXECUTOR_UNAVAILABLE"),
            Code::InternalError => ("executor", "EXECUTOR_INTERNAL_ERROR"),
            _ => ("request", "INVALID_REQUEST"),
        };
        match self {
            Self::Ours => replies::error(error),
            Self::Registry => {
                replies::with_status(status, json!({ "success": false, "error": text }))
            }
            Self::Executor => replies::with_status(
                status,
                in_version(json!(Reply::failure(stage, code, &text, stage == "executor")), version),
            ),
        }
    }
}

fn in_version(reply: Value, version: &str) -> Value {
    let Some(code) = reply["errorCode"].as_str().filter(|_| version == "1.0") else { return reply };
    let code = match code {
        "PACKAGE_IMPORT_FAILED" => "PACKAGE_NOT_FOUND",
        "INVALID_TOOL" => "TOOL_INVALID",
        "TOOL_CONFIGURATION_REQUIRED" | "TOOL_EXECUTION_FAILED" => "TOOL_EXECUTION_ERROR",
        "AUTHENTICATION_REQUIRED" => "UNAUTHORIZED",
        "EXECUTOR_UNAVAILABLE" | "EXECUTOR_INTERNAL_ERROR" => "INTERNAL_ERROR",
        same => same,
    };
    json!({ "success": false, "error": { "code": code, "message": reply["error"] }, "executionTimeMs": reply["executionTimeMs"] })
}
