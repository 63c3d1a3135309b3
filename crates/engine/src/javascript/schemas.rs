//! Validates values against schemas under a deadline. A thread cannot be stopped, so only work that
//! is sure to finish runs on one, and the rest runs in a worker process.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use toolvouch_core::model::finding::Violation;
use toolvouch_core::schema::validator::{self, InputSchema, OutputSchema};
use toolvouch_core::words;
use toolvouch_sandbox::SchemaCheck;

use super::runtime::JavaScript;

pub const SCHEMA_TIMEOUT: Duration = Duration::from_secs(5);

/// Compiled on first use, on the thread that validates.
pub type LazySchema = LazyLock<OutputSchema, Box<dyn FnOnce() -> OutputSchema + Send>>;

/// `compiled` is only asked for if the work stays in this process.
pub async fn validate_result(
    javascript: &JavaScript,
    tool: &str,
    schema: &Value,
    compiled: impl FnOnce() -> Arc<LazySchema>,
    structured: Option<&Value>,
) -> Option<Violation> {
    let current = if validator::is_quick(schema, structured) {
        let compiled = compiled();
        let structured = structured.cloned();
        on_a_thread(move || compiled.validate(structured.as_ref())).await
    } else {
        let check = SchemaCheck::Result { tool: tool.into(), schema: Cow::Borrowed(schema) };
        in_a_worker(javascript, &check, structured).await
    };
    current.unwrap_or_else(|why| Some(validator::unusable(tool, &format!("it {why}"))))
}

/// How the arguments break the schema, if they do. The error says why that is not known, after
/// "it".
pub async fn validate_arguments(
    javascript: &JavaScript,
    schema: &Value,
    compiled: &Arc<InputSchema>,
    arguments: &Value,
) -> Result<Option<String>, String> {
    if validator::is_quick(schema, Some(arguments)) {
        let compiled = compiled.clone();
        let arguments = arguments.clone();
        on_a_thread(move || compiled.breach(&arguments)).await
    } else {
        in_a_worker(
            javascript,
            &SchemaCheck::Arguments { schema: Cow::Borrowed(schema) },
            Some(arguments),
        )
        .await
    }
}

/// How the value breaks the schema, if it does. The error says why that is not known, after "it".
pub async fn find_breach(
    javascript: &JavaScript,
    schema: &Value,
    value: &Value,
) -> Result<Option<String>, String> {
    if validator::is_quick(schema, Some(value)) {
        let schema = schema.clone();
        let value = value.clone();
        let validated =
            on_a_thread(move || InputSchema::compile(&schema).map(|schema| schema.breach(&value)));
        validated.await?.map_err(|fault| format!("is not valid ({fault})"))
    } else {
        in_a_worker(
            javascript,
            &SchemaCheck::Arguments { schema: Cow::Borrowed(schema) },
            Some(value),
        )
        .await
    }
}

/// False also where that cannot be known.
pub async fn is_breached(javascript: &JavaScript, schema: &Value, arguments: &Value) -> bool {
    find_breach(javascript, schema, arguments).await.is_ok_and(|breach| breach.is_some())
}

async fn on_a_thread<Found: Send + 'static>(
    hold: impl FnOnce() -> Found + Send + 'static,
) -> Result<Found, String> {
    let current = tokio::time::timeout(SCHEMA_TIMEOUT, tokio::task::spawn_blocking(hold)).await;
    current.map_err(|_| too_slow())?.map_err(|_| "made the validator fail".to_owned())
}

async fn in_a_worker<Found: DeserializeOwned>(
    javascript: &JavaScript,
    check: &SchemaCheck<'_>,
    value: Option<&Value>,
) -> Result<Found, String> {
    let current = javascript.sandbox().check_schema(check, value, SCHEMA_TIMEOUT).await;
    current.map_err(|error| format!("made the validator fail ({error})"))?.ok_or_else(too_slow)
}

fn too_slow() -> String {
    format!("takes longer than the limit of {}", words::duration(SCHEMA_TIMEOUT))
}
