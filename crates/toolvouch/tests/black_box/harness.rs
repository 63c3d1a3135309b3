use std::cell::Cell;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

pub const STEPS: [&str; 6] =
    ["config", "reachable", "auth", "tools_list", "smoke_call", "fixture_call"];
pub const SHIPPED: &str =
    "{ tool: get_order_status, args: { order_number: AB-77 }, expect: { contains: shipped } }";

thread_local! {
    static IS_ON_DENO: Cell<bool> = const { Cell::new(false) };
}

/// Inside `test`, the tools of [`Project::with_code`] and [`Project::exec`] run on Deno.
pub fn on_deno(test: impl FnOnce()) {
    IS_ON_DENO.set(true);
    test();
    IS_ON_DENO.set(false);
}

pub struct Project {
    folder: TempDir,
    env: Vec<(String, String)>,
    max_mib: Option<usize>,
}

impl Project {
    pub fn new() -> Self {
        let project = Self { folder: TempDir::new().unwrap(), env: Vec::new(), max_mib: None };
        if IS_ON_DENO.get() { project.with_deno() } else { project }
    }

    pub fn with_deno(self) -> Self {
        self.env("TOOLVOUCH_DENO", toolvouch_testkit::deno().to_str().unwrap())
    }

    /// A suite of one connector, `shop`, with these settings and calls in YAML's one-line form.
    pub fn with_shop(settings: &str, calls: &[&str]) -> Self {
        let calls: String = calls.iter().map(|call| format!("\n      {call},")).collect();
        Self::new().file(
            "toolvouch.yaml",
            format!("connectors:\n  shop: {{ {settings},\n    fixtures: {{ calls: [{calls}\n    ] }} }}\n"),
        )
    }

    /// The same, for a JavaScript tool with this body.
    pub fn with_code(body: &str, settings: &str, calls: &[&str]) -> Self {
        let runtime = if IS_ON_DENO.get() { "runtime: deno," } else { "" };
        Self::with_shop(&format!("code_file: t.js, {runtime} {settings}"), calls)
            .file("t.js", tool(body))
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Each process that it starts dies past this much memory, or after a minute of processor time.
    pub fn capped(self, mib: usize) -> Self {
        // V8 reserves more address space than that as it starts.
        Self { max_mib: (!IS_ON_DENO.get()).then_some(mib), ..self }
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let toolvouch = env!("CARGO_BIN_EXE_toolvouch");
        let mut command =
            toolvouch_testkit::program(if self.max_mib.is_some() { "sh" } else { toolvouch });
        if let Some(mib) = self.max_mib {
            let script = format!("ulimit -d {} && ulimit -t 60 && exec \"$0\" \"$@\"", mib * 1024);
            command.args(["-c", &script, toolvouch]);
        }
        command
            .args(shlex::split(line).unwrap())
            .current_dir(&self.folder)
            .env("HOME", self.folder.path())
            .envs(self.env.clone());
        command
    }

    pub fn run(&self, line: &str) -> ToolExecution {
        let output = self.command(line).output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("panicked at"), "{stderr}");
        let code =
            output.status.code().unwrap_or_else(|| panic!("`{line}`: {}\n{stderr}", output.status));
        ToolExecution { code, stdout, stderr }
    }

    /// The exit code and the reply of running `t.js`.
    pub fn exec(&self, flags: &str) -> (i32, Value) {
        let runtime = if IS_ON_DENO.get() { "--runtime deno" } else { "" };
        let ran = self.run(&format!("exec t.js --json {runtime} {flags}"));
        (ran.code, ran.stdout.parse().unwrap_or_else(|_| panic!("no JSON: {}", ran.stderr)))
    }

    pub fn check(&self, flags: &str) -> Checked {
        self.report("check", flags)
    }

