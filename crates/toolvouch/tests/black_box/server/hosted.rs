use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use toolvouch_testkit::{Api, Postgres, program, root};

use crate::harness::{Project, ToolExecution, tool};

pub const ADMIN: &str = "the-operators-own-token";
pub const ERAS: [&str; 2] = ["2025-11-25", "2026-07-28"];

pub enum Database {
    Sqlite,
    Postgres(Postgres),
}

/// A running `toolvouch serve`. It reads as a client with the operator's token.
pub struct Hosted {
    pub node: Node,
    pub project: Project,
    pub database: Database,
}

pub struct Node {
    pub process: Child,
    pub link: String,
    api: Api,
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl std::ops::Deref for Node {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl std::ops::Deref for Hosted {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.node
    }
}

impl Database {
    pub fn flags(&self) -> String {
        match self {
            Self::Sqlite => "--data data".to_owned(),
            Self::Postgres(postgres) => format!("--data data --database {}", postgres.url()),
        }
    }
}

impl Node {
    pub fn start(project: &Project, flags: &str) -> Self {
        Self::spawn(project, project.command(&format!("serve --port 0 {flags}")))
    }

    pub fn spawn(project: &Project, mut command: Command) -> Self {
        let log =
            File::options().create(true).append(true).open(project.path("server.log")).unwrap();
        let mut process = command
            .env("TOOLVOUCH_ADMIN_TOKEN", ADMIN)
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines().take(2);
        let final_stderr: Vec<_> =
            lines.map(|line| line.unwrap().rsplit(' ').next().unwrap().to_owned()).collect();
        let [base, link] = final_stderr
            .try_into()
            .unwrap_or_else(|_| panic!("it did not start: {}", project.read("server.log")));
        Self { process, link, api: Api::new(&base).bearing(ADMIN) }
    }
}

impl Hosted {
    pub fn new(database: Database, flags: &str) -> Self {
        Self::of(Project::new(), database, flags)
    }

    pub fn of(project: Project, database: Database, flags: &str) -> Self {
        let clock = project.path("clock");
        let project = project.env("TOOLVOUCH_TEST_CLOCK", clock.to_str().unwrap());
        Self {
            node: Node::start(&project, &format!("{} {flags}", database.flags())),
            project,
            database,
        }
    }

    pub fn kill(&mut self) {
        self.node.process.kill().and_then(|()| self.node.process.wait()).unwrap();
    }

    pub fn restart(&mut self, flags: &str) {
        self.kill();
        self.node = self.another_node(flags);
    }

    pub fn another_node(&self, flags: &str) -> Node {
        Node::start(&self.project, &format!("{} {flags}", self.database.flags()))
    }

    pub fn token(&self, role: &str, workspace: &str) -> String {
        self.send("POST /api/workspaces", json!({ "name": workspace }));
        text(&self.ok("POST /api/tokens", json!({ "role": role, "workspace": workspace }))["token"])
    }

    pub fn as_role(&self, role: &str) -> Api {
        self.bearing(&self.token(role, "default"))
    }

    /// From here on the clock of this server's nodes runs on from this time.
    pub fn set_clock(&self, time: &str) {
        let offset = time.parse::<jiff::Timestamp>().unwrap().as_millisecond()
            - jiff::Timestamp::now().as_millisecond();
        std::fs::write(self.project.path("clock.new"), offset.to_string()).unwrap();
        std::fs::rename(self.project.path("clock.new"), self.project.path("clock")).unwrap();
    }

    /// Every item of a list, the oldest first.
    pub fn all(&self, path: &str) -> Vec<Value> {
        all(self, path)
    }

    /// Runs a command against this server.
    pub fn cli(&self, line: &str) -> ToolExecution {
        self.project.run(&format!("{line} --server {} --token {ADMIN}", self.base))
    }

    /// Changes the stored data behind the server's back.
    pub fn execute(&self, sql: &str) {
        const SCRIPT: &str = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=30).executescript(sys.argv[2])";
        match &self.database {
            Database::Postgres(postgres) => postgres.execute(sql),
            Database::Sqlite => assert!(
                program("python")
                    .args(["-c", SCRIPT])
                    .arg(self.project.path("data/toolvouch.db"))
                    .arg(sql)
                    .status()
                    .unwrap()
                    .success()
            ),
        }
    }

    /// Every byte that the server has stored or logged.
    pub fn everything_kept(&self) -> String {
        let files = std::fs::read_dir(self.project.path("data"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let mut kept: Vec<u8> = files
            .chain([self.project.path("server.log")])
            .flat_map(|file| std::fs::read(file).unwrap())
            .collect();
        if let Database::Postgres(postgres) = &self.database {
            kept.extend(postgres.dump());
        }
        String::from_utf8_lossy(&kept).into_owned()
    }

    /// `{version, tools, result, progress}`, as the official SDK's client sees them.
    pub fn with_sdk(
        &self,
        era: &str,
        path: &str,
        token: &str,
        call: Option<(&str, Value)>,
    ) -> Value {
        sdk(&self.project, era, &format!("{}{path}", self.base), token, call)
    }
}

pub fn sdk(
    project: &Project,
    era: &str,
    target: &str,
    token: &str,
    call: Option<(&str, Value)>,
) -> Value {
    let mut node = program("node");
    node.arg(root().join("crates/toolvouch/tests/clients/sdk.mjs"))
        .arg(root().join(".tools/node"))
        .args([era, target, token]);
    let output = node
        .args(call.iter().flat_map(|(name, args)| [(*name).to_owned(), args.to_string()]))
        .current_dir(project.path(""))
        .env("HOME", project.path(""))
        .output()
        .unwrap();
    let seen: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    assert_eq!(seen["version"], era);
    seen
}

pub fn all(api: &Api, path: &str) -> Vec<Value> {
    let page =
        api.get(&format!("/api/{path}{}limit=1000", if path.contains('?') { "&" } else { "?" }));
    assert!(page["nextCursor"].is_null());
    page["data"].as_array().unwrap().iter().rev().cloned().collect()
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).to_owned()
}

/// A JavaScript connector with this body, and one fixture that wants `contains`.
pub fn code(name: &str, body: &str, contains: &str) -> Value {
    json!({ "code": tool(body), "fixtures": { "calls": [{ "tool": name, "expect": { "contains": contains } }] } })
}

pub fn rpc(api: &Api, path: &str, method: &str, params: Value) -> toolvouch_testkit::Reply {
    api.send(
        &format!("POST {path}"),
        json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }),
    )
}

pub fn call_tool(api: &Api, path: &str, name: &str, arguments: Value) -> toolvouch_testkit::Reply {
    rpc(api, path, "tools/call", json!({ "name": name, "arguments": arguments }))
}
