//! A tool's `fetch`: mocks, the guard, sealed secrets and limits. Every address is this test's own
//! listener.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::harness::{Project, assert_says, tool};

/// Answers with the request that it got, or for `/to?URL`, with a redirect there.
struct Mirror {
    address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mirror {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mirror =
            Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = mirror.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(BufReader::new) {
                let mut request = String::new();
                while stream.read_line(&mut request).is_ok_and(|length| length > 2) {}
                let length = request
                    .lines()
                    .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                stream.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
                requests.lock().unwrap().push(request.clone());
                let target = request.split(' ').nth(1).unwrap_or_default();
                let head = match target.strip_prefix("/to?") {
                    Some("") => "307 Again\r\nlocation: /to?".to_owned(),
                    Some(location) => format!("307 Elsewhere\r\nlocation: {location}"),
                    None => "200 OK".to_owned(),
                };
                let body = if target == "/huge" { "x".repeat(17 << 20) } else { request.clone() };
                let _ = write!(
                    stream.get_mut(),
                    "HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                    body.len()
                );
            }
        });
        mirror
    }

    fn seen(&self) -> String {
        self.requests.lock().unwrap().concat()
    }
}

fn fetching(url: &str) -> Project {
    Project::new().file("t.js", tool(&format!("return (await fetch('{url}')).status")))
}

#[test]
pub fn loopback_is_closed_until_it_is_opened() {
    let mirror = Mirror::start();
    let url = format!("http://{}/?token=abcdef", mirror.address);
    for url in
        [url.clone(), url.replace("127.0.0.1", "localhost"), url.replace("127.0.0.1", "2130706433")]
    {
        let (code, reply) = fetching(&url).exec("");
        assert_eq!(code, 1);
        assert_says(
            reply["error"]["message"].as_str().unwrap(),
            &["loopback", "`allow_net`", "`--allow-net`"],
        );
    }
    assert_eq!(mirror.seen(), "");
    let (_, reply) = fetching(&url).exec("--allow-net 127.0.0.0/8");
    assert_eq!((&reply["result"], &reply["requests"][0]["status"]), (&json!(200), &json!(200)));
    assert_eq!(reply["requests"][0]["url"], url.replace("abcdef", "[redacted]"));
}

#[test]
pub fn each_redirect_is_judged_again() {
    let open = Mirror::start();
    let closed = Mirror::start();
    let (_, reply) = fetching(&format!("http://{}/to?http://{}/", open.address, closed.address))
        .exec(&format!("--allow-net {}", open.address));
    assert_says(reply["error"]["message"].as_str().unwrap(), &["loopback"]);
    assert_eq!(closed.seen(), "");
}

#[test]
fn a_proxy_is_used_after_the_guard_has_judged() {
    let proxy = Mirror::start();
    let target = Mirror::start();
    let url = format!("http://{}/", target.address);
    let project = || fetching(&url).env("HTTP_PROXY", &format!("http://{}", proxy.address));
    assert_eq!((project().exec("").0, proxy.seen()), (1, String::new()));
    assert_eq!(project().exec("--allow-net 127.0.0.1").0, 0);
    assert!(
        proxy.seen().starts_with(&format!("GET {url} ")) && target.seen().is_empty(),
        "{}",
        proxy.seen()
    );
    project().env("NO_PROXY", "127.0.0.1").exec("--allow-net 127.0.0.1");
    assert_says(&target.seen(), &["GET / "]);
}

#[test]
pub fn each_limit_of_fetch_is_named() {
    let mirror = Mirror::start();
    let cases = [
        ("await fetch(base + '/to?')", "limit of 10 redirects"),
        ("await fetch(base + '/huge')", "limit of 16 MiB"),
        (
            "await fetch(base, { method: 'POST', body: new Uint8Array(2 ** 24 + 1) })",
            "limit of 16 MiB",
        ),
        ("for (;;) await fetch(base)", "limit of 100 requests"),
    ];
    for (body, limit) in cases {
        let project = Project::new()
            .capped(512)
            .file("t.js", tool(&format!("const base = 'http://{}'; {body}", mirror.address)));
        assert_says(
            project.exec("--allow-net 127.0.0.1").1["error"]["message"].as_str().unwrap(),
            &[limit],
        );
    }
}

