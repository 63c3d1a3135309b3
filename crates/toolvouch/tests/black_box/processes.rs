//! What a command is started with, and that nothing is left of it afterwards.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use toolvouch_testkit::wait_until;

use crate::harness::{Project, SHIPPED, assert_says};
use crate::server::hosted::{Database, Hosted};

fn pids(project: &Project) -> Vec<String> {
    std::fs::read_to_string(project.path("pids"))
        .unwrap_or_default()
        .lines()
        .map(str::to_owned)
        .collect()
}

pub fn assert_nothing_is_left(project: &Project) {
    assert!(pids(project).len() >= 2, "the server never started");
    // An orphan stays a zombie until the system's first process collects it.
    let is_running = |pid: &String| {
        let state = toolvouch_testkit::program("ps")
            .args(["-o", "stat=", "-p", pid])
            .output()
            .unwrap()
            .stdout;
        !matches!(state.trim_ascii(), [] | [b'Z', ..])
    };
    wait_until("the server and its child are gone", || !pids(project).iter().any(is_running));
}

fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[test]
fn the_process_group_ends_however_the_run_does() {
    let call = "{ tool: list_orders, timeout: 3s }";
    for (switches, code) in [
        ("", 0),
        ("lingers", 0),
        ("lingers mute", 1),
        ("garbage", 1),
        ("lingers hangs", 1),
        ("endless-message", 1),
        ("crashes-at-start", 1),
    ] {
        let project = Project::with_shop(
            &format!("command: faulty-mcp --pids pids {switches}, connect_timeout: 3s"),
            &[call],
        );
        project.run("check").exits(code, &[]);
        assert_nothing_is_left(&project);
    }
}

#[test]
fn a_signal_stops_the_run_and_its_servers() {
    for (sent, code, fault) in
        [(Signal::INT, 130, "hangs"), (Signal::INT, 130, "mute"), (Signal::TERM, 143, "hangs")]
    {
        let project = Project::with_shop(
            &format!("command: faulty-mcp --pids pids lingers {fault}"),
            &[SHIPPED],
        )
        .file("junit.xml", "an old green");
        let child =
            project.command("check --junit junit.xml").stderr(Stdio::piped()).spawn().unwrap();
        wait_until("the server has started", || pids(&project).len() == 2);
        signal(&child, sent);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert_says(&String::from_utf8_lossy(&output.stderr), &["Interrupted"]);
        assert_says(&project.read("junit.xml"), &["<error", "The run was interrupted"]);
        assert_nothing_is_left(&project);
    }
}

#[test]
fn a_busy_command_and_its_child_end_when_toolvouch_is_killed() {
    let busy = || Project::with_shop("command: faulty-mcp --pids pids lingers hangs", &[SHIPPED]);
    let project = busy();
    let mut child = project.command("check").stdout(Stdio::null()).spawn().unwrap();
    let has_started = |project: &Project| {
        wait_until("the command has started", || pids(project).len() >= 2);
        // The command writes its ids at once, maybe before the shell that guards it has joined its
        // group.
        wait_until("it is guarded", || {
            let members = toolvouch_testkit::program("pgrep")
                .args(["-g", &pids(project)[0]])
                .output()
                .unwrap();
            String::from_utf8_lossy(&members.stdout).lines().count() >= 3
        });
    };
    has_started(&project);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_nothing_is_left(&project);

    let mut server = Hosted::of(busy(), Database::Sqlite, "--suite toolvouch.yaml");
    server.ok("POST /api/runs", serde_json::json!({}));
    has_started(&server.project);
    server.kill();
    assert_nothing_is_left(&server.project);
}

#[test]
fn a_command_gets_a_small_environment_and_the_suites_folder() {
    let suite = r#"
connectors:
  shop:
    command: faulty-mcp --revision ${REVISION:-2025-06-18} --pids ${FILE}
    cwd: run
    env: { LEVEL: 3, FROM_FILE: "${A}", OVERRIDDEN: "${B}", LITERAL: "$${C}" }
    fixtures:
      calls:
        - tool: env
          expect: { contains: [from file, from shell, "${C}", from flag, søt mappe/run], not_contains: [UNRELATED, hidden] }
"#;
    let project = Project::new().file("søt mappe/suite.yaml", suite).file("søt mappe/run/keep", "");
    let project = project
        .file("søt mappe/.env", "A='from file'\nB=hidden\nFILE='two words'\n")
        .env("B", "from shell")
        .env("UNRELATED", "x");
    assert_eq!(
        project.check("'søt mappe/suite.yaml' --env 'D=from flag'").passes().connector()["protocolVersion"],
        "2025-06-18"
    );
    assert!(project.path("søt mappe/run/two words").exists());
}

#[test]
fn what_is_missing_here_could_not_run() {
    let cases = [
        ("command: no-such-program", "`no-such-program` was not found"),
        ("command: [node, missing.js]", "missing.js does not exist"),
        ("command: ./toolvouch.yaml", "cannot be run"),
        ("command: faulty-mcp, cwd: nowhere", "nowhere does not exist"),
        ("command: 'faulty-mcp ${ONE} ${TWO}'", "`ONE`, `TWO` are not set"),
        ("url: '${HOME}'", "not a valid URL"),
    ];
    for (settings, saying) in cases {
        Project::with_shop(settings, &[SHIPPED])
            .check("")
            .is("could_not_run", 3)
            .stops_at("config", &[saying]);
    }
}

#[test]
fn watch_runs_again_on_each_change_and_survives_a_broken_suite() {
    let project = Project::with_shop("command: faulty-mcp", &[SHIPPED]).file("src/server.js", "1");
    let log = std::fs::File::create(project.path("watch.log")).unwrap();
    let mut child = project
        .command("check --watch")
        .stdout(log.try_clone().unwrap())
        .stderr(log)
        .spawn()
        .unwrap();
    let suite = project.read("toolvouch.yaml");
    let changes = [
        ("src/server.js", "22".to_owned()),
        ("toolvouch.yaml", "[".to_owned()),
        ("toolvouch.yaml", suite.replace("shipped", "lost")),
    ];
    let has_run = |times| {
        wait_until("a run has ended", || {
            project.read("watch.log").matches("Watching").count() == times
        })
    };
    for (done, (name, content)) in changes.iter().enumerate() {
        has_run(done + 1);
        std::fs::write(project.path(name), content).unwrap();
    }
    has_run(4);
    signal(&child, Signal::INT);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let log = project.read("watch.log");
    assert_eq!(
        [" PASSED ", "not valid YAML", " FAILED "].map(|word| log.matches(word).count()),
        [2, 1, 1],
        "{log}"
    );
}
