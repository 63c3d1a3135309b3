use serde_json::{Value, json};

use super::hosted::{Database, Hosted, call_tool, code, text};
use crate::accounts::storefront::assert_holds_none;
use crate::harness::{assert_says, tool};

const KEY: &str = "planted-key-4f9a";

fn with(pointer: &str, value: Value) -> Value {
    let mut connector = json!({
        "code": tool("return 'fine'"),
        "description": "A tool",
        "parameters": { "type": "object", "description": "Anything" },
        "fixtures": { "calls": [{ "tool": "js", "label": "It works", "args": { "note": "" }, "expect": { "not_contains": "error" } }] },
    });
    *connector.pointer_mut(pointer).unwrap() = value;
    connector
}

#[test]
fn a_credential_is_refused_anywhere_in_a_definition() {
    let server = Hosted::new(Database::Sqlite, "");
    let editor = server.as_role("editor");
    server.ok("PUT /api/secrets/KEY", json!({ "value": KEY, "connectors": ["another"] }));
    server.ok("PUT /api/secrets/PIN", json!({ "value": "sunshine" }));
    server.ok("PUT /api/test-accounts/customer", json!({ "type": "password" }));
    let password = text(
        &server.ok("POST /api/test-accounts/customer/password", json!({ "username": "ada" }))["password"],
    );
    editor.ok("PUT /api/connectors/js", with("/description", "A tool".into()));

    let note = "/fixtures/calls/0/args/note";
    let mut replies = String::new();
    let mut refuse = |line: &str, body: Value, pointer: &str| {
        replies += &editor
            .send(line, body)
            .is_refused(422, &format!("`{pointer}` contains a credential"))
            .text;
    };
    for pasted in [KEY, &password, "Bearer planted-9f3a7c"] {
        for pointer in [
            note,
            "/description",
            "/parameters/description",
            "/fixtures/calls/0/label",
            "/fixtures/calls/0/expect/not_contains",
        ] {
            refuse(
                "PUT /api/connectors/js",
                with(pointer, format!("see {pasted} here").into()),
                pointer,
            );
        }
        refuse(
            "PUT /api/connectors/js?draft=true",
            with("/code", tool(&format!("return '{pasted}'")).into()),
            "/code",
        );
        refuse("PUT /api/connectors/js", with(note, json!({ pasted: 1 })), note);
        refuse(
            "PUT /api/connectors/js/fixtures",
            with(note, pasted.into())["fixtures"].take(),
            note,
        );
    }
    refuse("PUT /api/connectors/js", with(note, "sunshine".into()), note);
    refuse(
        "PUT /api/connectors/js",
        json!({ "url": format!("https://shop.example.com/{KEY}/mcp") }),
        "/url",
    );
    let mut own_literal = with(note, "planted-own-literal".into());
    own_literal["secrets"] = json!({ "K": "planted-own-literal" });
    refuse("PUT /api/connectors/js", own_literal, note);
    server
        .send("PUT /api/test-accounts/robot", json!({ "type": "oauth", "client_id": KEY }))
        .is_refused(422, "client_id");
    let fixtures = with(note, KEY.into())["fixtures"].take();
    replies += &call_tool(
        &editor,
        "/mcp",
        "set_fixtures",
        json!({ "connector": "js", "fixtures": fixtures }),
    )
    .text;

    assert_eq!(server.get("/api/connectors/js")["latestVersion"], 1);
    assert_holds_none(&(replies + &server.everything_kept()), &["planted".to_owned(), password]);
}

#[test]
fn ordinary_text_is_not_taken_for_a_credential() {
    let server = Hosted::new(Database::Sqlite, "");
    let body = "const headers = { a: 'Bearer ' + config.KEY, b: `Bearer ${config.KEY}` }; return config.MODE === 'production' ? '[redacted]' : ''";
    let mut connector = code("js", body, "[redacted]");
    connector["description"] = "Lists bearer bonds, for a basic account. Send Bearer YOUR_API_KEY, as Bearer authentication.".into();
    connector["secrets"] = json!({ "MODE": "production", "KEY": KEY });
    let saved = server.ok("PUT /api/connectors/js", connector.clone());
    assert_eq!(saved["redacted"], json!([]));
    assert_eq!(server.ok("PUT /api/connectors/js", connector)["changed"], false);
    assert_eq!(server.ok("PUT /api/connectors/js", saved["definition"].clone())["changed"], false);
}

#[test]
fn what_is_stored_already_is_redacted_when_read_and_never_saved_back() {
    let server = Hosted::new(Database::Sqlite, "");
    let note = "/fixtures/calls/0/args/note";
    let mut connector = with(note, KEY.into());
    connector["description"] = format!("Uses {KEY}").into();
    connector["code"] =
        tool(&format!("if (params.note.length !== {}) throw new Error('another note')", KEY.len()))
            .into();
    server.ok("PUT /api/connectors/js", connector);
    server.ok("PUT /api/test-accounts/robot", json!({ "type": "oauth", "client_id": KEY }));
    server.ok("PUT /api/secrets/KEY", json!({ "value": KEY }));
    assert_eq!(server.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "passed");

    let viewer = server.as_role("viewer");
    let read = viewer.get("/api/connectors/js");
    assert_eq!(read["redacted"], json!(["/description", note]));
    server
        .send("PUT /api/connectors/js", read["definition"].clone())
        .is_refused(422, "still contains `[redacted credential]`");
    server
        .send("POST /api/connectors/js/versions/1/restore", json!({}))
        .is_refused(422, "contains a credential");
    let pulled = server.cli("pull pulled.yaml");
    pulled.exits(0, &["warning: js: /description contains a credential"]);
    server.cli("push pulled.yaml").exits(2, &["still contains", "Nothing was changed"]);

    let mut told = server.project.read("pulled.yaml");
    told += &viewer.get("/api/tools").to_string();
    told += &server.ok("POST /api/connectors/js/deactivate", json!({})).to_string();
    told += &server.ok("POST /api/connectors/js/activate", json!({})).to_string();
    told += &server.ok("PUT /api/connectors/js", with(note, "harmless".into())).to_string();
    for path in ["connectors/js/versions/1", "connectors/js/compare?from=1&to=2", "test-accounts"] {
        let reply = viewer.get(&format!("/api/{path}")).to_string();
        assert_says(&reply, &["[redacted credential]"]);
        told += &reply;
    }
    assert_holds_none(&told, &[KEY.to_owned()]);
}
