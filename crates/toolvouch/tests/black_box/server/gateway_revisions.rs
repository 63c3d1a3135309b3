use serde_json::{Value, json};
use toolvouch_testkit::Server;

use super::hosted::{ADMIN, Database, Hosted, call_tool, rpc};
use crate::harness::{Project, column};

fn gateway() -> (Server, Hosted) {
    let shop = Server::faulty("--revision 2026-07-28");
    let server = Hosted::new(Database::Sqlite, "--allow-net 127.0.0.1");
    server.ok("PUT /api/connectors/shop", json!({ "url": shop.url("/mcp"), "publish": true }));
    (shop, server)
}

fn every_kind_of_content() -> Value {
    json!({ "result": { "content": [
        { "type": "text", "text": "words" },
        { "type": "image", "data": "aW1hZ2U=", "mimeType": "image/png" },
        { "type": "audio", "data": "YXVkaW8=", "mimeType": "audio/wav" },
        { "type": "resource", "resource": { "uri": "shop://note", "text": "a note" } },
        { "type": "resource_link", "uri": "shop://invoice/7", "name": "invoice" },
    ] } })
}

#[test]
fn our_own_check_accepts_the_gateways_content_in_every_revision() {
    let (_shop, server) = gateway();
    let calls = [
        json!({ "tool": "shop__reply", "args": every_kind_of_content(), "test": "test('link', () => expect(JSON.stringify(res.raw)).to.include('shop://invoice/7'))" }),
        json!({ "tool": "shop__reply", "args": { "result": { "content": [], "structuredContent": ["teapot"] } }, "expect": { "contains": "teapot" } }),
    ]
    .map(|call| call.to_string());
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        let settings = format!(
            "url: '{}/mcp/gateway', protocol: '{revision}', headers: {{ Authorization: Bearer {ADMIN} }}",
            server.base
        );
        Project::with_shop(&settings, &[&calls[0], &calls[1]]).check("").passes();
    }
}

#[test]
fn a_client_gets_only_the_kinds_of_content_that_its_revision_has() {
    let (_shop, server) = gateway();
    let content = |client| {
        call_tool(client, "/mcp/gateway", "shop__reply", every_kind_of_content()).json()["result"]["content"]
            .take()
    };
    let newer = server.with("mcp-protocol-version", "2025-06-18");
    assert_eq!(content(&newer), every_kind_of_content()["result"]["content"]);
    // The two oldest revisions have no version header.
    assert_eq!(column(&content(&server), "type"), ["text", "image", "audio", "resource", "text"]);
    let initialized =
        rpc(&server, "/mcp/gateway", "initialize", json!({ "protocolVersion": "2024-11-05" }));
    let oldest = server.with("mcp-session-id", initialized.header("mcp-session-id"));
    let blocks = content(&oldest);
    assert_eq!(column(&blocks, "type"), ["text", "image", "resource", "resource", "text"]);
    assert_eq!(
        json!([blocks[2]["resource"]["blob"], blocks[2]["resource"]["mimeType"]]),
        json!(["YXVkaW8=", "audio/wav"])
    );
}
