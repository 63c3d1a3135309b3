//! No part of a secret is shown, and what is no secret stays readable.

use serde_json::json;
use toolvouch_testkit::site::{Response, Site};

use crate::harness::{Project, SHIPPED, assert_says};
use crate::reports::every_report;

pub const KEY: &str = "q7Zk2Vx9Lm4Rt8Wp3Nc6Yb5Hd1Jf0Gs";

#[track_caller]
pub fn assert_shows_no_part(text: &str, secret: &str) {
    let searched = text.to_lowercase();
    for part in secret.to_lowercase().as_bytes().windows(8) {
        let part = str::from_utf8(part).unwrap();
        assert!(!searched.contains(part), "{part} is in:\n{text}");
    }
}

/// A server with this `env` whose one tool fails with this text.
fn failing_with(text: &str, env: &str) -> Project {
    let result = json!({ "isError": true, "content": [{ "type": "text", "text": text }] });
    let script = format!(
        "require('readline').createInterface(process.stdin).on('line', (line) => {{
            const {{ id, method, params }} = JSON.parse(line);
            const result = {{
                initialize: {{ protocolVersion: params?.protocolVersion, capabilities: {{ tools: {{}} }}, serverInfo: {{ name: 's', version: '1' }} }},
                'tools/list': {{ tools: [{{ name: 'look', inputSchema: {{ type: 'object' }} }}] }},
                'tools/call': {result},
            }}[method] ?? {{}};
            if (id !== undefined) console.log(JSON.stringify({{ jsonrpc: '2.0', id, result }}));
        }})"
    );
    Project::with_shop(
        &format!("command: node s.js, protocol: '2025-06-18', env: {env}"),
        &["{ tool: look }"],
    )
    .file("s.js", script)
}

#[test]
fn a_key_in_a_url_from_a_variable_is_in_no_report() {
    let site = Site::new(|request| Response {
        status: 401,
        ..Response::html(format!("No route {}", request.path))
    });
    let whole = |path: &str| ("${MCP_URL}".to_owned(), site.url(path));
    let cases = [
        (whole(&format!("/api/s/{KEY}/mcp")), KEY),
        (whole(&format!("/api/s/mcp?k={KEY}")), KEY),
        (whole("/api/s/correcthorsebatterystaple/mcp"), "correcthorsebatterystaple"),
        ((site.url("/api/s/${MCP_URL}/mcp"), KEY.to_owned()), KEY),
    ];
    for ((url, value), secret) in cases {
        let project =
            Project::with_shop(&format!("url: '{url}'"), &[SHIPPED]).env("MCP_URL", &value);
        let reports = every_report(&project);
        assert_says(&reports[0], &["401", "/api/s/", "127.0.0.1"]);
        let others =
            ["list", "health", "lint", "probe", "call shop get_order_status"].map(|line| {
                let ran = project.run(line);
                ran.stdout + &ran.stderr
            });
        reports.iter().chain(&others).for_each(|report| assert_shows_no_part(report, secret));
    }
}

#[test]
fn the_key_inside_a_longer_value_is_in_no_report() {
    let values = [
        ("SHOP_TOKEN", format!("ada:{KEY}")),
        ("SHOP_AUTH", format!("Token {KEY}")),
        ("API_KEYS", format!("a,{KEY}")),
        ("DB", format!("Server=db.shop.example;Database=orders;Password={KEY}")),
        ("SETTINGS", json!({ "host": "db.shop.example", "apiKey": KEY }).to_string()),
        ("SECRET_KEY_BASE", KEY.to_owned()),
        ("ANYTHING", KEY.to_owned()),
    ];
    for (name, value) in values {
        let project = failing_with(
            &format!("db.shop.example refused {KEY}"),
            &format!("{{ {name}: '${{V}}' }}"),
        );
        for report in every_report(&project.env("V", &value)) {
            assert_says(&report, &["db.shop.example refused"]);
            assert_shows_no_part(&report, KEY);
        }
    }
}

#[test]
fn a_secret_that_is_cut_recased_or_wrapped_is_in_no_report() {
    let forms = [
        format!("{}...", &KEY[..14]),
        format!("...{}", &KEY[17..]),
        KEY.to_uppercase(),
        format!("{}\r\n    {}\n{}", &KEY[..9], &KEY[9..20], &KEY[20..]),
    ];
    let project = failing_with(&forms.join(" or "), "{ SHOP_TOKEN: '${V}' }").env("V", KEY);
    for report in every_report(&project) {
        assert_says(&report, &["... or ..."]);
        assert_shows_no_part(&report, KEY);
    }
}

#[test]
fn a_random_header_is_a_secret_whatever_its_name() {
    let site = Site::new(|_| Response {
        status: 403,
        ..Response::html(format!("{KEY} is no member of team-platform-europe"))
    });
    let settings = format!(
        "url: '{}', headers: {{ X-Member: '${{V}}', X-Team: team-platform-europe }}",
        site.url("/")
    );
    let ran = Project::with_shop(&settings, &[SHIPPED]).env("V", KEY).run("check");
    ran.exits(1, &["[redacted] is no member of team-platform-europe"]);
}

#[test]
fn settings_that_are_no_secrets_stay_readable() {
    let env = json!({
        "MODEL": "claude-3-5-sonnet-20241022",
        "DATA": "/var/lib/shop/3f2a9c1d7e4b8a60/orders.db",
        "API": "https://orders-api.internal.example/v2/customer-accounts",
        "TENANT_ID": "550e8400-e29b-41d4-a716-446655440000",
        "REGION": "eu-central-1",
    });
    let values: Vec<_> =
        env.as_object().unwrap().values().map(|value| value.as_str().unwrap()).collect();
    failing_with(&values.join(" "), &env.to_string()).run("check").exits(1, &values);
}

#[test]
fn an_encoded_email_address_is_in_no_report() {
    let encoded = [
        // The address alone, and then inside JSON.
        "YWRhLmxvdmVsYWNlQGV4YW1wbGUuY29t",
        "eyJhZnRlciI6ImFkYS5sb3ZlbGFjZUBleGFtcGxlLmNvbSJ9",
        "ada.lovelace%40example.com",
        "ada%2Elovelace%2540example%2Ecom",
    ];
    let text = format!(
        "{} /users/{} ?to={} {} eyJwYWdlIjoyfQ==",
        encoded[0], encoded[1], encoded[2], encoded[3]
    );
    for report in every_report(&failing_with(&text, "{}")) {
        assert_says(&report, &["eyJwYWdlIjoyfQ=="]);
        encoded.iter().for_each(|address| assert_shows_no_part(&report, &address[4..]));
    }
}
