//! The shop's tools, and some that exist to show a test what the server saw.

use std::time::Duration;

use serde_json::{Value, json};

use crate::protocol::{Peer, Shop, error, send};
use crate::{Fault, Switches, notes};

const JWT: &str = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.bm90LWEtcmVhbC1zaWduYXR1cmU";
const ISSUED_TOKEN: &str = "issued-7f3a9c1e55";

pub fn definitions(switches: &Switches) -> Vec<Value> {
    if switches.notes {
        return notes::definitions();
    }
    if let Some(file) = &switches.tools {
        return serde_json::from_slice(&std::fs::read(file).expect("the file is there"))
            .expect("it is a list");
    }
    let tool = |name: &str, properties: Value| json!({ "name": name, "inputSchema": { "type": "object", "properties": properties } });
    let plain = [
        "reply",
        "throw",
        "sleep",
        "crash",
        "confirm",
        "sample",
        "history",
        "env",
        "customer",
        "sign_in",
        "my_orders",
    ];
    let mut all = vec![
        tool("delete_orders", json!({})),
        json!({
            "name": "get_order_status",
            "description": "Where an order is",
            "inputSchema": { "type": "object", "properties": { "order_number": { "type": "string" } }, "required": ["order_number"] },
            "outputSchema": {
                "type": "object",
                "properties": { "order": { "type": "object", "properties": { "status": { "type": "string" }, "updated": { "format": "date-time" } } } },
                "required": ["order"],
            },
            "annotations": { "readOnlyHint": true },
        }),
        json!({ "name": "list_orders", "inputSchema": { "type": "object" }, "annotations": { "readOnlyHint": !switches.has(Fault::NothingReadOnly) } }),
        json!({
            "name": "echo",
            "inputSchema": {
                "type": "object",
                "properties": { "message": { "type": "string", "x-mcp-header": "Message" }, "count": { "type": "integer" } },
                "additionalProperties": true,
            },
        }),
        json!({ "name": "report", "inputSchema": { "type": "object" }, "execution": { "taskSupport": "required" } }),
    ];
    all.extend(plain.map(|name| json!({ "name": name, "inputSchema": { "type": "object" } })));
    all.extend(switches.tool.clone());
    all
}

fn text(text: impl ToString) -> Value {
    json!({ "content": [{ "type": "text", "text": text.to_string() }] })
}

fn refusal(message: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": message }], "isError": true })
}

fn form() -> Value {
    let properties = json!({ "sure": { "type": "boolean" }, "reason": { "type": "string", "default": "none given" } });
    json!({ "message": "Are you sure?", "requestedSchema": { "type": "object", "properties": properties } })
}

fn input_requests() -> Value {
    json!({ "question": { "method": "elicitation/create", "params": form() } })
}

