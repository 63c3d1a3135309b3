//! Answers one JSON-RPC message, on any transport.

use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use toolvouch_core::model::revision::Revision;
use toolvouch_service::sessions::gateway;
use toolvouch_service::{Caller, Code, Error, Notice};

use super::client_session::{self, META_CAPABILITIES};
use super::{Offer, downgrade, tools};
use crate::replies::status_of;

pub const PARSE_ERROR: i64 = -32700;
pub const INVALID_REQUEST: i64 = -32600;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const INTERNAL_ERROR: i64 = -32603;
const HEADER_MISMATCH: i64 = -32020;
const UNSUPPORTED_VERSION: i64 = -32022;

const META_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const META_SERVER: &str = "io.modelcontextprotocol/serverInfo";
const MAX_BATCH_SIZE: usize = 100;
const LOG_LEVELS: [&str; 8] =
    ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/// A response, with the status that it has over HTTP.
pub struct Answer {
    pub status: StatusCode,
    pub message: Value,
}

struct Refusal {
    status: StatusCode,
    error: Value,
}

fn refusal(status: StatusCode, code: i64, message: &str) -> Refusal {
    Refusal { status, error: json!({ "code": code, "message": message }) }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error.code {
            Code::NotFound => refusal(StatusCode::OK, INVALID_PARAMS, &error.message),
            code => refusal(status_of(code), INTERNAL_ERROR, &error.message),
        }
    }
}

/// For a message whose id is not known.
pub fn unreadable(code: i64, message: &str) -> Answer {
    Answer {
        status: StatusCode::BAD_REQUEST,
        message: json!({ "jsonrpc": "2.0", "id": null, "error": { "code": code, "message": message } }),
    }
}

/// Makes a request's progress notifications, if it asked for any.
pub fn progress_for(message: &Value) -> Option<impl FnMut(Notice) -> Value + use<>> {
    let token = Some(message["params"]["_meta"]["progressToken"].clone())
        .filter(|token| token.is_string() || token.is_number())?;
    let mut count = 0;
    Some(move |notice| {
        count += 1;
        let text = match notice {
            Notice::Progress(text) => text,
            Notice::Changed(marks) => marks.to_string(),
            Notice::Input { .. } => "Waiting for input".to_owned(),
            Notice::Console(entry) => toolvouch_core::json::to_text(&entry["message"]),
        };
        json!({ "jsonrpc": "2.0", "method": "notifications/progress", "params": { "progressToken": token, "progress": count, "message": text } })
    })
}

/// A notification or a response gets no answer.
pub async fn answer(
    offer: Offer,
    caller: Caller,
    message: Value,
    headers: Option<&HeaderMap>,
) -> Option<Answer> {
    let Value::Array(batch) = message else {
        return answer_one(offer, caller, message, headers).await;
    };
    if !(1..=MAX_BATCH_SIZE).contains(&batch.len()) {
        return Some(unreadable(
            INVALID_REQUEST,
            &format!("A batch must contain from 1 to {MAX_BATCH_SIZE} messages"),
        ));
    }
    let mut answers = Vec::new();
    for message in batch {
        answers.extend(
            answer_one(offer, caller.clone(), message, headers).await.map(|answer| answer.message),
        );
    }
    (!answers.is_empty()).then(|| Answer { status: StatusCode::OK, message: answers.into() })
}

async fn answer_one(
    offer: Offer,
    caller: Caller,
    message: Value,
    headers: Option<&HeaderMap>,
) -> Option<Answer> {
    let (id, method) = match (message.get("id"), message["method"].as_str()) {
        _ if message["jsonrpc"] != "2.0" => {
            return Some(unreadable(INVALID_REQUEST, "This is not a valid JSON-RPC 2.0 message"));
        }
        (None, Some(_)) => return None,
        (id, None) if message.get("result").or(message.get("error")).is_some() => {
            // An answer that nothing waits for any more needs no reply.
            let _ = give_input(&caller, id.unwrap_or(&Value::Null), &message["result"]);
            return None;
        }
        (Some(id @ (Value::String(_) | Value::Number(_))), Some(method)) => (id, method),
        _ => {
            return Some(unreadable(
                INVALID_REQUEST,
                "A request needs a `method`, and an `id` that is text or a number",
            ));
        }
    };
    let answered = async {
        let revision = read_revision(method, &message["params"], headers)?;
        let mut result =
            result_of(offer, caller, method, &message["params"], headers, revision.is_stateless())
                .await?;
        stamp(&mut result, method, revision);
        Ok(result)
    };
    Some(match answered.await {
        Ok(result) => Answer {
            status: StatusCode::OK,
            message: json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        },
        Err(Refusal { status, error }) => {
            Answer { status, message: json!({ "jsonrpc": "2.0", "id": id, "error": error }) }
        }
    })
}

