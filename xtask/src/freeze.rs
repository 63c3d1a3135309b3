//! Makes this version's test data under `tests/released`: a database, its key, and what the API
//! said of it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use toolvouch_testkit::Api;
use walkdir::WalkDir;

use crate::bench::server::Served;
use crate::programs;
use crate::shell::{self, output_of, root};

const PUBLIC_URL: &str = "https://tools.example.com";
/// Each is read again by the test, which wants every field that is in the answer now.
const LISTS: [&str; 16] = [
    "connectors",
    "connectors/greeter",
    "connectors/greeter/versions/1",
    "connectors/greeter/versions/2",
    "connectors/greeter/versions/3",
    "connectors/greeter/drift",
    "runs",
    "executions",
    "tools",
    "incidents",
    "rules",
    "secrets",
    "test-accounts",
    "alert-channels",
    "shares",
    "audit",
];

pub fn run() -> Result<()> {
    let toolvouch = programs::debug()?;
    let folder = root().join("crates/toolvouch/tests/released").join(env!("CARGO_PKG_VERSION"));
    require_every_key(&toolvouch, &folder.join("suites"))?;

    let server = Served::of(&toolvouch, None, &["--public-url", PUBLIC_URL])?;
    server.api.ok("POST /api/workspaces", json!({ "name": "shop" }));
    let token = server.api.ok("POST /api/tokens", json!({ "role": "admin", "workspace": "shop" }))
        ["token"]
        .take();
    let admin = server.api.bearing(token.as_str().context("there is no token")?);
    let mut kept = fill(&admin)?;
    kept["token"] = token;

    let database = folder.join("toolvouch.db");
    let _ = fs::remove_file(&database);
    shell::run(
        Command::new(&toolvouch)
            .arg("backup")
            .arg(&database)
            .arg("--data")
            .arg(server.folder.path()),
    )?;
    fs::write(folder.join("secret.key"), fs::read(server.folder.path().join("secret.key"))?)?;
    Ok(fs::write(folder.join("answers.json"), format!("{kept:#}\n"))?)
}

/// Nothing in it reaches a network, or names a path.
fn fill(admin: &Api) -> Result<Value> {
    let greeter = |greeting: &str| {
        json!({
            "code": format!("function execute({{ name }}, {{ KEY }}) {{\n  console.log(name);\n  return `{greeting} ${{name}}, ${{[...KEY].reverse().join('')}}`;\n}}"),
            "secrets": { "KEY": "${GREETER_KEY}" },
            "publish": true,
            "monitor": { "schedule": "0 9 29 2 *", "timezone": "Europe/Oslo", "alerts": ["ops"] },
            "fixtures": { "calls": [{ "tool": "greeter", "args": { "name": "Åse" }, "expect": { "equals": format!("{greeting} Åse, emases-nepo") } }] },
        })
    };
    let requests = [
        (
            "PUT /api/secrets/GREETER_KEY",
            json!({ "value": "open-sesame", "connectors": ["greeter"] }),
        ),
        (
            "PUT /api/alert-channels/ops",
            json!({ "type": "webhook", "url": "https://hooks.example/ops" }),
        ),
        (
            "PUT /api/test-accounts/robot",
            json!({ "type": "client_credentials", "client_id": "robot", "client_secret": "only-for-tests" }),
        ),
        (
            "PUT /api/rules/licence",
            json!({ "pattern": "licen[cs]e expired", "category": "config" }),
        ),
        ("PUT /api/connectors/greeter", greeter("Hello")),
        ("PUT /api/connectors/greeter", greeter("Welcome")),
        ("PUT /api/connectors/greeter?draft=true", greeter("Goodbye")),
        ("PUT /api/connectors/crasher", json!({ "code": "const execute = () => null.orders" })),
        ("POST /api/connectors/crasher/call", json!({ "tool": "crasher" })),
        (
            "POST /api/connectors/greeter/call",
            json!({ "tool": "greeter", "args": { "name": "Ada" } }),
        ),
    ];
    for (line, body) in requests {
        admin.ok(line, body);
    }
    let run = admin.ok("POST /api/runs", json!({ "connectors": ["greeter"], "wait": true }));
    ensure!(run["verdict"] == "passed", "{run:#}");
    let run_path = format!("runs/{}", run["id"].as_str().context("a run has an id")?);
    let lint = json!({ "task": "lint", "connectors": ["greeter"], "wait": true });
    ensure!(admin.ok("POST /api/runs", lint)["verdict"] == "passed", "the lint did not pass");
    let links = [
        admin.ok(&format!("POST /api/{run_path}/share"), json!({ "expires_in": "7d" })),
        admin.ok("POST /api/connectors/greeter/badge", json!({})),
    ];
    let [share, badge] =
        links.map(|link| link["url"].as_str().map(|url| url.replace(PUBLIC_URL, "")));

    let paths = LISTS.into_iter().chain([run_path.as_str()]).map(|path| format!("/api/{path}"));
    let mut answers = Value::from_iter(paths.map(|path| (path.clone(), admin.get(&path))));
    // It describes the request, and not the data.
    answers["/api/tools"]["meta"] = json!({});
    Ok(json!({ "madeAt": run["startedAt"], "share": share, "badge": badge, "answers": answers }))
}

/// The suites are written by hand, so this only says what they lack.
fn require_every_key(toolvouch: &Path, suites: &Path) -> Result<()> {
    let files = WalkDir::new(suites).into_iter().flatten();
    let written: String =
        files.flat_map(|file| fs::read_to_string(file.path())).collect::<String>().replace('"', "");
    let mut keys = Vec::new();
    collect_keys(&output_of(Command::new(toolvouch).arg("schema"))?.parse()?, &mut keys);
    keys.retain(|key| {
        !written.contains(&format!(" {key}:")) && !written.contains(&format!("\n{key}:"))
    });
    ensure!(
        keys.is_empty(),
        "no suite in {} uses these keys: {}",
        suites.display(),
        keys.join(", ")
    );
    Ok(())
}

fn collect_keys(schema: &Value, keys: &mut Vec<String>) {
    keys.extend(
        schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.keys().cloned()),
    );
    let fields = schema.as_object().into_iter().flat_map(|fields| fields.values());
    fields
        .chain(schema.as_array().into_iter().flatten())
        .for_each(|inner| collect_keys(inner, keys));
}
