//! What goes around the binary: its man pages, the GitHub Action, and systems that isolate less.

use serde_json::{Value, json};
use toolvouch_core::document::SourceFile;
use toolvouch_testkit::{program, root};

use crate::harness::{Project, SHIPPED, assert_says};

#[test]
fn each_command_has_a_man_page() {
    let project = Project::new();
    project.run("man pages").exits(0, &[]);
    assert_says(&project.read("pages/toolvouch.1"), &["toolvouch\\-check(1)"]);
    assert_says(&project.read("pages/toolvouch-check.1"), &["\\-\\-junit"]);
    project.run("man pages/toolvouch.1").exits(3, &["pages/toolvouch.1"]);
}

#[test]
fn doctor_says_what_it_finds_and_how_to_get_the_rest() {
    let project = Project::new().with_deno().env("TOOLVOUCH_DATA", "elsewhere");
    let found: Value = project.run("doctor --json").exits(0, &[]).stdout.parse().unwrap();
    assert_eq!(found["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(found["javascriptIsolation"], json!({ "status": "full", "name": "seccomp" }));
    assert_eq!(found["dataFolder"], "elsewhere");
    assert_eq!(["node", "deno", "chromium"].map(|name| &found[name]["status"]), ["found"; 3]);
    assert!(!project.path("elsewhere").exists());

    let bare = Project::new().env("PATH", "/nowhere").env("TOOLVOUCH_CACHE", "cache");
    let missing = bare.run("doctor");
    missing.exits(0, &["nodejs.org", "downloads it", "TOOLVOUCH_BROWSER"]);
    assert_eq!(missing.stdout.matches("not found").count(), 3, "{}", missing.stdout);
    assert!(!bare.path("cache").exists());
    bare.env("TOOLVOUCH_DENO", "absent").run("doctor").exits(0, &["cannot be used", "absent"]);
}

/// Runs the action's last step as GitHub's runner would, and gives its exit code.
fn act(project: &Project, inputs: &[(&str, &str)]) -> i32 {
    let text = std::fs::read_to_string(root().join("action.yml")).unwrap();
    let action = SourceFile::new("action.yml", text).parse(&mut Vec::new()).unwrap().to_json();
    let steps = action["runs"]["steps"].as_array().unwrap();
    assert!(
        steps.iter().all(|step| !step["run"].to_string().contains("${{")),
        "an input would be run as code"
    );
    let step = steps.last().unwrap();
    let variables = step["env"].as_object().unwrap().iter().map(|(variable, expression)| {
        let input =
            expression.as_str().unwrap().trim_start_matches("${{ inputs.").trim_end_matches(" }}");
        let given = inputs.iter().find(|(name, _)| *name == input).map(|(_, value)| *value);
        (variable, given.or(action["inputs"][input]["default"].as_str()).unwrap())
    });
    let mut bash = program("bash");
    bash.args(["-eo", "pipefail", "-c", step["run"].as_str().unwrap()]).envs(variables);
    bash.envs(
        ["GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "RUNNER_TEMP"]
            .into_iter()
            .zip(["summary", "outputs", "."]),
    );
    bash.current_dir(project.path("")).output().unwrap().status.code().unwrap()
}

#[test]
fn the_action_reports_each_verdict_and_runs_no_input() {
    let odd = "-my suite $(touch ran).yaml";
    let project = Project::with_shop("command: faulty-mcp", &[SHIPPED]);
    let suite = project.read("toolvouch.yaml");
    let project = project.file(odd, suite.replace("shipped", "lost"));
    assert_eq!(act(&project, &[("junit", "a b.xml"), ("only", "shop\n"), ("strict", "true")]), 0);
    assert_says(&project.read("a b.xml"), &["get_order_status"]);
    assert_eq!(act(&project, &[("suite", odd)]), 1);
    assert_eq!(act(&project, &[("only", "`touch ran`; *")]), 4);
    assert_eq!(project.read("outputs"), "exit-code=0\nexit-code=1\nexit-code=4\n");
    assert_says(&project.read("summary"), &["shipped", "lost"]);
    assert!(!project.path("ran").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn weaker_isolation_is_told_once() {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let registry = crate::packages::registry();
    let package = Value::from(root().join("crates/npm/tests/packages/notes").to_str());
    let suite = format!(
        "connectors:
           code: {{ code: 'const execute = () => 1', fixtures: {{ calls: [{{ tool: code }}, {{ tool: code }}] }} }}
           notes: {{ npm: {package}, fixtures: {{ calls: [{{ tool: addNote, args: {{ text: a }} }}] }} }}"
    );
    let project = crate::packages::using(&registry, Project::new().file("toolvouch.yaml", suite));
    assert!(!project.run("check --only code").exits(0, &[]).stderr.contains("isolation"));

    // The filter holds for this thread and what it starts, which so meet a kernel with none of the
    // three.
    let on_a_plain_kernel = move || {
        let calls = [libc::SYS_seccomp, libc::SYS_unshare, libc::SYS_landlock_create_ruleset];
        let rules = calls.map(|call| (call, Vec::new()));
        let missing = SeccompAction::Errno(libc::ENOSYS.cast_unsigned());
        let filter = SeccompFilter::new(
            rules.into(),
            SeccompAction::Allow,
            missing,
            std::env::consts::ARCH.try_into().unwrap(),
        );
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        project.run("doctor").exits(0, &["process", "permissions", "weak: "]);
        project.run("check --strict")
    };
    let ran = std::thread::spawn(on_a_plain_kernel).join().unwrap();
    ran.exits(0, &["JavaScript tools have weaker isolation here (`process`)", "(`permissions`)"]);
    assert_eq!(ran.stderr.matches("weaker isolation").count(), 2, "{}", ran.stderr);
}