/// Passes a client's answer on to the connector that asked. A client's error declines.
pub fn give_input(caller: &Caller, ticket: &Value, result: &Value) -> Result<(), Error> {
    let mut answer = json!({ "action": "decline" });
    if result["action"].is_string() {
        answer["action"] = result["action"].clone();
    }
    if result["content"].is_object() {
        answer["content"] = result["content"].clone();
    }
    gateway::answer(&caller.allowed()?, ticket.as_str().unwrap_or_default(), answer)
}

/// The name under which a stateless client is asked, and answers.
pub const INPUT: &str = "input";

pub fn is_stateless(message: &Value) -> bool {
    let named = message["params"]["_meta"][META_VERSION].as_str();
    named.and_then(Revision::parse).is_some_and(Revision::is_stateless)
}

/// A connector's request for input, as a request of ours.
pub fn input_request(ticket: &str, mut params: Value) -> Value {
    params.as_object_mut().map(|fields| fields.shift_remove("_meta"));
    json!({ "jsonrpc": "2.0", "id": ticket, "method": "elicitation/create", "params": params })
}

/// The same for a stateless client, as the answer to its call.
pub fn input_required(id: &Value, ticket: &str, params: Value) -> Answer {
    let request = input_request(ticket, params);
    let result = json!({
        "resultType": "input_required",
        "inputRequests": { INPUT: { "method": request["method"], "params": request["params"] } },
        "requestState": ticket,
    });
    Answer {
        status: StatusCode::OK,
        message: json!({ "jsonrpc": "2.0", "id": id, "result": result }),
    }
}

pub fn no_longer_waiting(id: &Value) -> Answer {
    let message = "No call waits for this input. It may have ended, or be on another node. Call the tool again.";
    let error = json!({ "code": INVALID_PARAMS, "message": message });
    Answer {
        status: StatusCode::OK,
        message: json!({ "jsonrpc": "2.0", "id": id, "error": error }),
    }
}

fn supported() -> Value {
    Revision::NAMES.into_iter().rev().collect()
}

fn server_info() -> Value {
    json!({ "name": "toolvouch", "version": env!("CARGO_PKG_VERSION") })
}

/// The client's revision. A request of the stateless era must carry all that that era asks for.
fn read_revision(
    method: &str,
    params: &Value,
    headers: Option<&HeaderMap>,
) -> Result<Revision, Refusal> {
    let bad = |code, message: &str| refusal(StatusCode::BAD_REQUEST, code, message);
    let header = |name: &str| {
        headers?.get(name).map(|value| decode(&String::from_utf8_lossy(value.as_bytes())))
    };
    let in_meta = params["_meta"][META_VERSION].as_str();
    let in_header = header("mcp-protocol-version");
    if headers.is_some() && in_meta.is_some() && in_meta != in_header.as_deref() {
        return Err(bad(HEADER_MISMATCH, "`MCP-Protocol-Version` must be the version in `_meta`"));
    }
    let revision = match in_meta.or(in_header.as_deref()) {
        Some(asked)
            if Revision::parse(asked).is_none()
                && (in_meta.is_some() || method != "initialize") =>
        {
            let mut unsupported = bad(UNSUPPORTED_VERSION, "Unsupported protocol version");
            unsupported.error["data"] = json!({ "supported": supported(), "requested": asked });
            return Err(unsupported);
        }
        asked => asked.and_then(Revision::parse),
    };
    if !revision.is_some_and(Revision::is_stateless) && method != "server/discover" {
        // The version header came with 2025-06-18, and the specification says to assume 2025-03-26
        // without it.
        return Ok(revision
            .or(client_session::revision_in(headers))
            .unwrap_or(Revision::V2025_03_26));
    }
    if in_meta.is_none() || !params["_meta"][META_CAPABILITIES].is_object() {
        return Err(bad(
            INVALID_PARAMS,
            &format!("`_meta` must have `{META_VERSION}` and `{META_CAPABILITIES}`"),
        ));
    }
    let name = params["name"].as_str().or(params["uri"].as_str());
    for (name, expected) in [("mcp-method", Some(method)), ("mcp-name", name)] {
        if headers.is_some() && expected.is_some() && header(name).as_deref() != expected {
            return Err(bad(
                HEADER_MISMATCH,
                &format!("The header `{name}` is missing, or differs from the body"),
            ));
        }
    }
    Ok(Revision::LATEST)
}

