//! `--from`, on the configs of MCP clients as those clients write them.

use serde_json::{Value, json};
use toolvouch_testkit::Server;

use crate::harness::{Checked, Project, column};

fn check(name: &str, config: impl ToString) -> Checked {
    Project::new()
        .file(name, config.to_string())
        .env("API_KEY", "right-token")
        .check(&format!("--from {name}"))
}

fn names(checked: &Checked) -> Vec<&str> {
    column(&checked.report["connectors"], "name")
}

/// It starts only if the shell's test is true.
fn starts_if(test: &str, mut server: Value) -> Value {
    server["command"] = "sh".into();
    server["args"] = json!(["-c", format!("test {test} && exec faulty-mcp")]);
    server
}

#[test]
fn a_disabled_server_is_not_started() {
    let servers = json!({ "shop": { "command": "faulty-mcp" }, "off": { "command": "false" } });
    let configs = [
        json!({ "projects": { "/": { "mcpServers": servers, "disabledMcpServers": ["off"] } } }),
        json!({ "mcpServers": servers, "mcp": { "excluded": ["off"] } }),
        json!({ "mcpServers": servers, "mcp": { "allowed": ["shop"] } }),
        json!({ "context_servers": { "shop": servers["shop"], "off": { "command": "false", "enabled": false } } }),
    ];
    for config in configs {
        assert_eq!(names(check("config.json", config).is("reachable_only", 0)), ["shop"]);
    }

    let project = Project::new();
    let here = project.path("").canonicalize().unwrap().display().to_string();
    let config =
        json!({ "mcpServers": servers, "projects": { here: { "disabledMcpServers": ["off"] } } });
    let checked = project.file(".claude.json", config.to_string()).check("--from .claude.json");
    assert_eq!(names(checked.is("reachable_only", 0)), ["shop"]);
}

#[test]
fn each_client_names_a_url_and_its_credential_in_its_own_way() {
    let server = Server::faulty("--token right-token");
    let url = server.url("/mcp");
    let with = |key: &str, token: &str| json!({ "shop": { key: url, "headers": { "Authorization": format!("Bearer {token}") } } });
    let codex = format!("[mcp_servers.shop]\nurl = \"{url}\"\n");
    let configs = [
        (
            "mcp_config.json",
            json!({ "mcpServers": with("serverUrl", "${env:API_KEY}") }).to_string(),
        ),
        (".gemini/settings.json", json!({ "mcpServers": with("httpUrl", "$API_KEY") }).to_string()),
        (
            ".zed/settings.json",
            json!({ "context_servers": with("url", "right-token") }).to_string(),
        ),
        (".codex/config.toml", format!("model = 'x'\n{codex}bearer_token_env_var = 'API_KEY'")),
        (
            "config.toml",
            format!("{codex}http_headers = {{ Authorization = 'Bearer right-token' }}"),
        ),
    ];
    for (name, config) in configs {
        assert_eq!(
            check(name, config).is("reachable_only", 0).step("auth")["status"],
            "passed",
            "{name}"
        );
    }
}

#[test]
fn codex_and_zed_start_commands() {
    let codex = r#"
        [mcp_servers.shop]
        command = "sh"
        args = ["-c", 'test "${API_KEY}$N" = right-token7 && exec faulty-mcp']
        env_vars = ["API_KEY"]
        [mcp_servers.shop.env]
        N = 7
        [mcp_servers.off]
        command = "false"
        enabled = false
    "#;
    assert_eq!(names(check("config.toml", codex).is("reachable_only", 0)), ["shop"]);
    let nested = json!({ "command": { "path": "faulty-mcp", "args": [], "env": null } });
    check("settings.json", json!({ "context_servers": { "shop": nested } }))
        .is("reachable_only", 0);
    Project::new()
        .file("a.toml", "[mcp_servers\n")
        .run("check --from a.toml")
        .exits(2, &["not valid TOML"]);
}

#[test]
fn vs_code_values_are_read() {
    let env = json!({ "UNSET": null, "A": "${input:region}", "B": "${config:shop.tier}", "C": "${config:api.key}" });
    let servers =
        json!({ "shop": starts_if("$UNSET$A$B$C = eugoldright-token", json!({ "env": env })) });
    let inputs = json!([{ "id": "region", "type": "promptString", "default": "eu" }]);
    let config = json!({ "shop.tier": "gold", "mcp": { "inputs": inputs, "servers": servers } });
    check(".vscode/settings.json", config).is("reachable_only", 0);
}

#[test]
fn a_server_that_cannot_be_used_does_not_stop_the_others() {
    let servers = json!({
        "picked": { "command": "${command:pickProcess}" },
        "extension": { "source": "extension" },
        "shop": { "command": "faulty-mcp" },
    });
    let checked = check("mcp.json", json!({ "servers": servers }));
    checked.is("could_not_run", 3).stops_at("config", &["`command`", "Only the client can expand"]);
    assert_eq!(
        column(&checked.report["connectors"], "verdict"),
        ["could_not_run", "could_not_run", "reachable_only"]
    );
}

#[test]
fn an_argument_finds_its_variable_in_the_servers_own_env() {
    let server = starts_if("X:${TEAM} = X:blue", json!({ "env": { "TEAM": "blue" } }));
    check("mcp.json", json!({ "mcpServers": { "shop": server } })).is("reachable_only", 0);
}

#[test]
fn init_keeps_the_env_file() {
    let server = starts_if("$A = 1", json!({ "envFile": "${workspaceFolder}/local.env" }));
    let project = Project::new()
        .file(".vscode/mcp.json", json!({ "servers": { "shop": server } }).to_string())
        .file("local.env", "A=1");
    project.run("init --from .vscode/mcp.json").exits(0, &[]);
    assert!(project.read("toolvouch.yaml").contains("env_file: local.env"));
    assert_eq!(project.check("").step("reachable")["status"], "passed");
}
