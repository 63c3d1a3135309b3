//! Reads the config of an MCP client. Nothing is saved: the caller chooses what to keep.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_core::document::SourceFile;
use toolvouch_core::suite;

use crate::access::Edit;
use crate::written::Definition;
use crate::{Access, Result, compute};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClientConfig {
    /// The file of Claude Desktop, Claude Code, Cursor or VS Code.
    pub text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ClientServers {
    pub connectors: Vec<ClientServer>,
}

#[derive(Serialize, JsonSchema)]
pub struct ClientServer {
    pub name: String,
    pub definition: Definition,
}

pub async fn read(_: Access<Edit>, ClientConfig { text }: ClientConfig) -> Result<ClientServers> {
    let servers = compute(|| suite::client_definitions(&SourceFile::new("config.json", text))).await??;
    let connectors = servers
        .into_iter()
        .map(|(name, definition)| ClientServer { name, definition: Definition(definition) });
    Ok(ClientServers { connectors: connectors.collect() })
}
