//! Each report says the same thing, and none of them leaks or obeys what a server says.

use toolvouch_testkit::Server;

use crate::harness::{Project, SHIPPED, assert_says, column};

const ALL_FILES: &str =
    "--junit out/r.xml --html out/r.html --markdown out/r.md --trace out/r.jsonl";

/// The terminal's text, the JSON, and each file.
pub fn every_report(project: &Project) -> Vec<String> {
    let terminal = project.run(&format!("check {ALL_FILES}"));
    let json = project.run("check --json");
    let files =
        ["xml", "html", "md", "jsonl"].map(|extension| project.read(&format!("out/r.{extension}")));
    [terminal.stdout + &terminal.stderr, json.stdout + &json.stderr]
        .into_iter()
        .chain(files)
        .collect()
}

fn junit_outcomes(project: &Project, flags: &str) -> Vec<String> {
    project.run(&format!("check --junit r.xml {flags}"));
    let xml = project.read("r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let outcomes = document
        .descendants()
        .filter(|node| node.has_tag_name("failure") || node.has_tag_name("error"));
    outcomes
        .map(|node| {
            format!(
                "{} {}",
                node.tag_name().name(),
                node.parent().unwrap().attribute("name").unwrap()
            )
        })
        .collect()
}

#[test]
fn no_report_holds_a_secret() {
    let calls = [
        "{ tool: customer, expect: { contains: absent } }",
        "{ tool: customer, select: $.password, expect: { equals: other } }",
        "{ tool: customer, expect: { equals: {} } }",
        "{ tool: sign_in, capture: { pass: $.grant } }",
        "{ tool: my_orders, args: { access_token: '{{pass}}' }, expect: { contains: absent } }",
    ];
    let server = Server::faulty("--token in-use/123");
    let over_http = Project::with_shop(
        &format!(
            "url: '{}?api_key=in-the-query', headers: {{ Authorization: 'Bearer ${{T}}' }}",
            server.url("/mcp")
        ),
        &calls,
    );
    let over_stdio = Project::with_shop(
        "command: faulty-mcp, env: { SHOP_TOKEN: '${T}' }",
        &[&calls[..], &["{ tool: crash }"]].concat(),
    );
    for project in [over_http, over_stdio] {
        for report in every_report(&project.env("T", "in-use/123").env("GITHUB_ACTIONS", "true")) {
            assert_says(&report, &["AB-77", "[redacted]", "One order for the holder of"]);
            for secret in
                ["ada@example.com", "eyJ", "tea-for-two", "in-use", "issued-7f3a", "in-the-query"]
            {
                assert!(!report.contains(secret), "{secret} is in:\n{report}");
            }
        }
    }
}

#[test]
fn a_servers_text_stays_text() {
    let hostile =
        r#""\e[2J\a\0\u202e <script>alert(1)</script> ]]> | ![x](http://x) ```\n::error::forged""#;
    let call = format!(
        "{{ tool: reply, label: {hostile}, args: {{ result: {{ isError: true, content: [{{ type: text, text: {hostile} }}] }} }} }}"
    );
    let reports = every_report(&Project::with_shop("command: faulty-mcp", &[&call]));
    for report in &reports {
        assert!(!report.contains(['\x1b', '\x07', '\0', '\u{202e}']), "{report}");
    }
    let [terminal, _, junit, html, markdown, _] = &reports[..] else { unreachable!() };
    assert!(terminal.lines().all(|line| !line.trim_start().starts_with("::")), "{terminal}");
    roxmltree::Document::parse(junit).unwrap();
    assert!(
        !html.contains("<script") && !html.contains("src=") && !html.contains("href="),
        "{html}"
    );
    let prose: String = markdown.split("\n````").step_by(2).collect();
    assert!(!prose.contains("<script") && !prose.contains("![x]"), "{prose}");
}

#[test]
fn each_report_gives_the_step_the_cause_and_the_fix() {
    let reports =
        every_report(&Project::with_shop("command: faulty-mcp crashes-at-start", &[SHIPPED]));
    for report in &reports[..5] {
        assert_says(
            report,
            &["reachable", "exited with code 3", "run its command yourself", "No module named"],
        );
    }
}

#[test]
fn reachability_is_never_drawn_as_a_pass() {
    let project = Project::with_shop("command: faulty-mcp", &[]).env("CLICOLOR_FORCE", "1");
    let reports = every_report(&project);
    for report in [&reports[0], &reports[3], &reports[4]] {
        assert_says(report, &["reachability only"]);
        assert!(
            !report.to_lowercase().contains("passed")
                && !report.contains("\x1b[32m")
                && !report.contains(" good\""),
            "{report}"
        );
    }
    assert_says(
        &Project::with_shop("command: faulty-mcp", &[SHIPPED])
            .env("CLICOLOR_FORCE", "1")
            .run("check")
            .stdout,
        &["\x1b[32m", "PASSED"],
    );
}

#[test]
fn junit_is_red_whenever_the_exit_code_is() {
    let outcomes = |settings, calls: &[&str], flags| {
        junit_outcomes(&Project::with_shop(settings, calls), flags)
    };
    assert_eq!(outcomes("command: faulty-mcp", &[SHIPPED], ""), [""; 0]);
    assert_eq!(
        outcomes("command: faulty-mcp", &[SHIPPED, "{ tool: throw }"], ""),
        ["failure fixture_call", "failure throw"]
    );
    assert_eq!(outcomes("command: no-such-program", &[SHIPPED], ""), ["error config"]);
    assert_eq!(outcomes("command: faulty-mcp", &[SHIPPED], "--filter nothing"), ["error run"]);
    assert_eq!(outcomes("command: faulty-mcp offers-nothing", &[], ""), ["error verdict"]);
    assert_eq!(outcomes("command: faulty-mcp", &[], "--strict"), ["failure strict"]);
}

#[test]
fn github_gets_an_annotation_at_the_fixtures_line() {
    let project =
        Project::with_shop("command: faulty-mcp", &[SHIPPED, "{ tool: throw, label: 'a, b' }"])
            .env("GITHUB_ACTIONS", "true");
    let annotation =
        "\n::error file=toolvouch.yaml,line=5,title=shop%3A a%2C b::The call was refused";
    assert_eq!(project.run("check").exits(1, &[annotation]).stdout.matches("::error").count(), 1);
    project.check("").is("failed", 1);
}

#[test]
fn the_json_has_the_documented_fields() {
    let checked = Project::with_shop("command: faulty-mcp", &[SHIPPED]).check("");
    let has = |object: &serde_json::Value, keys: &str| {
        assert!(keys.split(' ').all(|key| object.get(key).is_some()), "{keys}: {object:#}")
    };
    assert_eq!(checked.report["formatVersion"], 1);
    has(&checked.report, "verdict summary startedAt durationMs connectors");
    has(checked.connector(), "name verdict firstFailedStep protocolVersion findings steps");
    has(checked.step("fixture_call"), "step status durationMs message checks");
    has(checked.fixture(0), "label target status durationMs message excerpt tests consoleOutput");
}

#[test]
fn the_trace_has_both_directions_and_what_was_no_message() {
    let project = Project::with_shop("command: faulty-mcp banner", &[SHIPPED]);
    project.run("check --trace t.jsonl");
    let entries = serde_json::Value::from_iter(
        project.read("t.jsonl").lines().map(|line| line.parse::<serde_json::Value>().unwrap()),
    );
    assert!(
        ["sent", "received", "noise"].iter().all(|kind| column(&entries, "kind").contains(kind)),
        "{entries:#}"
    );
    assert_says(
        &entries.to_string(),
        &["server/discover", "Shop server v1.0", "\"connector\":\"shop\"", "AB-77"],
    );
}

#[test]
fn a_report_that_cannot_be_written_is_no_success() {
    Project::with_shop("command: faulty-mcp", &[SHIPPED])
        .run("check --html /dev/full")
        .exits(3, &["could not be written"]);
}

#[test]
fn an_invalid_suite_leaves_no_old_report_and_no_suite_is_taken_for_one() {
    let project = Project::with_shop("comand: faulty-mcp", &[SHIPPED])
        .file("r.xml", "an old green")
        .file("other.yaml", "mine");
    project.run("check --junit r.xml").exits(2, &["comand"]);
    project.run("check --junit other.yaml").exits(2, &["would overwrite"]);
    assert_says(&project.read("r.xml"), &["<error", "Unknown key `comand`"]);
    assert_eq!(project.read("other.yaml"), "mine");
}
