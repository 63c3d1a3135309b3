//! A server on the official Python SDK, with the SDK's own OAuth provider.

use std::process::Stdio;

use serde_json::json;
use toolvouch_core::json::{items, to_text};
use toolvouch_testkit::{Api, Server, program, root, wait_until};

use crate::accounts::storefront::{log_in, visit};
use crate::harness::{Project, assert_says};

/// The environments in `.tools` that have each version.
pub const VERSION_1: &str = "python-mcp1";
pub const VERSION_2: &str = "python";

pub struct SdkServer {
    pub url: String,
    api: Api,
    _server: Server,
}

impl SdkServer {
    pub fn start(version: &str, flags: &[&str]) -> Self {
        let python = root().join(".tools").join(version).join("bin/python");
        let script = root().join("crates/toolvouch/tests/clients/sdk_server.py");
        let mut command = program(python.to_str().unwrap());
        let server =
            Server::printing_its_port(command.arg(script).args(flags).stderr(Stdio::null()));
        Self { url: server.url("/mcp"), api: Api::new(&server.url("")), _server: server }
    }

    pub fn times(&self, event: &str) -> usize {
        items(&self.api.get("/events")).iter().filter(|seen| to_text(seen) == event).count()
    }

    pub fn wait_for(&self, event: &str, times: usize) {
        wait_until(&format!("`{event}` happened {times} times"), || self.times(event) >= times);
    }
}

fn signs_in_and_refreshes(version: &str) {
    let server = SdkServer::start(version, &["--oauth"]);
    let settings = format!("url: '{}', auth: {{ type: oauth }}", server.url);
    let project = Project::with_shop(&settings, &["{ tool: greet, expect: { contains: Hello } }"]);
    let consent = || log_in(&project, "shop", |page| visit(page).header("location").to_owned());
    project.check("").fails_at("auth", &["Nobody has given"]);
    let (code, page) = consent();
    assert_eq!(code, 0, "{page}");
    for _ in 0..2 {
        assert_says(
            &project.check("").passes().step("auth")["message"].to_string(),
            &["a refreshed token"],
        );
    }
    assert_eq!(
        ["registered", "code exchanged", "refreshed"].map(|event| server.times(event)),
        [1, 1, 2]
    );

    // What a restart does to a provider that keeps its clients in memory.
    server.api.ok("POST /forget-clients", json!({}));
    project.check("").fails_at("auth", &["`toolvouch login shop`"]);
    assert_eq!(consent().0, 0);
    project.check("").passes();
}

#[test]
fn the_provider_of_version_1_registers_consents_and_refreshes() {
    signs_in_and_refreshes(VERSION_1);
}

#[test]
fn the_provider_of_version_2_registers_consents_and_refreshes() {
    signs_in_and_refreshes(VERSION_2);
}

#[test]
fn a_host_that_the_server_does_not_allow_is_named_as_the_cause() {
    let server = SdkServer::start(VERSION_2, &[]);
    Project::with_shop(
        &format!("url: '{}', headers: {{ Host: shop.test }}", server.url),
        &["{ tool: greet }"],
    )
    .check("")
    .fails_at("reachable", &["421", "allowed hosts"]);
}
