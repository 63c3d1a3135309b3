//! JSON-RPC, the handshake and the lists, the same on every transport.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::notes::Notebook;
use crate::{Fault, Switches, capabilities, definitions, tools};

const TOOLS_PER_PAGE: usize = 8;

/// The way back to the client.
pub type Peer = mpsc::Sender<Out>;

pub enum Out {
    Message(String),
    /// The start of a message, or more of it, with no end.
    Unfinished(String),
}

pub struct Shop {
    pub switches: Switches,
    pub notebook: Notebook,
    /// The way back for each request id, which all sessions share with `crosses-answers`.
    routes: Mutex<HashMap<String, Peer>>,
    /// The method of each message so far, and the name of each tool that was called.
    history: Mutex<Vec<String>>,
    questions: Mutex<HashMap<String, oneshot::Sender<Value>>>,
}

pub fn error(code: i64, message: &str) -> Value {
    json!({ "code": code, "message": message })
}

pub async fn send(peer: &Peer, message: Value) {
    let _ = peer.send(Out::Message(message.to_string())).await;
}

impl Shop {
    pub fn new(switches: Switches) -> Self {
        Self {
            switches,
            notebook: Notebook::default(),
            routes: Mutex::default(),
            history: Mutex::default(),
            questions: Mutex::default(),
        }
    }

    pub fn is_stateless(&self) -> bool {
        self.switches.revision == "2026-07-28"
    }

    pub fn remember(&self, event: &str) {
        self.history.lock().expect("no holder panics").push(event.to_owned());
    }

    pub fn history(&self) -> Vec<String> {
        self.history.lock().expect("no holder panics").clone()
    }

    pub fn times(&self, event: &str) -> usize {
        self.history().iter().filter(|seen| *seen == event).count()
    }

