use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use toolvouch_testkit::{program, wait_until};

use super::hosted::{Database, Hosted, Node, call_tool, code, text};
use crate::harness::{Project, ToolExecution, assert_says, tool};

/// A small file system at the project's `disk`, in a mount namespace that lasts as long as this
/// value.
struct SmallDisk {
    holder: Child,
    /// The way to it from outside the namespace.
    path: PathBuf,
}

impl SmallDisk {
    fn mount(project: &Project) -> Self {
        const SCRIPT: &str =
            "mkdir disk && mount -t tmpfs -o size=12m tmpfs disk && echo mounted && exec cat";
        let mut unshare = program("unshare");
        unshare
            .args(["--map-root-user", "--mount", "sh", "-c", SCRIPT])
            .current_dir(project.path(""));
        let mut holder = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(holder.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "mounted\n", "this test needs user namespaces");
        Self { path: format!("/proc/{}/cwd/disk", holder.id()).into(), holder }
    }

    fn command(&self, project: &Project, line: &str) -> Command {
        let mut nsenter = program("nsenter");
        nsenter.args(["--user", "--mount", "--preserve-credentials", "--wd", "--target"]);
        nsenter
            .arg(self.holder.id().to_string())
            .arg(env!("CARGO_BIN_EXE_toolvouch"))
            .args(line.split(' '));
        nsenter.env("HOME", project.path(""));
        nsenter
    }

    fn run(&self, project: &Project, line: &str) -> ToolExecution {
        let output = self.command(project, line).output().unwrap();
        let as_text = |bytes| String::from_utf8(bytes).unwrap();
        ToolExecution {
            code: output.status.code().unwrap(),
            stdout: as_text(output.stdout),
            stderr: as_text(output.stderr),
        }
    }

    fn fill_but_for(&self, free_bytes: u64) {
        let mut filler = fs::File::create(self.path.join("filler")).unwrap();
        while filler.write_all(&[0; 4_096]).is_ok() {}
        filler.set_len(filler.metadata().unwrap().len() - free_bytes).unwrap();
    }

    fn files(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path.join(folder)).into_iter().flatten();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = self.holder.kill().and_then(|()| self.holder.wait());
    }
}

#[test]
fn health_fails_and_a_call_that_ran_gives_its_result() {
    let project = Project::new();
    let disk = SmallDisk::mount(&project);
    let server = Node::spawn(&project, disk.command(&project, "serve --port 0 --data disk/data"));
    let mut connector = code("js", "return 'it ran'", "ran");
    connector["publish"] = true.into();
    server.ok("PUT /api/connectors/js", connector);
    assert_eq!(server.get("/health")["status"], "ok");

    disk.fill_but_for(0);
    server.send("GET /health", Value::Null).is_refused(500, "disk is full");
    let call = || server.ok("POST /api/connectors/js/call", json!({ "tool": "js" }));
    wait_until("the room inside the database's own files is used up", || {
        call()["executionId"].is_null()
    });
    let called = call();
    assert_eq!(
        json!([called["isError"], called["result"]["content"][0]["text"]]),
        json!([false, "it ran"])
    );
    let tested = server.ok("POST /api/execution/test", json!({ "code": tool("return 'it ran'") }));
    assert_eq!(json!([tested["result"], tested["executionId"]]), json!(["it ran", null]));
    let passed_on = call_tool(&server, "/mcp/gateway", "js", json!({})).json()["result"].take();
    assert_eq!(passed_on["content"][0]["text"], "it ran");
    for warning in
        [&called["warning"], &tested["warning"], &passed_on["_meta"]["toolvouch/warning"]]
    {
        assert_says(&text(warning), &["was not logged", "disk is full"]);
    }
    server
        .send("PUT /api/connectors/other", code("other", "return 1", "1"))
        .is_refused(500, "disk is full");

    fs::remove_file(disk.path.join("filler")).unwrap();
    assert_eq!(server.get("/health")["status"], "ok");
    let called = call();
    assert!(called["executionId"].is_string() && called["warning"].is_null(), "{called}");
}

#[test]
fn a_backup_or_a_restore_onto_a_full_disk_names_it_and_leaves_nothing() {
    let server = Hosted::new(Database::Sqlite, "");
    for _ in 0..4 {
        server.ok(
            "POST /api/execution/test",
            json!({ "code": tool("return 'word '.repeat(40000)") }),
        );
    }
    server.project.run("backup whole.db --data data").exits(0, &[]);
    let size = fs::metadata(server.project.path("whole.db")).unwrap().len();
    let disk = SmallDisk::mount(&server.project);
    for free_bytes in [0, 65_536, size - 8_192] {
        disk.fill_but_for(free_bytes);
        let ran = disk.run(&server.project, "backup disk/copy.db --data data");
        ran.exits(3, &["disk/copy.db was not written: its disk is full"]);
        assert!(!ran.stderr.contains("--data"), "{}", ran.stderr);
        assert_eq!(disk.files(""), ["filler"]);
    }
    disk.fill_but_for(size / 2);
    disk.run(&server.project, "restore whole.db --data disk/data").exits(3, &["Free some space"]);
    assert_eq!(disk.files("data"), [""; 0]);
}

#[test]
fn health_fails_when_postgres_takes_no_writes() {
    let server = Hosted::new(Database::Postgres(toolvouch_testkit::Postgres::start()), "");
    server.ok("PUT /api/connectors/js", code("js", "return 'it ran'", "ran"));
    server.execute(
        "CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
         CREATE TRIGGER no_space BEFORE INSERT ON facts EXECUTE FUNCTION no_space();
         CREATE TRIGGER no_space BEFORE INSERT ON executions EXECUTE FUNCTION no_space();",
    );
    server.send("GET /health", Value::Null).is_refused(500, "disk is full");
    let called = server.ok("POST /api/connectors/js/call", json!({ "tool": "js" }));
    assert_says(&called.to_string(), &["it ran", "was not logged"]);
}
