//! Reads the config of an MCP client. Nothing is saved: the caller chooses what to keep.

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
    let mut read = ClientServers { connectors: Vec::new(), skipped: Vec::new() };
    for server in
        compute(move || suite::read_client_config(&file, ".".as_ref(), ".".as_ref())).await??
    {
        let name = server.connector.name.clone();
        if let Some(definition) = server.definition() {
            read.connectors.push(ClientServer { name, definition: Definition(definition) });
        } else if let Some(Problem { message, fix, .. }) = server.problem {
            read.skipped.push(SkippedServer { name, message, fix });
        }
    }
    Ok(read)
}