#[test]
pub fn a_sealed_secret_reaches_its_own_host_only_and_never_the_code() {
    let own = Mirror::start();
    let other = Mirror::start();
    let code = "
        const key = config.KEY;
        const headers = { 'x-key': key, authorization: 'Basic ' + btoa('u:' + key), 'content-type': 'application/json' };
        const response = await fetch(params.url + '?k=' + key, { method: 'POST', headers, body: JSON.stringify({ key }) });
        // Backwards, so that the redactor could not hide a leak from this test.
        return [...(key + response.url + await response.text())].reverse().join('');";
    let settings = format!(
        "allow_net: 127.0.0.1, secrets: {{ KEY: {{ value: '${{KEY}}', hosts: ['{}'] }} }}",
        own.address
    );
    let urls = [
        format!("http://{}/", own.address),
        format!("http://{}/", other.address),
        format!("http://{}/to?http://{}/", own.address, other.address),
    ];
    let calls = urls.map(|url| format!("{{ tool: shop, args: {{ url: '{url}' }}, expect: {{ contains: delaes, not_contains: [321laer, TYlJnO1] }} }}"));
    Project::with_code(code, &settings, &calls.each_ref().map(String::as_str))
        .env("KEY", "real123\"&")
        .check("")
        .passes();
    assert_says(
        &own.seen(),
        &[
            "/?k=real123%22%26 ",
            "x-key: real123\"&",
            "Basic dTpyZWFsMTIzIiY=",
            r#"{"key":"real123\"&"}"#,
        ],
    );
    assert!(
        other.seen().matches("POST").count() == 2
            && !other.seen().contains("real123")
            && !other.seen().contains("dTpyZWFs"),
        "{}",
        other.seen()
    );
}

#[test]
pub fn mocks_answer_in_place_of_the_network() {
    let mirror = Mirror::start();
    let code = format!(
        "try {{
           const response = await fetch('http://{}/a/b?c=1', {{ method: params.method, signal: AbortSignal.timeout(params.wait ?? 9000) }});
           return [response.status, response.headers.get('content-type'), await response.text()];
         }} catch (error) {{ return {{ error: error.name }}; }}",
        mirror.address
    );
    let calls = [
        "{ tool: shop, mocks: [{ url: '*/a/*?c=1', json: { n: 1 } }], expect: { equals: [200, application/json, '{\"n\":1}'] } }",
        "{ tool: shop, args: { method: PUT }, mocks: [{ url: '*', method: GET }, { url: '*', method: put, status: 418, headers: { Content-Type: a/b }, body: tea }], expect: { equals: [418, a/b, tea] } }",
        "{ tool: shop, mocks: [{ url: '*', error: network }], expect_error: true, expect: { contains: TypeError } }",
        "{ tool: shop, mocks: [{ url: '*', error: timeout }], expect_error: true, expect: { contains: TimeoutError } }",
        "{ tool: shop, args: { wait: 10 }, mocks: [{ url: '*', delay: 1m }], expect_error: true, expect: { contains: TimeoutError } }",
    ];
    Project::with_code(&code, "allow_net: 127.0.0.1", &calls).check("").passes();
    for mocks in ["[{ url: 'http://mistyped.example/*', status: 500 }]", "[]"] {
        let call = format!("{{ tool: shop, mocks: {mocks}, expect_error: true }}");
        Project::with_code(&code, "allow_net: 127.0.0.1", &[&call])
            .check("")
            .fails_at("smoke_call", &["No mock matches GET http://127.0.0.1"]);
    }
    Project::with_code(&code, "retries: 0", &["{ tool: shop, expect_error: true }"])
        .check("")
        .fails_at("smoke_call", &["allow_net"]);
    assert_eq!(mirror.seen(), "");
}
