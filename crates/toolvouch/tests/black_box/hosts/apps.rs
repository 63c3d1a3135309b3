use serde_json::{Value, json};
use toolvouch_testkit::site::Site;

use super::stage::{SHOP_KEY, calls_of, content, page, project, with_app};
use crate::harness::{Checked, Project, assert_says};

/// For an app that is meant to fail, which takes all of this time.
const BRIEF: &str = "within: 4s";
const SHOWS_IT: &str = "document.body.append(text);";

fn draw(server: &Site, app: &str, flags: &str) -> Checked {
    project(server, &[&format!("{{ tool: show, args: {{ say: Teapot }}, app: {{ {app} }} }}")])
        .check(flags)
}

fn running(script: &str) -> Site {
    with_app(content(&page("", script), json!({})))
}

#[test]
fn three_published_apps_are_drawn_in_both_themes() {
    let clock = "steps: [{ click: Get Server Time }], expect_calls: [get-time]";
    for (command, tool, app) in [
        ("mcp-server-basic-vanillajs", "get-time", clock),
        ("mcp-budget-allocator-server", "get-budget-data", "expect: { contains: Marketing }"),
        (
            "mcp-customer-segmentation-server",
            "get-customer-data",
            "expect: { contains: Enterprise }, expect_calls: [get-customer-data]",
        ),
    ] {
        let call = format!("{{ tool: {tool}, app: {{ {app}, within: 60s }} }}");
        let project = Project::with_shop(&format!("command: {command} --stdio"), &[&call]);
        let checked = project.check("--html r.html --min-coverage 100");
        let drawn = &checked.is("passed", 0).fixture(0)["app"];
        assert_ne!(drawn["light"], drawn["dark"]);
        assert_eq!(project.read("r.html").matches("data:image/png").count(), 2, "{command}");
    }
}

#[test]
fn steps_fill_and_click_and_an_expected_write_is_made_once() {
    let form = "<label>Amount <input></label><button>Save</button>";
    let script = r#"document.querySelector("button").onclick = async () => {
        const saved = await call("save", { say: document.querySelector("input").value });
        document.body.append(`Saved ${saved.content[0].text}`);
    };"#;
    let shop = with_app(content(&page(form, script), json!({})));
    let save = "{ fill: Amount, with: '20' }, { click: Save }";
    let calls = "expect_calls: [{ tool: save, args: { say: '20' } }]";
    draw(&shop, &format!("steps: [{save}], {calls}, expect: {{ contains: Saved 20 }}"), "")
        .passes();
    draw(&shop, &format!("steps: [{save}, {{ click: Save }}], {calls}"), "")
        .fails_at("fixture_call", &["`save`", "The call was not made"]);
    assert_eq!(calls_of(&shop, "save"), 2);
    draw(&shop, &format!("steps: [{{ click: Send }}], {BRIEF}"), "")
        .fails_at("fixture_call", &["no control named `Send`", "`Save`"]);
}

#[test]
fn an_app_that_shows_nothing_or_the_wrong_thing_fails() {
    let invisible = "<p style='color: transparent'>Teapot</p>";
    for (html, expect, saying) in [
        (page("", ""), "", "is blank"),
        (page(invisible, ""), "", "is blank"),
        (page("Loading…", ""), "", "shows only \"Loading…\""),
        ("<p>Teapot</p>".to_owned(), "", "handshake"),
        (page("<p hidden>Kettle</p>", SHOWS_IT), ", expect: { contains: Kettle }", "It shows"),
    ] {
        draw(&with_app(content(&html, json!({}))), &format!("{BRIEF}{expect}"), "")
            .fails_at("fixture_call", &[saying]);
    }
}

#[test]
fn an_app_that_goes_blank_after_its_steps_fails() {
    let button = "<button onclick='this.remove()'>Save</button>";
    draw(&with_app(content(&page(button, ""), json!({}))), "steps: [{ click: Save }]", "")
        .fails_at("fixture_call", &["blank after its steps"]);
}

