use serde_json::{Value, json};
use toolvouch_testkit::site::{Response, Site};
use toolvouch_testkit::wait_until;

use super::{BRIEF, FORM, PATIENT, suite};
use crate::harness::{Project, assert_says, column};

fn widgets(site: &Site, within: &str) -> Value {
    json!({ "sign_in_form": { "url": site.url("/chat"), "within": within } })
}

fn alone(site: &Site, within: &str) -> Project {
    suite(json!({ "fixtures": { "widgets": widgets(site, within) } }))
}

#[test]
fn a_visible_form_passes_with_no_tools_and_leaves_only_its_screenshot() {
    let site = Site::showing(FORM);
    let project = alone(&site, PATIENT).file("t/.keep", "");
    let scratch = project.path("t");
    let project = project.env("TMPDIR", scratch.to_str().unwrap());
    let checked = project.check("--html r.html --junit r.xml --markdown r.md");
    checked.passes();
    assert_eq!(
        column(&checked.connector()["steps"], "status"),
        [&["not_applicable"; 6][..], &["passed"]].concat()
    );
    assert_eq!(checked.report["summary"], "1 connector passed; 1 of 1 further check passed.");

    let screenshot = checked.step("sign_in_widget")["screenshot"].as_str().unwrap();
    assert!(screenshot.starts_with("data:image/png;base64,iVBOR"));
    assert_says(&project.read("r.html"), &[screenshot, "img-src data:"]);
    for report in ["r.xml", "r.md"] {
        assert_says(&project.read(report), &["sign_in_widget"]);
    }
    assert_eq!(std::fs::read_dir(&scratch).unwrap().count(), 1, "the profile is removed");
    wait_until("the browser's processes are gone", || {
        let processes =
            toolvouch_testkit::program("ps").args(["axww", "-o", "args"]).output().unwrap().stdout;
        !String::from_utf8_lossy(&processes).contains(scratch.to_str().unwrap())
    });
}

#[test]
fn a_hidden_form_a_blank_page_and_an_error_page_fail_their_own_step() {
    let hidden = Site::showing(&format!("<div hidden>{FORM}</div>"));
    let calls = json!([{ "tool": "get_order_status", "args": { "order_number": "AB-77" } }]);
    let checked = suite(json!({ "command": "faulty-mcp", "fixtures": { "calls": calls, "widgets": widgets(&hidden, BRIEF) } })).check("");
    checked.fails_at("sign_in_widget", &["still hidden", "`click`"]);
    assert_eq!(checked.step("fixture_call")["status"], "passed");
    assert!(checked.step("sign_in_widget")["screenshot"].is_string());

    alone(&Site::showing("<div id=root></div>"), BRIEF)
        .check("")
        .fails_at("sign_in_widget", &["still blank"]);
    let broken =
        Site::new(|_| Response { status: 503, ..Response::html("Write to help@shop.test") });
    alone(&broken, BRIEF)
        .check("")
        .fails_at("sign_in_widget", &["HTTP 503", "Write to [redacted]"]);
}

#[test]
fn no_browser_and_no_provider_could_not_run() {
    let site = Site::showing(FORM);
    for (browser, saying) in [("no-such-browser", "is not a program"), ("false", "did not start")] {
        let checked = alone(&site, BRIEF).env("TOOLVOUCH_BROWSER", browser).check("");
        checked.is("could_not_run", 3).stops_at("sign_in_widget", &[saying, "Install Chromium"]);
    }
    let checked = suite(json!({ "fixtures": { "widgets": { "sign_in_form": true } } })).check("");
    checked.is("could_not_run", 3).stops_at("sign_in_widget", &["login page"]);
}

#[test]
fn further_checks_run_after_a_failure_and_are_filtered_by_their_step() {
    let fixtures = json!({
        "calls": [{ "tool": "get_order_status", "args": { "order_number": "AB-77" } }, { "tool": "missing" }],
        "channel": { "chat_id": "sandbox", "echo": "pong" },
        "widgets": { "sign_in_form": true },
    });
    let project = suite(json!({ "command": "faulty-mcp", "fixtures": fixtures }));
    let further =
        |flags: &str| column(&project.check(flags).connector()["steps"], "step")[6..].join(" ");
    assert_eq!(further(""), "sign_in_widget channel_echo");
    assert_eq!(further("--filter Channel"), "channel_echo");
    assert_eq!(further("--filter order"), "");

    let direct =
        Project::new().file("f.json", json!({ "channel": fixtures["channel"] }).to_string());
    direct
        .check("--fixtures f.json -- faulty-mcp")
        .is("could_not_run", 3)
        .stops_at("channel_echo", &["no `chat`"]);
}