fn decode(header: &str) -> String {
    let encoded = header.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?="));
    let decoded =
        encoded.and_then(|encoded| String::from_utf8(STANDARD.decode(encoded).ok()?).ok());
    decoded.unwrap_or_else(|| header.trim().to_owned())
}

async fn result_of(
    offer: Offer,
    caller: Caller,
    method: &str,
    params: &Value,
    headers: Option<&HeaderMap>,
    is_stateless: bool,
) -> Result<Value, Refusal> {
    // Only tools have any content. The rest are answered since some clients take a missing list for
    // a fault.
    let capabilities =
        json!({ "tools": {}, "prompts": {}, "resources": {}, "completions": {}, "logging": {} });
    Ok(match (method, is_stateless) {
        ("server/discover", true) => {
            json!({ "supportedVersions": supported(), "capabilities": capabilities })
        }
        ("initialize", false) => {
            let revision = client_session::agreed_revision(params);
            json!({ "protocolVersion": revision.name(), "capabilities": capabilities, "serverInfo": server_info() })
        }
        ("logging/setLevel", false) if LOG_LEVELS.iter().all(|level| params["level"] != *level) => {
            return Err(refusal(StatusCode::OK, INVALID_PARAMS, "Unknown log level"));
        }
        ("ping" | "logging/setLevel", false) => json!({}),
        ("prompts/list", _) => json!({ "prompts": [] }),
        ("resources/list", _) => json!({ "resources": [] }),
        ("resources/templates/list", _) => json!({ "resourceTemplates": [] }),
        ("completion/complete", _) => json!({ "completion": { "values": [] } }),
        ("prompts/get", _) => {
            return Err(refusal(StatusCode::OK, INVALID_PARAMS, "Unknown prompt"));
        }
        ("resources/read", _) => {
            let mut unknown = refusal(StatusCode::OK, INVALID_PARAMS, "Resource not found");
            unknown.error["data"] = json!({ "uri": params["uri"] });
            return Err(unknown);
        }
        ("tools/list", _) if !params["cursor"].is_null() => {
            return Err(refusal(StatusCode::OK, INVALID_PARAMS, "The list has one page"));
        }
        ("tools/list", _) if offer == Offer::Gateway => {
            json!({ "tools": gateway::list_tools(caller.allowed()?).await? })
        }
        ("tools/list", _) => json!({ "tools": tools::list(offer, &caller) }),
        ("tools/call", _) => {
            let arguments =
                if params["arguments"].is_null() { json!({}) } else { params["arguments"].clone() };
            match (params["name"].as_str(), arguments) {
                (Some(name), Value::Object(arguments)) if offer == Offer::Gateway => {
                    let client = client_session::client(params, headers);
                    gateway::call_tool(caller.allowed()?, &client, name, arguments).await?
                }
                (Some(name), arguments @ Value::Object(_)) => {
                    tools::call(offer, caller, name, arguments).await?
                }
                _ => {
                    return Err(refusal(
                        StatusCode::OK,
                        INVALID_PARAMS,
                        "A call needs a `name`, and `arguments` that are an object",
                    ));
                }
            }
        }
        // To an older client, a 404 would say that its session is gone.
        _ => {
            return Err(refusal(
                if is_stateless { StatusCode::NOT_FOUND } else { StatusCode::OK },
                METHOD_NOT_FOUND,
                "Method not found",
            ));
        }
    })
}

/// Replaces the connector's revision-specific fields in a result with those of the client's
/// revision.
fn stamp(result: &mut Value, method: &str, revision: Revision) {
    let Some(fields) = result.as_object_mut() else { return };
    if method == "tools/call" {
        downgrade::tool_result(fields, revision);
    }
    let mut meta =
        fields.shift_remove("_meta").and_then(|meta| meta.as_object().cloned()).unwrap_or_default();
    meta.retain(|key, _| !key.starts_with("io.modelcontextprotocol/"));
    fields.retain(|key, _| !["resultType", "ttlMs", "cacheScope"].contains(&key.as_str()));
    if revision.is_stateless() {
        meta.insert(META_SERVER.into(), server_info());
        fields.insert("resultType".into(), "complete".into());
        if method.ends_with("/list") || method == "server/discover" {
            fields.extend([("ttlMs".into(), 0.into()), ("cacheScope".into(), "private".into())]);
        }
    } else {
        // Before 2026, the schema of structured content had to be an object's.
        for tool in fields
            .get_mut("tools")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .filter_map(Value::as_object_mut)
        {
            tool.retain(|key, schema| key != "outputSchema" || schema["type"] == "object");
        }
    }
    fields.extend((!meta.is_empty()).then(|| ("_meta".into(), meta.into())));
}
