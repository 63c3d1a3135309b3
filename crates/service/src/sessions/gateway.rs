//! The tools of a workspace's published connectors, as assistants get them.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use serde_json::{Map, Value, json};
use toolvouch_core::json;
use toolvouch_core::model::catalog::{self};
use toolvouch_core::suite::CallRequest;
use toolvouch_store::connectors::{Current, Version};

use super::called::Called;
pub use super::gateway_sessions::Client;
use super::held::state::Reason;
use super::{calls, gateway_sessions};
use crate::auth::access::UseGateway;
use crate::connectors::jobs::Jobs;
use crate::executions::origin::Source;
use crate::{Access, Code, Error, Result, lock};

const SEPARATOR: &str = "__";
const LIST_CACHE_TTL: Duration = Duration::from_secs(60);
/// One connector that hangs must not keep the others' tools from an assistant.
const LIST_TIMEOUT: Duration = Duration::from_secs(20);
const LIST_CONCURRENCY: usize = 8;

/// A connector that cannot be listed is left out.
pub async fn list_tools(access: Access<UseGateway>) -> Result<Vec<Value>> {
    let jobs = Jobs::without_accounts(&access).await?;
    let published =
        access.read().await?.current_versions(&access.workspace, Current::Published).await?;
    let _slot = access.service.admission.enter(&access.workspace).await?;
    lock(&access.service.tool_lists.0).retain(|_, (listed, _)| listed.elapsed() < LIST_CACHE_TTL);
    let lists = stream::iter(published)
        .map(|version| tools_of(&access, &jobs, version))
        .buffered(LIST_CONCURRENCY);
    Ok(lists.concat().await)
}

async fn tools_of(access: &Access<UseGateway>, jobs: &Jobs<'_>, version: Version) -> Vec<Value> {
    let lists = &access.service.tool_lists.0;
    let key =
        (version.workspace.clone(), version.connector.clone(), version.version, version.created_at);
    if let Some((_, tools)) = lock(lists).get(&key) {
        return tools.clone();
    }
    let described = tokio::time::timeout(
        LIST_TIMEOUT,
        calls::describe(access, jobs, (&version, false), Source::Gateway),
    )
    .await;
    match described.unwrap_or_else(|_| {
        Err(Error::new(Code::ConnectorFailed, "The connector did not answer in time"))
    }) {
        Ok(described) => {
            let tools: Vec<_> = json::items(&described["tools"])
                .iter()
                .map(|tool| offered(&version, tool))
                .collect();
            lock(lists).insert(key, (Instant::now(), tools.clone()));
            tools
        }
        Err(error) => {
            tracing::warn!(
                "The gateway leaves out `{}` of `{}`. {error}",
                version.connector,
                version.workspace
            );
            Vec::new()
        }
    }
}

fn offered(version: &Version, tool: &Value) -> Value {
    let mut offered = tool.as_object().cloned().unwrap_or_default();
    if version.kind != "code" {
        offered.insert(
            "name".into(),
            format!("{}{SEPARATOR}{}", version.connector, catalog::name(tool)).into(),
        );
    }
    // Tasks and mirrored headers are between us and the connector.
    offered.shift_remove("execution");
    offered.get_mut("inputSchema").into_iter().for_each(remove_header_marks);
    offered.into()
}

fn remove_header_marks(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.shift_remove("x-mcp-header");
    keywords
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Map::values_mut)
        .for_each(remove_header_marks);
}

fn refusal(text: String) -> Value {
    json!({ "content": [{ "type": "text", "text": text }], "isError": true })
}

fn result_of(called: Called) -> Value {
    let mut result = match called.error {
        None if called.cancelled => refusal("The call was cancelled.".to_owned()),
        None => called.result,
        Some(error) if error.get("step").is_some() && error.get("code").is_none() => {
            let log = called.execution_id.map(|id| format!(" Its log is the execution {id}."));
            refusal(format!("The tool gave no answer.{}", log.unwrap_or_default()))
        }
        Some(error) => refusal(toolvouch_core::json::to_text(&error["message"])),
    };
    if let Some((warning, fields)) = called.warning.zip(result.as_object_mut())
        && let Some(meta) = fields.entry("_meta").or_insert(json!({})).as_object_mut()
    {
        meta.insert("toolvouch/warning".into(), warning.into());
    }
    result
}

/// Returns a tool's result. An assistant learns nothing of the connector's settings from a failure.
pub async fn call_tool(
    access: Access<UseGateway>,
    client: &Client,
    name: &str,
    args: Map<String, Value>,
) -> Result<Value> {
    let unknown = || Error::new(Code::NotFound, format!("Unknown tool: {name}"));
    let (connector, tool) = name.split_once(SEPARATOR).unwrap_or((name, name));
    let jobs = Jobs::without_accounts(&access).await?;
    let version = match jobs.version(connector, false).await {
        Ok((version, _))
            if version.is_published == 1 && (version.kind == "code") == (connector == name) =>
        {
            version
        }
        Err(error) if error.code == Code::InternalError => return Err(error),
        _ => return Err(unknown()),
    };
    let request = CallRequest::tool(tool, args);
    // JavaScript has a new process for each call, and so no state to keep.
    let called = if ["code", "npm"].contains(&version.kind.as_str()) {
        let options = calls::CallOptions::default();
        calls::make(&access, &jobs, (&version, false), request, Source::Gateway, options).await
    } else {
        Box::pin(gateway_sessions::call(&access, &jobs, &version, client, &request)).await
    };
    match called {
        Ok(called) => Ok(result_of(called)),
        Err(error) if error.code == Code::NotFound => Err(unknown()),
        Err(error) if error.code == Code::CouldNotRun => Ok(refusal(
            "The tool is not set up to run here. Its owner can see why in its logs.".to_owned(),
        )),
        Err(error) => Err(error),
    }
}

/// Gives a connector the input that it asked for. `ticket` is that of the notice.
pub fn answer(access: &Access<UseGateway>, ticket: &str, answer: Value) -> Result<()> {
    let (session, request) = ticket.split_once('/').unwrap_or_default();
    let held = access.service.sessions.find(session, &access.workspace, &access.id)?;
    held.touch();
    held.conversation.give_answer(Some(request.parse().unwrap_or_default()), answer)
}

/// Ends the sessions that the gateway holds for a client.
pub fn end_sessions(access: &Access<UseGateway>, client: &str) {
    let own = access.service.sessions.all(|held| {
        (&held.workspace, &held.owner) == (&access.workspace, &access.id)
            && held.gateway_client.as_deref() == Some(client)
    });
    own.iter().for_each(|held| held.end(Reason::Closed, "It was closed"));
}

pub fn new_client_id() -> String {
    crate::ids::random_token()
}