#[test]
fn an_app_that_throws_or_calls_what_it_may_not_fails() {
    for (script, saying) in [
        ("throw new Error('boom');", "Error: boom"),
        ("eval('1');", "EvalError"),
        ("call('save');", "may change something"),
        ("call('for_models');", "not visible to apps"),
    ] {
        let shop = running(&format!("{SHOWS_IT} {script}"));
        let checked = draw(&shop, "", "");
        assert!(checked.fails_at("fixture_call", &[saying]).fixture(0)["app"]["light"].is_string());
        assert_eq!(calls_of(&shop, "save") + calls_of(&shop, "for_models"), 0);
    }
}

#[test]
fn an_app_reaches_only_what_its_csp_declares_and_the_guard_allows() {
    let other = Site::showing("Hello");
    let origin = other.url("");
    let script = format!("await fetch('{origin}/data', {{ mode: 'no-cors' }}); {SHOWS_IT}");
    draw(&running(&script), "", "").fails_at("fixture_call", &["own CSP", "connectDomains"]);
    let declared = with_app(content(&page("", &script), json!({ "connectDomains": [origin] })));
    draw(&declared, BRIEF, "").is("could_not_run", 3).stops_at("fixture_call", &["--allow-net"]);
    // WebRTC is outside every CSP.
    let turn = format!(
        "const peer = new RTCPeerConnection({{ iceServers: [{{ urls: 'turn:127.0.0.1:PORT?transport=tcp', username: 'a', credential: 'b' }}] }});
        peer.createDataChannel('a');
        peer.onicegatheringstatechange = () => peer.iceGatheringState === 'complete' && document.body.append('Gathered');
        peer.setLocalDescription(); {SHOWS_IT}"
    );
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    closed.set_nonblocking(true).unwrap();
    let turn = turn.replace("PORT", &closed.local_addr().unwrap().port().to_string());
    let gathered = draw(&running(&turn), "expect: { contains: Gathered }", "");
    assert_says(gathered.fixture(0)["app"]["text"].as_str().unwrap(), &["Gathered"]);
    assert!(closed.accept().is_err() && other.requests().is_empty());

    draw(&declared, "", &format!("--allow-net 127.0.0.1:{}", other.port)).passes();
    assert_eq!(other.requests().len(), 1);
}

#[test]
fn a_secret_is_in_neither_the_text_nor_the_picture() {
    let shop = with_app(content(
        &page("<p>Key</p><tt></tt>", "document.querySelector('tt').append(text);"),
        json!({}),
    ));
    let picture_of = |key: &str, said: &str| {
        let call = format!("{{ tool: show, args: {{ say: {said} }}, app: {{}} }}");
        let checked = project(&shop, &[&call]).env("SHOP_KEY", key).check("");
        assert!(!checked.passes().report.to_string().contains(key));
        checked.fixture(0)["app"]["light"].as_str().unwrap().to_owned()
    };
    let other = SHOP_KEY.replace("77", "11");
    assert_eq!(picture_of(SHOP_KEY, SHOP_KEY), picture_of(&other, &other));
}

#[test]
fn with_no_browser_it_could_not_run() {
    project(&running(SHOWS_IT), &["{ tool: show, app: {} }"])
        .env("TOOLVOUCH_BROWSER", "/no/such/browser")
        .check("")
        .is("could_not_run", 3)
        .stops_at("fixture_call", &["TOOLVOUCH_BROWSER"]);
    project(&running(SHOWS_IT), &["{ tool: save, app: {} }"])
        .check("")
        .fails_at("fixture_call", &["has no app"]);
}

#[test]
fn lint_reads_each_app() {
    let findings = |key: &str, value: Value| {
        let mut content = content("<p>Hello</p>", json!({}));
        content[key] = value;
        let checked = project(&with_app(content), &[]).report("lint", "");
        let all = checked.connector()["findings"].as_array().unwrap().iter();
        let own = all.filter(|finding| finding["step"] == "definitions");
        own.map(|finding| finding["id"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(findings("name", "page".into()), [""; 0]);
    assert_eq!(findings("mimeType", "text/html".into()), ["wrong-app-type"]);
    assert_eq!(findings("text", "".into()), ["missing-app"]);
    let wide = json!({ "ui": { "csp": { "connectDomains": ["*"] } } });
    assert_eq!(findings("_meta", wide), ["invalid-app-csp"]);
}
