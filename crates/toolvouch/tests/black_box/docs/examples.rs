//! What is done with each kind of fenced block.

use std::cell::{LazyCell, OnceCell};

use serde_json::{Value, json};
use toolvouch_core::document::SourceFile;
use toolvouch_testkit::{Server, program, root};

use super::shell;
use crate::harness::Project;
use crate::server::hosted::{ADMIN, Node};

const SHOP_IN_THE_MANUAL: &str = "https://shop.example.com/mcp";
const SERVER_IN_THE_MANUAL: &str = "http://127.0.0.1:7420";

/// Somebody who reads one page from its top, in a folder with `examples/` and a suite of one
/// connector, `shop`.
pub struct Reader {
    // First, so that the server stops before its folder is removed.
    server: OnceCell<Node>,
    project: LazyCell<Project>,
}

impl Reader {
    pub fn new() -> Self {
        let project = || {
            let project = Project::with_shop("command: faulty-mcp", &[]);
            std::os::unix::fs::symlink(root().join("examples"), project.path("examples")).unwrap();
            project
        };
        Self { server: OnceCell::new(), project: LazyCell::new(project) }
    }

    pub fn try_out(&self, kind: &str, text: &str) {
        match kind {
            "yaml" => try_yaml(text),
            "yaml append" => self.append_to_suite(text),
            "diff" => self.apply_diff(text),
            // It is saved below, and the commands after it run it.
            "js server" => assert!(text.starts_with("// "), "the first line must name the file"),
            // `packages/trial` runs such code against the installed package.
            "js node" => {
                let project = Project::new().file("example.mjs", text);
                let checked =
                    program("node").arg("--check").arg(project.path("example.mjs")).status();
                assert!(checked.unwrap().success());
            }
            "js" | "ts" => try_code(kind, text),
            "json" | "jsonc" => self.try_json(text),
            "sh" => shell::parse(text),
            "sh run" => {
                shell::parse(text);
                self.run(text, 0);
            }
            "sh serve" => {
                let flags = text.trim().strip_prefix("toolvouch serve").unwrap();
                assert!(self.server.set(self.start_server(flags)).is_ok(), "a server is running");
            }
            "console" => shell::exchanges(text).for_each(|(line, code, shown)| {
                shell::assert_shows(&self.run(&line, code), &shown)
            }),
            "ini" => {
                shell::parse(text.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap())
            }
            "nginx" if text.starts_with("upstream ") => {
                assert!(text.contains("$http_authorization$cookie_toolvouch_session"))
            }
            "nginx" => assert!(text.contains(&format!("proxy_pass {SERVER_IN_THE_MANUAL};"))),
            // A diagram, or a tree of files.
            "" | "text" => {
                assert!(
                    !text.lines().any(|line| line.starts_with("toolvouch ")),
                    "say which kind this is"
                )
            }
            _ => panic!("no test knows how to try a block of the kind `{kind}`"),
        }
        let named = text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("# ").or(line.strip_prefix("// ")));
        if let Some(file) = named.filter(|file| file.contains('.') && !file.contains([' ', '/'])) {
            std::fs::write(self.project.path(file), text).unwrap();
        }
    }

    /// The test's own server, on a free port, stands for the one that the reader starts.
    fn start_server(&self, flags: &str) -> Node {
        Node::start(&self.project, &format!("--data data {flags}"))
    }

    fn server(&self) -> &Node {
        self.server.get_or_init(|| self.start_server(""))
    }

    fn append_to_suite(&self, text: &str) {
        let suite = self.project.read("toolvouch.yaml") + text;
        std::fs::write(self.project.path("toolvouch.yaml"), suite).unwrap();
        assert_accepted(&self.project, "");
    }

    /// The first line is `--- FILE`, and the rest is one hunk with no line numbers.
    fn apply_diff(&self, text: &str) {
        let (header, hunk) = text.split_once('\n').unwrap();
        let file = header.strip_prefix("--- ").expect("the first line must name the file");
        let lines_without = |sign: char| -> String {
            let lines = hunk.lines().filter(|line| !line.starts_with(sign));
            lines.map(|line| format!("{}\n", &line[1..])).collect()
        };
        let old = lines_without('+');
        let content = self.project.read(file);
        assert_eq!(content.matches(&old).count(), 1, "{file} must contain this once:\n{old}");
        let edited = content.replace(&old, &lines_without('-'));
        std::fs::write(self.project.path(file), edited).unwrap();
    }

    /// Gives all that it printed.
    fn run(&self, script: &str, code: i32) -> String {
        let mut bash = program("bash");
        let mut script = script.to_owned();
        if script.contains(SERVER_IN_THE_MANUAL) {
            script = script.replace(SERVER_IN_THE_MANUAL, &self.server().base);
            bash.env("TOOLVOUCH_TOKEN", ADMIN).env("TOOLVOUCH_DATA", self.project.path("data"));
        }
        bash.args(["-eo", "pipefail", "-c", &format!("exec 2>&1\n{script}")]);
        let output = bash
            .current_dir(self.project.path(""))
            .env("HOME", self.project.path(""))
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(code), "{printed}");
        printed
    }

    fn try_json(&self, text: &str) {
        for value in
            serde_json::Deserializer::from_str(text).into_iter::<Value>().map(Result::unwrap)
        {
            if value.get("mcpServers").is_some() {
                assert_accepted(&Project::new().file("client.json", text), "--from client.json");
            } else if value["connectors"].is_object() {
                try_yaml(text);
            } else if ["webhook", "slack", "email"].iter().any(|kind| value["type"] == *kind) {
                self.server().ok("PUT /api/alert-channels/example", value);
                self.server().ok("DELETE /api/alert-channels/example", Value::Null);
            }
        }
    }
}