    /// Sends a request of the server's own, and waits for the client's result.
    pub async fn ask(&self, peer: &Peer, method: &str, params: Value) -> Value {
        self.remember("question");
        let id = format!("question-{}", self.times("question"));
        let (sender, answer) = oneshot::channel();
        self.questions.lock().expect("no holder panics").insert(id.clone(), sender);
        send(peer, json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })).await;
        answer.await.unwrap_or_default()
    }

    pub async fn receive(&self, message: Value, peer: Peer) {
        let has = |fault| self.switches.has(fault);
        let Some(method) = message["method"].as_str() else {
            let requester = self
                .questions
                .lock()
                .expect("no holder panics")
                .remove(message["id"].as_str().unwrap_or_default());
            return drop(requester.map(|requester| requester.send(message["result"].clone())));
        };
        self.remember(method);
        let id = &message["id"];
        let is_call = method == "tools/call";
        match method {
            "notifications/cancelled" if has(Fault::BadCancellation) => std::process::exit(1),
            _ if id.is_null() && !has(Fault::BadAcknowledgement) => return,
            "server/discover" if has(Fault::ExitsOnDiscover) => std::process::exit(1),
            "server/discover" if has(Fault::IgnoresDiscover) => return,
            "server/discover" if has(Fault::AnswersDiscoverLate) => {
                tokio::time::sleep(Duration::from_millis(1300)).await
            }
            "initialize" if has(Fault::AnswersDiscoverLate) && has(Fault::SpeaksBothEras) => {
                tokio::time::sleep(Duration::from_millis(600)).await
            }
            "tools/call" if has(Fault::Hangs) => return std::future::pending().await,
            "tools/call" if has(Fault::AnswersNewestSession) && !self.is_newest(&message) => {
                return std::future::pending().await;
            }
            "tools/call" if has(Fault::LogsToStdout) => {
                drop(peer.send(Out::Message("DEBUG handling a call".into())).await)
            }
            "tools/call" if has(Fault::EndlessMessage) => {
                while peer.send(Out::Unfinished("x".repeat(1 << 16))).await.is_ok() {}
                return;
            }
            "tools/call" if has(Fault::DeepNesting) => {
                let nested = format!(
                    r#"{{"jsonrpc":"2.0","id":{id},"result":{}{}}}"#,
                    "[".repeat(100_000),
                    "]".repeat(100_000)
                );
                return drop(peer.send(Out::Message(nested)).await);
            }
            _ => {}
        }

        let peer = match is_call && has(Fault::CrossesAnswers) {
            true => self.shared_route(id, peer).await,
            false => Some(peer),
        };
        let Some(peer) = peer else { return };
        let id = if is_call && has(Fault::WrongId) { &json!(9999) } else { id };
        let reply = match self.answer(method, &message["params"], &peer).await {
            Ok(result) => {
                json!({ "jsonrpc": "2.0", "id": id, "result": self.stamped(result, is_call) })
            }
            Err(error) => json!({ "jsonrpc": "2.0", "id": id, "error": error }),
        };
        send(&peer, if is_call && has(Fault::Batches) { json!([reply]) } else { reply }).await;
    }

    /// A later request with the same id takes the place of this one while it works.
    async fn shared_route(&self, id: &Value, peer: Peer) -> Option<Peer> {
        self.routes.lock().expect("no holder panics").insert(id.to_string(), peer);
        tokio::time::sleep(Duration::from_millis(30)).await;
        self.routes.lock().expect("no holder panics").remove(&id.to_string())
    }

    fn is_newest(&self, call: &Value) -> bool {
        let newest = self.history().into_iter().rfind(|event| event.starts_with("session "));
        newest.is_none_or(|event| call["params"]["_meta"]["session"] == event["session ".len()..])
    }

    fn stamped(&self, mut result: Value, is_call: bool) -> Value {
        if self.is_stateless() && !(is_call && self.switches.has(Fault::OmitsResultType)) {
            result["resultType"] = result.get("resultType").cloned().unwrap_or("complete".into());
            result["ttlMs"] = 0.into();
            result["cacheScope"] = "private".into();
        }
        result
    }

    async fn answer(&self, method: &str, params: &Value, peer: &Peer) -> Result<Value, Value> {
        let revision = &self.switches.revision;
        let has = |fault| self.switches.has(fault);
        let info = json!({ "name": "shop", "version": "1.0.0" });
        let capabilities = capabilities::advertised(&self.switches);
        if self.is_stateless()
            && params["_meta"]["io.modelcontextprotocol/protocolVersion"] != **revision
            && (method == "initialize" || !has(Fault::UncheckedVersion))
        {
            return Err(error(-32602, "this server speaks 2026-07-28 only"));
        }
        if let Some(answer) = capabilities::answer(&self.switches, method, params) {
            return answer.map_err(|reason| error(-32602, reason));
        }
        if has(Fault::OffersNothing) && method.ends_with("/list") {
            return Err(error(-32601, "Method not found"));
        }
        Ok(match method {
            "server/discover" if self.is_stateless() => {
                json!({ "supportedVersions": [revision], "capabilities": capabilities, "_meta": { "io.modelcontextprotocol/serverInfo": info } })
            }
            "initialize" if has(Fault::RejectsInitialize) => {
                return Err(error(-32603, "the database is locked"));
            }
            "server/discover" if has(Fault::SpeaksBothEras) => {
                json!({ "resultType": "complete", "ttlMs": 0, "cacheScope": "private", "supportedVersions": ["2026-07-28"], "capabilities": {} })
            }
            "initialize"
                if has(Fault::ListsRevisionsInError) && params["protocolVersion"] != **revision =>
            {
                let data =
                    json!({ "supported": [revision], "requested": params["protocolVersion"] });
                return Err(
                    json!({ "code": -32602, "message": "Unsupported protocol version", "data": data }),
                );
            }
            "initialize" if has(Fault::AgreesToAnyRevision) => {
                self.remember(&format!(
                    "agreed {}",
                    params["protocolVersion"].as_str().unwrap_or_default()
                ));
                json!({ "protocolVersion": params["protocolVersion"], "capabilities": capabilities, "serverInfo": info })
            }
            "initialize" => {
                json!({ "protocolVersion": revision, "capabilities": capabilities, "serverInfo": info })
            }
            "tools/list"
                if self
                    .history()
                    .iter()
                    .rfind(|event| event.starts_with("agreed "))
                    .is_some_and(|last| !last.ends_with(revision)) =>
            {
                return Err(error(-32603, "this revision was never tried"));
            }
            "tools/list"
                if has(Fault::ListsOnce)
                    && params["cursor"].is_null()
                    && self.times("tools/list") > 1 =>
            {
                return Err(error(-32603, "the list is used up"));
            }
            "tools/list" => match params["cursor"].as_str().map_or(Ok(0), str::parse) {
                Err(_) if !has(Fault::IgnoresBadCursor) && !has(Fault::RepeatsCursor) => {
                    return Err(error(-32602, "Invalid cursor"));
                }
                page => self.page_of_tools(page.unwrap_or(0)),
            },
            "prompts/list" => {
                json!({ "prompts": [{ "name": "greet", "description": "Greets somebody", "arguments": [{ "name": "name", "required": true }] }] })
            }
            "resources/list" => json!({ "resources": definitions::resources(&self.switches) }),
            "resources/templates/list" if !has(Fault::NoTemplates) => {
                json!({ "resourceTemplates": [{ "name": "order", "uriTemplate": "shop://orders/{id}" }] })
            }
            "prompts/get" => {
                let name = params["arguments"]["name"]
                    .as_str()
                    .ok_or(error(-32602, "`name` must be text"))?;
                json!({ "messages": [{ "role": "user", "content": { "type": "text", "text": format!("Say hello to {name}.") } }] })
            }
            "resources/read" => {
                let text = match params["uri"].as_str().unwrap_or_default() {
                    "shop://policy" => "We refund within 30 days.",
                    "shop://orders/AB-77" => r#"{"id": "AB-77"}"#,
                    _ if has(Fault::UnknownResource) => return Ok(json!({ "contents": [] })),
                    _ => return Err(error(-32602, "no such resource")),
                };
                json!({ "contents": [{ "uri": params["uri"], "text": text }] })
            }
            "tools/call" => return tools::call(self, params, peer).await,
            _ if method.starts_with("tasks/") => tools::task(self, method, params, peer).await,
            _ if has(Fault::AnswersUnknownMethod) => json!({}),
            _ if has(Fault::UnknownMethodIsInvalidParams) => {
                return Err(error(-32602, "Invalid request parameters"));
            }
            _ => return Err(error(-32601, "Method not found")),
        })
    }

    fn page_of_tools(&self, page: usize) -> Value {
        let mut all = tools::definitions(&self.switches);
        all.extend(definitions::faulty_tools(&self.switches));
        if self.switches.has(Fault::ShufflesTools) && self.times("tools/list").is_multiple_of(2) {
            all.swap(0, 1);
        }
        let next = (page + 1).to_string();
        if self.switches.has(Fault::RepeatsCursor) {
            return json!({ "tools": all, "nextCursor": "again" });
        }
        if self.switches.has(Fault::EndlessPages) {
            return json!({ "tools": [], "nextCursor": next });
        }
        if self.switches.has(Fault::EndlessItems) {
            let tool = |number| json!({ "name": format!("tool-{page}-{number}"), "inputSchema": { "type": "object" } });
            return json!({ "tools": Value::from_iter((0..10_000).map(tool)), "nextCursor": next });
        }
        let mut result =
            json!({ "tools": all.chunks(TOOLS_PER_PAGE).nth(page).unwrap_or_default() });
        if (page + 1) * TOOLS_PER_PAGE < all.len() {
            result["nextCursor"] = next.into();
        }
        result
    }
}
