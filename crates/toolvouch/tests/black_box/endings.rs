//! Every report shows how the run ended, and which files the run was about.

use serde_json::json;

use crate::harness::{Project, SHIPPED, assert_says};

const REPORTS: &str = "--junit r.xml --html=r.html --markdown r.md";

fn assert_reports_say(project: &Project, verdict: &str, cause: &str) {
    let junit = project.read("r.xml");
    let problems = ["failure", "error"];
    assert!(
        roxmltree::Document::parse(&junit)
            .unwrap()
            .descendants()
            .any(|node| problems.contains(&node.tag_name().name()))
    );
    assert_says(&junit, &[cause]);
    assert_says(&project.read("r.html"), &[&format!("<title>{verdict} "), cause]);
    assert_says(&project.read("r.md"), &[&format!("toolvouch: {verdict}"), cause]);
}

#[test]
fn strict_fails_every_report() {
    let project = Project::with_shop("command: faulty-mcp breaks-format", &[SHIPPED]);
    let checked = project.check(&format!("--strict {REPORTS}"));
    assert_eq!(
        checked.is("failed", 1).report["strictObjection"],
        "--strict does not accept 1 warning"
    );
    assert_reports_say(&project, "Failed", "does not accept 1 warning");
    project.run("check --strict").exits(1, &["FAILED", "does not accept 1 warning"]);
    Project::new().check("--strict -- faulty-mcp").is("failed", 1);
}

#[test]
fn an_allowed_finding_is_listed_as_accepted_and_passes_strict() {
    for (fault, id) in [("breaks-format", "output-format-mismatch"), ("banner", "stdout-noise")] {
        let project = Project::with_shop(
            &format!("command: faulty-mcp {fault}, allow_findings: [{id}]"),
            &[SHIPPED],
        );
        assert_eq!(
            project.check("--strict").is("passed", 0).connector()["findings"][0]["accepted"],
            true
        );
        project.run("check --strict").exits(0, &[&format!("accepted {id}"), "1 accepted finding"]);
    }
}

#[test]
fn a_run_that_does_not_start_leaves_no_old_result() {
    let project = Project::with_shop("command: faulty-mcp", &[SHIPPED])
        .file("bad.yaml", "connectors: { a: { comand: x } }");
    for (line, cause) in [
        ("check --no-such-flag", "The command line is invalid"),
        ("check --timeout soon", "The command line is invalid"),
        ("chek", "The command line is invalid"),
        ("check bad.yaml", "bad.yaml:1"),
        ("init", "does not overwrite files"),
    ] {
        project.run(&format!("check {REPORTS}")).exits(0, &[]);
        project.run(&format!("{line} {REPORTS}")).exits(2, &[]);
        assert_reports_say(&project, "Could not run", cause);
    }
    let project = project.file("notes.txt", "# My notes");
    project
        .run("check --no-such-flag --markdown notes.txt --junit toolvouch.yaml --html new.html")
        .exits(2, &[]);
    assert_eq!(project.read("notes.txt"), "# My notes");
    assert!(
        project.read("toolvouch.yaml").starts_with("connectors")
            && !project.path("new.html").exists()
    );
}

#[test]
fn two_suites_in_one_folder_are_an_error_that_names_both() {
    let project = Project::with_shop("command: faulty-mcp", &[SHIPPED])
        .file("toolvouch.yml", "connectors: {}");
    for line in [
        "check",
        "check .",
        "health",
        "list",
        "call shop list_orders",
        "push --server http://127.0.0.1:9 --token t",
    ] {
        project.run(line).exits(2, &["toolvouch.yaml and", "toolvouch.yml"]);
    }
    project.check("toolvouch.yaml").passes();
}

#[test]
fn only_the_used_lines_of_an_env_file_matter() {
    let project = |line: &str| {
        let settings = "command: faulty-mcp, env: { DIR: '${DIR}', PLAIN: '${PLAIN}' }";
        let call = r"{ tool: env, expect: { contains: ['C:\new', 'D:\notes'] } }";
        Project::with_shop(settings, &[call])
            .file(".env", format!("DIR=\"C:\\\\new\"\n{line}\nPLAIN=\"D:\\notes\"\n"))
    };
    for unused in ["OTHER=${UNSET}", "OTHER=\"open", "just some words", "OTHER=${UNSET"] {
        project(unused).check("").passes();
    }
    project("DIR=${UNSET}").run("check").exits(2, &["line 2", "cannot be expanded"]);
}

#[test]
fn an_annotation_names_its_file_from_the_workspace() {
    let suite = "connectors:\n  shop:\n    command: faulty-mcp\n    fixtures:\n      calls:\n        - { tool: throw }\n";
    let project = Project::new()
        .file("tools/shop/toolvouch.yaml", suite)
        .file("tools/bad.yaml", "conectors: {}");
    let annotations = |target: &str| {
        let mut command = project.command(&format!("check {target}"));
        command
            .current_dir(project.path("tools/shop"))
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_WORKSPACE", project.path(""));
        let output = command.output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert_says(&annotations(""), &["::error file=tools/shop/toolvouch.yaml,line=6,"]);
    assert_says(&annotations("../bad.yaml"), &["::error file=tools/bad.yaml,line=1,"]);
}

#[test]
fn what_init_writes_tests_the_checkout_that_it_is_in() {
    let answering = |words: &str| {
        json!([crate::scripted::tool("orders", &[], crate::scripted::text(words))]).to_string()
    };
    let first = Project::new().file("tools.json", answering("Orders: two"));
    let line = format!(
        "init --out 'my tests/toolvouch.yaml' -- faulty-mcp --tools {}",
        first.path("tools.json").display()
    );
    let said = first.run(&line).exits(0, &["Wrote"]).stdout.clone();
    let advice = said.split("then run `toolvouch ").nth(1).unwrap().split('`').next().unwrap();
    first.run(advice).exits(0, &["PASSED"]);

    let suite = first.read("my tests/toolvouch.yaml");
    let second = Project::new()
        .file("tools.json", answering("Broken"))
        .file("my tests/toolvouch.yaml", &suite);
    second.run(advice).exits(1, &["Broken"]);

    let code = Project::new().file("src/t.js", "const execute = () => 'Fine'");
    code.run("init src/t.js --out tests/a.yaml").exits(0, &[]);
    code.run("call src/t.js t --save --suite tests/b.yaml").exits(0, &[]);
    for name in ["tests/a.yaml", "tests/b.yaml"] {
        assert_says(&code.read(name), &["\"../src/t.js\""]);
    }
}
