use std::process::Stdio;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde_json::{Value, json};
use toolvouch_testkit::wait_until;

use super::hosted::{Database, Hosted, code, text};
use crate::harness::{Project, assert_says, tool};
use crate::packages::{registry, using};

const BEHIND_A_PROXY: &str = "--public-url https://tools.example.com";

/// From here on, what this thread starts meets a kernel that lacks these calls.
fn remove_from_the_kernel(calls: &[i64]) {
    let rules = calls.iter().map(|call| (*call, Vec::new())).collect();
    let missing = SeccompAction::Errno(libc::ENOSYS.cast_unsigned());
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        missing,
        std::env::consts::ARCH.try_into().unwrap(),
    );
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
}

fn on_a_thread(test: impl FnOnce() + Send + 'static) {
    std::thread::spawn(test).join().unwrap();
}

#[test]
fn a_server_that_others_reach_runs_no_javascript_without_seccomp() {
    on_a_thread(|| {
        remove_from_the_kernel(&[libc::SYS_seccomp]);
        let mut server = Hosted::new(Database::Sqlite, BEHIND_A_PROXY);
        server.ok("PUT /api/connectors/js", code("js", "return 'it ran'", "ran"));
        let requests = [
            ("POST /api/execution/test", json!({ "code": tool("return 1") })),
            ("POST /api/connectors/js/call", json!({ "tool": "js" })),
            (
                "POST /api/tests/run",
                json!({ "test": "test('a', () => expect(1).to.equal(1))", "result": {} }),
            ),
        ];
        for (line, body) in requests.clone() {
            server.send(line, body).is_refused(409, "--allow-weak-isolation");
        }
        assert_eq!(
            server.ok("POST /api/runs", json!({ "wait": true }))["verdict"],
            "could_not_run"
        );
        assert_ne!(server.all("tools")[0]["executionHealth"], "BROKEN");

        for flags in [&format!("{BEHIND_A_PROXY} --allow-weak-isolation"), ""] {
            server.restart(flags);
            requests.iter().for_each(|(line, body)| drop(server.ok(line, body.clone())));
            assert_eq!(server.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "passed");
        }
    });
}

#[test]
fn a_server_that_others_reach_runs_no_package_without_namespaces() {
    on_a_thread(|| {
        let registry = registry();
        // As under Docker's default profile.
        remove_from_the_kernel(&[libc::SYS_unshare]);
        let mut server =
            Hosted::of(using(&registry, Project::new()), Database::Sqlite, BEHIND_A_PROXY);
        let add_note =
            json!({ "packageName": "notes", "name": "addNote", "params": { "text": "a" } });
        let refused = server.ok("POST /execute-tool", add_note.clone());
        assert_says(&text(&refused["error"]["message"]), &["was not run", "`landlock`"]);
        server.ok("PUT /api/connectors/notes", json!({ "npm": "notes" }));
        server
            .send("GET /api/connectors/notes/capabilities", Value::Null)
            .is_refused(409, "--allow-weak-isolation");
        assert_eq!(
            server.ok("POST /api/execution/test", json!({ "code": tool("return 1") }))["isolation"],
            "seccomp"
        );

        server.restart(&format!("{BEHIND_A_PROXY} --allow-weak-isolation"));
        assert_eq!(server.ok("POST /execute-tool", add_note)["success"], true);
    });
}

#[test]
fn a_server_that_others_reach_runs_no_deno_tool_without_namespaces() {
    on_a_thread(|| {
        remove_from_the_kernel(&[libc::SYS_unshare]);
        let body = "return new Intl.ListFormat('de').format(['a', 'b'])";
        let call = "{ tool: shop, expect: { equals: a und b } }";
        let project = Project::with_code(body, "runtime: deno", &[call]).with_deno();
        let mut server = Hosted::of(project, Database::Sqlite, BEHIND_A_PROXY);
        server.cli("push").exits(0, &["created"]);
        server.cli("pull -").exits(0, &["runtime: deno"]);
        let test = json!({ "code": tool(body), "runtime": "deno" });
        server
            .send("POST /api/execution/test", test.clone())
            .is_refused(409, "--allow-weak-isolation");
        let run = json!({ "wait": true });
        assert_eq!(server.ok("POST /api/runs", run.clone())["verdict"], "could_not_run");

        server.restart(&format!("{BEHIND_A_PROXY} --allow-weak-isolation"));
        let reply = server.ok("POST /api/execution/test", test);
        assert_eq!(
            (&reply["result"], &reply["isolation"]),
            (&json!("a und b"), &json!("landlock"))
        );
        assert_eq!(server.ok("POST /api/runs", run)["verdict"], "passed");
    });
}

#[test]
fn a_worker_runs_no_javascript_without_seccomp() {
    on_a_thread(|| {
        let mut server = Hosted::new(Database::Sqlite, "");
        let mut connector = code("js", "return 'it ran'", "ran");
        connector["monitor"] = json!({ "schedule": "every 1s" });
        server.ok("PUT /api/connectors/js", connector);
        server.kill();

        remove_from_the_kernel(&[libc::SYS_seccomp]);
        for (flag, verdict) in [("", "could_not_run"), ("--allow-weak-isolation", "passed")] {
            let log = std::fs::File::create(server.project.path("worker.log")).unwrap();
            let mut command =
                server.project.command(&format!("worker --data data --log-format json {flag}"));
            let mut worker = command.stdout(Stdio::null()).stderr(log).spawn().unwrap();
            let has_ended = || {
                server.project.read("worker.log").contains(&format!("\"verdict\":\"{verdict}\""))
            };
            let waited = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                wait_until(verdict, has_ended)
            }));
            // A stop lets its run end, so that the next worker need not wait for a lease.
            rustix::process::kill_process(
                rustix::process::Pid::from_child(&worker),
                rustix::process::Signal::TERM,
            )
            .unwrap();
            worker.wait().unwrap();
            waited.unwrap();
            assert_eq!(
                server.project.read("worker.log").contains("\"verdict\":\"passed\""),
                verdict == "passed"
            );
        }
    });
}
