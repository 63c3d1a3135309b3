use serde_json::{Value, json};
use toolvouch_testkit::site::{Response, Site};

use super::hosted::{Database, Hosted, call_tool, text};
use crate::further::{BRIEF, FORM, PATIENT};
use crate::harness::assert_says;

fn verify(server: &Hosted, definition: Value) -> Value {
    server.ok("PUT /api/connectors/shop", definition);
    call_tool(server, "/mcp", "verify_tenant_private_tools", json!({})).json()["result"]["structuredContent"]
        .take()
}

#[test]
fn a_widget_passes_the_guard_and_its_screenshot_is_served_but_not_to_assistants() {
    let open = Site::showing(FORM);
    let closed = Site::showing(FORM);
    let server = Hosted::new(Database::Sqlite, &format!("--allow-net 127.0.0.1:{}", open.port));
    let widget = |site: &Site| json!({ "fixtures": { "widgets": { "sign_in_form": { "url": site.url("/"), "within": PATIENT } } } });

    let refused = verify(&server, widget(&closed));
    assert_eq!(
        (&refused["verdict"], &refused["firstFailedStep"]),
        (&json!("could_not_run"), &json!("sign_in_widget"))
    );
    assert!(closed.requests().is_empty());

    let passed = verify(&server, widget(&open));
    assert_eq!(passed["verdict"], "passed", "{passed}");
    let id = text(&passed["runId"]);
    let screenshot =
        text(&server.get(&format!("/api/runs/{id}"))["connectors"][0]["steps"][6]["screenshot"]);
    let report = server.send(&format!("GET /api/runs/{id}/report"), Value::Null);
    assert_says(&report.text, &[&screenshot]);
    assert_says(report.header("content-security-policy"), &["img-src data:"]);
    let for_assistant = call_tool(&server, "/mcp", "get_run", json!({ "id": id })).text;
    assert!(for_assistant.contains("sign_in_widget") && !for_assistant.contains("base64"));
}

#[test]
fn a_chats_credential_is_kept_as_a_secret_and_goes_only_where_it_may() {
    const PLANTED: &str = "planted-for-the-chat";
    let blabbing = || {
        Site::new(|request| Response {
            status: 401,
            ..Response::html(request.authorization.replace("Bearer", "Unknown"))
        })
    };
    let open = blabbing();
    let closed = blabbing();
    let server = Hosted::new(Database::Sqlite, &format!("--allow-net 127.0.0.1:{}", open.port));
    let connector = |site: &Site, token: &str| {
        let channel = json!({ "chat_id": "!sandbox:chat.test", "echo": "pong", "within": BRIEF });
        json!({ "chat": { "type": "matrix", "url": site.url(""), "token": token }, "fixtures": { "channel": channel } })
    };

    let saved = server.ok("PUT /api/connectors/shop", connector(&open, "${LIMITED}"));
    assert_eq!(saved["missingSecrets"], json!(["LIMITED"]));
    server.ok(
        "PUT /api/secrets/LIMITED",
        json!({ "value": "for-another-host", "hosts": ["chat.test"] }),
    );
    assert_says(
        &verify(&server, connector(&open, "${LIMITED}")).to_string(),
        &["could_not_run", "limited to hosts"],
    );
    assert_says(
        &verify(&server, connector(&closed, PLANTED)).to_string(),
        &["could_not_run", "--allow-net"],
    );
    assert!(open.requests().is_empty() && closed.requests().is_empty());

    assert_says(
        &verify(&server, connector(&open, PLANTED)).to_string(),
        &["HTTP 401", "Unknown [redacted]"],
    );
    assert_eq!(open.requests()[0].authorization, format!("Bearer {PLANTED}"));
    assert_eq!(server.get("/api/connectors/shop")["definition"]["chat"]["token"], "${SHOP_TOKEN}");
    assert!(!server.everything_kept().contains(PLANTED));
}
