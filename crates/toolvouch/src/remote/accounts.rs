//! A suite's test accounts on their way to a server, and back.

use serde_json::{Map, Value};
use toolvouch_core::json;
use toolvouch_net::{Method, StatusCode};

use super::client::Server;
use crate::error::Error;

/// Gives "created", "changed" or "unchanged". One that the server has as it is written needs no
/// admin.
pub async fn save(
    server: &Server,
    name: &str,
    definition: &Value,
    dry_run: bool,
) -> Result<&'static str, Error> {
    match server.try_json(Method::GET, server.url(&["test-accounts", name], &[]), None).await? {
        Ok(stored) if json::equal(&stored["definition"], definition) => return Ok("unchanged"),
        Err(refusal) if refusal.status != StatusCode::NOT_FOUND => return Err(refusal.into()),
        _ => {}
    }
    let url = server.url(&["test-accounts", name], &[("dry_run", dry_run.to_string())]);
    let saved = server.json(Method::PUT, url, Some(definition)).await?;
    Ok(match (saved["created"] == true, saved["changed"] == true) {
        (true, _) => "created",
        (_, true) => "changed",
        _ => "unchanged",
    })
}

/// Whether the server's copy matches the suite. Only the server can compare a literal credential
/// with its stored secret, and it does so only for an admin.
pub async fn is_on_server(server: &Server, name: &str, definition: &Value) -> Result<bool, Error> {
    match server.try_json(Method::GET, server.url(&["test-accounts", name], &[]), None).await? {
        Ok(stored) if json::equal(&stored["definition"], definition) => return Ok(true),
        Ok(_) => {}
        Err(refusal) if refusal.status == StatusCode::NOT_FOUND => return Ok(false),
        Err(refusal) => return Err(refusal.into()),
    }
    let url = server.url(&["test-accounts", name], &[("dry_run", true.to_string())]);
    match server.try_json(Method::PUT, url, Some(definition)).await? {
        Ok(saved) => Ok(saved["changed"] == false),
        Err(refusal) if matches!(refusal.status.as_u16(), 403 | 409 | 422) => Ok(false),
        Err(refusal) => Err(refusal.into()),
    }
}

/// Those that belong under a suite's `accounts`.
pub async fn all(server: &Server) -> Result<Map<String, Value>, Error> {
    let accounts = server
        .all("test-accounts")
        .await?
        .into_iter()
        .filter(|account| account["declaredIn"] != "connector");
    Ok(accounts
        .map(|mut account| (json::to_text(&account["name"]), account["definition"].take()))
        .collect())
}
