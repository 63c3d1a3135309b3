//! Reads the config of an MCP client. Nothing is saved: the caller chooses what to keep.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_core::document::SourceFile;
use toolvouch_core::document::problem::Problem;
use toolvouch_core::suite;

use crate::auth::access::Edit;
use crate::json_types::Definition;
use crate::{Access, Result, compute};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClientConfig {
    /// The MCP config file of Claude Desktop, Claude Code, Codex, Cursor, Gemini CLI, VS Code,
    /// Windsurf or Zed.
    pub text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ClientServers {
    pub connectors: Vec<ClientServer>,
    /// The servers that cannot become connectors.
    pub skipped: Vec<SkippedServer>,
    /// The names of the servers that the config turns off.
    pub disabled: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SkippedServer {
    pub name: String,
    pub message: String,
    pub fix: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ClientServer {
    pub name: String,
    pub definition: Definition,
}

pub async fn read(_: Access<Edit>, ClientConfig { text }: ClientConfig) -> Result<ClientServers> {
    let is_json =
        text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).starts_with(['{', '/']);
    let file = SourceFile::new(if is_json { "config.json" } else { "config.toml" }, text);
    let mut read =
        ClientServers { connectors: Vec::new(), skipped: Vec::new(), disabled: Vec::new() };
    let (servers, listed) = compute(move || {
        (suite::read_client_config(&file, ".".as_ref(), ".".as_ref()), listed_names(&file))
    })
    .await?;
    let servers = servers?;
    let is_enabled = |name: &String| servers.iter().any(|server| server.connector.name == *name);
    read.disabled = listed.into_iter().filter(|name| !is_enabled(name)).collect();
    for server in servers {
        let name = server.connector.name.clone();
        if let Some(definition) = server.definition() {
            read.connectors.push(ClientServer { name, definition: Definition(definition) });
        } else if let Some(Problem { message, fix, .. }) = server.problem {
            read.skipped.push(SkippedServer { name, message, fix });
        }
    }
    Ok(read)
}

/// The names of all servers in the config, enabled or not.
fn listed_names(file: &SourceFile) -> BTreeSet<String> {
    const LISTS: [&str; 5] =
        ["/mcpServers", "/servers", "/mcp_servers", "/context_servers", "/mcp/servers"];
    let root = file.parse(&mut Vec::new()).map(|root| root.to_json()).unwrap_or_default();
    let projects = root["projects"].as_object().into_iter().flat_map(|projects| projects.values());
    let lists = LISTS
        .into_iter()
        .filter_map(|pointer| root.pointer(pointer))
        .chain(projects.map(|project| &project["mcpServers"]));
    lists.filter_map(|list| list.as_object()).flat_map(|list| list.keys().cloned()).collect()
}