    /// Any command that gives a run's report.
    pub fn report(&self, command: &str, flags: &str) -> Checked {
        let ran = self.run(&format!("{command} --json {flags}"));
        let report: Value = ran.stdout.parse().unwrap_or_else(|_| {
            panic!("no JSON, exit {}:\n{}{}", ran.code, ran.stdout, ran.stderr)
        });
        for connector in report["connectors"].as_array().unwrap() {
            assert_eq!(column(&connector["steps"], "step")[..STEPS.len()], STEPS);
            for step in connector["steps"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|step| step["step"] == connector["firstFailedStep"])
            {
                assert!(
                    step["message"] != ""
                        && step["fix"].as_str().is_some_and(|fix| !fix.is_empty()),
                    "no cause or fix: {step:#}"
                );
            }
        }
        Checked { code: ran.code, report }
    }
}

pub fn tool(body: &str) -> String {
    format!("async function execute(params, config) {{ {body} }}")
}

/// Checks the faulty server over stdio, with these switches.
pub fn check_stdio(switches: &str, calls: &[&str]) -> Checked {
    Project::with_shop(&format!("command: {}", json!(format!("faulty-mcp {switches}"))), calls)
        .check("")
}

/// Gives `test` the settings for the faulty server on each transport in turn.
pub fn on_each_transport(switches: &str, test: impl Fn(&str, &str)) {
    test("stdio", &format!("command: faulty-mcp {switches}"));
    for (transport, path) in [("http", "/mcp"), ("sse", "/sse")] {
        let server = toolvouch_testkit::Server::faulty(switches);
        test(transport, &format!("url: '{}'", server.url(path)));
    }
}

pub fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

pub struct ToolExecution {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl ToolExecution {
    #[track_caller]
    pub fn exits(&self, code: i32, saying: &[&str]) -> &Self {
        let both = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{both}");
        assert_says(&both, saying);
        self
    }
}

pub struct Checked {
    pub code: i32,
    pub report: Value,
}

impl Checked {
    pub fn connector(&self) -> &Value {
        &self.report["connectors"][0]
    }

    pub fn step(&self, name: &str) -> &Value {
        self.connector()["steps"]
            .as_array()
            .unwrap()
            .iter()
            .find(|step| step["step"] == name)
            .unwrap()
    }

    pub fn fixture(&self, position: usize) -> &Value {
        &self.step("fixture_call")["checks"][position]
    }

    pub fn fixture_statuses(&self) -> Vec<&str> {
        column(&self.step("fixture_call")["checks"], "status")
    }

    #[track_caller]
    pub fn is(&self, verdict: &str, code: i32) -> &Self {
        assert_eq!(
            (self.report["verdict"].as_str().unwrap(), self.code),
            (verdict, code),
            "{:#}",
            self.report
        );
        self
    }

    #[track_caller]
    pub fn passes(&self) -> &Self {
        self.is("passed", 0).finds(&[])
    }

    /// `saying` is looked for in the step's message, fix and stderr.
    #[track_caller]
    pub fn stops_at(&self, name: &str, saying: &[&str]) -> &Self {
        assert_eq!(self.connector()["firstFailedStep"], name, "{:#}", self.report);
        let words = ["message", "fix", "stderr"]
            .map(|key| self.step(name)[key].as_str().unwrap_or_default());
        assert_says(&words.join("\n"), saying);
        self
    }

    #[track_caller]
    pub fn fails_at(&self, name: &str, saying: &[&str]) -> &Self {
        self.is("failed", 1).stops_at(name, saying)
    }

    /// Exactly these findings, each as `severity id step`.
    #[track_caller]
    pub fn finds(&self, expected: &[&str]) -> &Self {
        let findings = self.connector()["findings"].as_array().unwrap().iter();
        let found = findings.map(|finding| {
            ["severity", "id", "step"].map(|key| finding[key].as_str().unwrap()).join(" ")
        });
        assert_eq!(found.collect::<Vec<_>>(), expected, "{:#}", self.report);
        self
    }
}
