//! The id that tells the gateway's clients apart. It also carries what a client says only in its
//! `initialize`, so any node can read it.

use axum::http::HeaderMap;
use serde_json::Value;
use toolvouch_core::model::revision::Revision;
use toolvouch_service::sessions::gateway::{self, Client};

pub const HEADER: &str = "mcp-session-id";
pub const META_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const MAX_LENGTH: usize = 128;

/// For the `params` of an `initialize`.
pub fn new_id(params: &Value) -> String {
    let input = if params["capabilities"]["elicitation"].is_object() { "input" } else { "plain" };
    format!("{}.{input}.{}", agreed_revision(params), gateway::new_client_id())
}

pub fn agreed_revision(params: &Value) -> Revision {
    let asked = params["protocolVersion"].as_str().and_then(Revision::parse);
    asked.filter(|asked| !asked.is_stateless()).unwrap_or(Revision::LATEST_WITH_HANDSHAKE)
}

pub fn id_in(headers: Option<&HeaderMap>) -> &str {
    let id = headers.and_then(|headers| headers.get(HEADER)?.to_str().ok());
    id.filter(|id| id.len() <= MAX_LENGTH).unwrap_or_default()
}

pub fn revision_in(headers: Option<&HeaderMap>) -> Option<Revision> {
    Revision::parse(id_in(headers).split('.').next()?).filter(|revision| !revision.is_stateless())
}

pub fn client(params: &Value, headers: Option<&HeaderMap>) -> Client {
    let id = id_in(headers);
    let takes_input = id.split('.').nth(1) == Some("input")
        || params["_meta"][META_CAPABILITIES]["elicitation"].is_object();
    Client { id: id.to_owned(), takes_input }
}