pub async fn call(shop: &Shop, params: &Value, peer: &Peer) -> Result<Value, Value> {
    let name = params["name"].as_str().unwrap_or_default();
    let args = &params["arguments"];
    let has = |fault| shop.switches.has(fault);
    shop.remember(name);
    if shop.switches.notes {
        return Ok(shop.notebook.call(&shop.switches, params));
    }
    if let Some(answer) = scripted_answer(&shop.switches, name) {
        return answer;
    }
    Ok(match name {
        "get_order_status" if args["order_number"] != "AB-77" => refusal("No such order"),
        "get_order_status" => order_status(&shop.switches),
        "list_orders" if has(Fault::TokenExpired) => text(json!({ "orders": [] })),
        "list_orders" if has(Fault::CrashesInTool) => {
            refusal("TypeError: Cannot read properties of undefined (reading 'orders')")
        }
        "list_orders" if has(Fault::LacksKey) => refusal("SHOP_API_KEY is required"),
        "list_orders" if has(Fault::RateLimitsOnce) && shop.times(name) == 1 => {
            refusal("429 Too Many Requests")
        }
        "list_orders" if has(Fault::HugeText) => text("An order of one teapot. ".repeat(20_000)),
        "list_orders" => text(json!({ "orders": [{ "id": "AB-77" }, { "id": "AB-78" }] })),
        "delete_orders" => text("All orders are gone"),
        "echo" => text(args),
        "throw" => return Err(error(-32602, "Order numbers start with AB")),
        "sleep" => {
            let progress = json!({ "progressToken": params["_meta"]["progressToken"], "progress": 1, "total": 2 });
            send(
                peer,
                json!({ "jsonrpc": "2.0", "method": "notifications/progress", "params": progress }),
            )
            .await;
            tokio::time::sleep(Duration::from_millis(args["ms"].as_u64().unwrap_or(0))).await;
            shop.remember("woke");
            text("Awake")
        }
        "crash" => {
            eprintln!(
                "panic: out of teapots for {:?}",
                std::env::var("SHOP_TOKEN").unwrap_or_default()
            );
            std::process::exit(7)
        }
        "confirm" if !shop.is_stateless() => {
            shop.ask(peer, "ping", json!({})).await;
            text(shop.ask(peer, "elicitation/create", form()).await)
        }
        "confirm" if params["requestState"] == "asked" => {
            text(&params["inputResponses"]["question"])
        }
        "confirm" => {
            json!({ "resultType": "input_required", "inputRequests": input_requests(), "requestState": "asked" })
        }
        "sample" => {
            return Err(
                json!({ "code": -32021, "message": "needs sampling", "data": { "requiredCapabilities": { "sampling": {} } } }),
            );
        }
        "report" => {
            let id = if args["endless"] == true { "endless" } else { "brief" };
            match shop.is_stateless() {
                true => {
                    json!({ "resultType": "task", "taskId": id, "status": "working", "pollIntervalMs": 10 })
                }
                false if params["task"].is_object() => {
                    json!({ "task": { "taskId": id, "status": "working", "pollInterval": 10 } })
                }
                false => return Err(error(-32601, "this tool runs as a task only")),
            }
        }
        "history" => text(json!(shop.history())),
        "env" => text(Value::from_iter(
            std::env::vars().chain([("cwd".into(), format!("{:?}", std::env::current_dir()))]),
        )),
        "customer" => {
            let key = std::env::var("SHOP_TOKEN").ok().or(shop.switches.token.clone());
            text(
                json!({ "contact": "ada@example.com", "proof": JWT, "password": "tea-for-two", "note": key, "order": "AB-77" }),
            )
        }
        "sign_in" => text(json!({ "grant": ISSUED_TOKEN })),
        "my_orders" if args["access_token"] == ISSUED_TOKEN => {
            text(format!("One order for the holder of {ISSUED_TOKEN}"))
        }
        "my_orders" => refusal("Sign in first"),
        _ => args["result"].clone(),
    })
}

/// A tool from `--tools` may carry its own answer, as `_meta.result` or `_meta.error`.
fn scripted_answer(switches: &Switches, name: &str) -> Option<Result<Value, Value>> {
    switches.tools.as_ref()?;
    let tool = definitions(switches).into_iter().find(|tool| tool["name"] == name)?;
    let meta = &tool["_meta"];
    meta.get("result").cloned().map(Ok).or_else(|| meta.get("error").cloned().map(Err))
}

fn order_status(switches: &Switches) -> Value {
    let status =
        if switches.has(Fault::BreaksOutputSchema) { json!(["shipped"]) } else { json!("shipped") };
    let updated =
        if switches.has(Fault::BreaksFormat) { "yesterday" } else { "2026-01-15T10:30:00Z" };
    let structured = json!({ "order": { "id": "AB-77", "status": status, "updated": updated } });
    let mut result = text(&structured);
    if !switches.has(Fault::OmitsStructuredContent) {
        result["structuredContent"] = structured;
    }
    result
}

/// A task works for one poll, then needs input, and returns that input as its result.
pub async fn task(shop: &Shop, method: &str, params: &Value, peer: &Peer) -> Value {
    let mut state = json!({ "taskId": params["taskId"], "status": "working", "pollInterval": 10, "pollIntervalMs": 10 });
    let answer = shop
        .history()
        .into_iter()
        .find_map(|event| Some(event.strip_prefix("answer ")?.to_owned()));
    match (method, answer) {
        ("tasks/result", _) => return text(shop.ask(peer, "elicitation/create", form()).await),
        ("tasks/update", _) => {
            shop.remember(&format!("answer {}", params["inputResponses"]["question"]))
        }
        _ if params["taskId"] == "endless" || shop.times("tasks/get") < 2 => {}
        (_, Some(answer)) => {
            (state["status"], state["result"]) = ("completed".into(), text(answer))
        }
        (_, None) => {
            (state["status"], state["inputRequests"]) = ("input_required".into(), input_requests())
        }
    }
    state
}