/// A name that matches nothing stops the run once the file has been read, so nothing is contacted.
fn assert_accepted(project: &Project, target: &str) {
    project.run(&format!("check {target} --only no-such-connector")).exits(4, &[]);
}

fn parse_yaml(text: &str) -> Value {
    SourceFile::new("example.yaml", text).parse(&mut Vec::new()).expect("it is YAML").to_json()
}

/// A suite, a part of one, or steps of a workflow.
fn try_yaml(text: &str) {
    let example = parse_yaml(text);
    let within = |connector: Value| json!({ "connectors": { "example": connector } }).to_string();
    let suite = match example {
        Value::Array(steps) if steps[0].get("uses").is_some() => return try_workflow_steps(&steps),
        Value::Array(calls) => {
            within(json!({ "command": "server", "fixtures": { "calls": calls } }))
        }
        _ if example.get("connectors").is_some() => text.to_owned(),
        mut keys => {
            match keys.get("secrets") {
                Some(_) => keys["code"] = "const execute = () => 1".into(),
                None => keys["command"] = "server".into(),
            }
            within(keys)
        }
    };
    assert_accepted(&Project::new().file("toolvouch.yaml", &suite), "");

    let is_plain_shop = |connector: &Value| {
        connector["url"] == SHOP_IN_THE_MANUAL
            && ["auth", "chat", "mint"].iter().all(|key| connector.get(key).is_none())
            && connector["fixtures"].get("widgets").is_none()
    };
    if parse_yaml(&suite)["connectors"].as_object().unwrap().values().all(is_plain_shop) {
        let shop = Server::faulty("");
        let project = Project::new()
            .file("toolvouch.yaml", suite.replace(SHOP_IN_THE_MANUAL, &shop.url("/mcp")));
        project.env("SHOP_TOKEN", "the-shops-token").run("check").exits(0, &[]);
    }
}

fn try_workflow_steps(steps: &[Value]) {
    let action = parse_yaml(&std::fs::read_to_string(root().join("action.yml")).unwrap());
    let ours = steps.iter().find(|step| step["uses"].to_string().contains("/toolvouch@")).unwrap();
    for input in ours["with"].as_object().unwrap().keys() {
        assert!(action["inputs"].get(input).is_some(), "the action has no input `{input}`");
    }
}

/// A test script must pass on the shop's list of orders, and a tool must be valid.
fn try_code(extension: &str, text: &str) {
    let file = format!("example.{extension}");
    let line = match text.lines().any(|line| line.starts_with("test(")) {
        true => format!("call list_orders --test {file} -- faulty-mcp"),
        false => format!("validate {file}"),
    };
    Project::new().file(&file, text).run(&line).exits(0, &[]);
}
