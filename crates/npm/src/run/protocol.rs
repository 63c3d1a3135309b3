//! The messages between toolvouch and the runner. `runner/types.d.ts` is the other side.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolvouch_core::model::execution::{GuestError, Level};
use toolvouch_core::suite::Mock;

use super::plan::ProxyAddress;
use crate::{Failure, Package, Stage};

#[derive(Clone, Copy)]
pub enum Work<'a> {
    Describe { names: Option<&'a [String]> },
    Call { tool: &'a str, params: &'a Value, mocks: Option<&'a [Mock]> },
}

/// A package shares the runner's process, so any of these may be its forgery. None can blame us.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Message {
    Stage(Stage),
    Console {
        level: Level,
        message: String,
    },
    Request {
        method: String,
        url: String,
        status: u16,
    },
    /// A request that waits for the answer of a mock.
    Mocked {
        method: String,
        url: String,
    },
    CloseNetwork,
    Described(Described),
    Attempt(Attempt),
    /// The remaining ways made no tool.
    Exhausted,
    Failed(GuestError),
    Uncaught(GuestError),
    /// Nothing is left that could settle what is awaited.
    Stalled,
}

#[derive(Serialize, Deserialize)]
pub struct Described {
    pub exports: Vec<String>,
    pub tools: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub name: String,
    pub description: Option<String>,
    pub input_schema: Option<Value>,
    pub failure: Option<Failure>,
}

/// With neither `json` nor `error`, the result was too large to send.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub json: Option<String>,
    pub error: Option<GuestError>,
    #[serde(default)]
    pub is_accident: bool,
    pub has_next: bool,
}

pub fn job(
    package: &Package,
    work: Work<'_>,
    env: &[(String, String)],
    time: Duration,
    mark: &str,
    proxy: &ProxyAddress,
) -> Value {
    let limits = &package.shared.settings.limits;
    let manifest = package.manifest();
    let module = |subpath: &String| {
        let specifier = format!("{}/{subpath}", package.installation.specifier);
        json!({ "subpath": subpath, "specifier": specifier.trim_end_matches('/') })
    };
    let (names, call) = match work {
        Work::Describe { names } => (names, Value::Null),
        Work::Call { tool, params, mocks } => {
            let timeout = time.as_millis().min(i32::MAX as u128 / 2);
            (
                None,
                json!({ "tool": tool, "params": params, "timeoutMs": timeout, "resultBytes": limits.result_bytes, "isMocked": mocks.is_some() }),
            )
        }
    };
    json!({
        "mark": mark,
        "modules": manifest.subpaths.iter().map(module).collect::<Value>(),
        "env": env,
        "declaredEnv": manifest.env.iter().map(|variable| variable.name.as_str()).collect::<Value>(),
        "names": names,
        "call": call,
        "proxy": { "port": proxy.port, "credentials": proxy.credentials() },
        "consoleEntries": limits.console_entries,
        "consoleBytes": limits.console_bytes,
    })
}
