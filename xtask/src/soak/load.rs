//! The mixed load. Each answer is checked, so a server that refuses everything does not pass as
//! flat.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use toolvouch_testkit::{Api, Server};

use crate::bench::server::TOKEN;

const CLIENTS: usize = 3;
const BETWEEN_OPERATIONS: Duration = Duration::from_millis(100);
const MCP_CONNECTORS: [&str; 2] = ["stdio", "http"];

type Operation = fn(&Api, usize) -> Result<()>;

const OPERATIONS: [Operation; 10] = [
    execute,
    fail,
    call,
    run,
    read_logs,
    gateway,
    test_script,
    leave_a_run,
    leave_an_execution,
    leave_a_call,
];

pub fn save_connectors(api: &Api, faulty: &Path, shop: &Server) {
    let sources = [("command", json!([faulty])), ("url", shop.url("/mcp").into())];
    for (name, (key, source)) in MCP_CONNECTORS.iter().zip(sources) {
        let calls = json!([
            { "tool": "get_order_status", "args": { "order_number": "AB-77" }, "expect": { "contains": "shipped" } },
            { "tool": "sleep", "args": { "ms": 20 }, "test": "test('wakes', () => expect(res.body).to.equal('Awake'))" },
        ]);
        api.ok(
            &format!("PUT /api/connectors/{name}"),
            json!({ key: source, "publish": true, "fixtures": { "calls": calls } }),
        );
    }
    api.ok("PUT /api/secrets/KEY", json!({ "value": "the-soaks-own-secret" }));
    let code = format!(
        "async function execute(params, config) {{ console.log(config.KEY); await fetch('{}'); return 'shipped ' + params.n }}",
        shop.url("/nothing")
    );
    api.ok(
        "PUT /api/connectors/code",
        json!({ "code": code, "secrets": { "KEY": "${KEY}" }, "publish": true }),
    );
}

/// Gives how many operations there were.
pub fn apply(api: &Api, until: Instant) -> Result<usize> {
    let client = |first: usize| {
        let mut done = 0;
        while done < OPERATIONS.len() || Instant::now() < until {
            let turn = first + done;
            OPERATIONS[turn % OPERATIONS.len()](api, turn)?;
            done += 1;
            std::thread::sleep(BETWEEN_OPERATIONS);
        }
        Ok(done)
    };
    std::thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|at| scope.spawn(move || client(at * 4))).collect();
        clients.into_iter().map(|client| client.join().ok().context("a client panicked")?).sum()
    })
}

fn ask(api: &Api, line: &str, body: Value, saying: &str) -> Result<()> {
    let reply = api.send(line, body);
    ensure!(
        reply.status == 200 && reply.text.contains(saying),
        "{line} gave {}: {}",
        reply.status,
        reply.text
    );
    Ok(())
}

fn connector(turn: usize) -> &'static str {
    MCP_CONNECTORS[turn / OPERATIONS.len() % MCP_CONNECTORS.len()]
}

fn execute(api: &Api, turn: usize) -> Result<()> {
    let code = format!("const execute = () => ({{ turn: {turn}, filler: 'a b '.repeat(5000) }})");
    ask(api, "POST /api/execution/test", json!({ "code": code }), &format!("\"turn\":{turn}"))
}

fn fail(api: &Api, turn: usize) -> Result<()> {
    let ways =
        [("throw new RangeError('no')", "RangeError"), ("new ArrayBuffer(2 ** 30)", "MemoryLimit")];
    let (body, saying) = ways[turn / OPERATIONS.len() % ways.len()];
    ask(
        api,
        "POST /api/execution/test",
        json!({ "code": format!("function execute() {{ {body} }}") }),
        saying,
    )?;
    let waits = "const execute = () => new Promise((done) => setTimeout(done, 9000))";
    ask(api, "POST /api/execution/test", json!({ "code": waits, "timeoutMs": 20 }), "Timeout")
}

fn call(api: &Api, turn: usize) -> Result<()> {
    let call = json!({ "tool": "get_order_status", "args": { "order_number": "AB-77" } });
    ask(api, &format!("POST /api/connectors/{}/call", connector(turn)), call, "shipped")
}

fn run(api: &Api, turn: usize) -> Result<()> {
    ask(
        api,
        "POST /api/runs",
        json!({ "connectors": [connector(turn)], "wait": true }),
        "\"verdict\":\"passed\"",
    )
}

fn read_logs(api: &Api, turn: usize) -> Result<()> {
    ask(
        api,
        &format!("GET /api/executions?connector={}", connector(turn)),
        Value::Null,
        "nextCursor",
    )?;
    ask(api, "GET /api/runs?limit=5", Value::Null, "nextCursor")
}

fn gateway(api: &Api, turn: usize) -> Result<()> {
    let calls = [
        json!({ "name": "code", "arguments": { "n": turn } }),
        json!({ "name": format!("{}__get_order_status", connector(turn)), "arguments": { "order_number": "AB-77" } }),
    ];
    calls.into_iter().try_for_each(|params| {
        let request =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        ask(api, "POST /mcp/gateway", request, "shipped")
    })
}

fn test_script(api: &Api, _: usize) -> Result<()> {
    let result = json!({ "content": [{ "type": "text", "text": "5" }] });
    let script = "test('is five', () => expect(res.body).to.equal(5))";
    ask(api, "POST /api/tests/run", json!({ "test": script, "result": result }), "\"passed\":true")
}

fn leave_a_run(api: &Api, turn: usize) -> Result<()> {
    let run = api.ok("POST /api/runs", json!({ "connectors": [connector(turn)] }));
    let id = run["id"].as_str().context("a run has an id")?;
    leave_at_the_first_event(send(api, &format!("GET /api/runs/{id}/events"), "")?)
}

fn leave_an_execution(api: &Api, _: usize) -> Result<()> {
    let code = "async function execute() { console.log('here'); await new Promise((done) => setTimeout(done, 25000)) }";
    leave_at_the_first_event(send(
        api,
        "POST /api/execution/test",
        &json!({ "code": code }).to_string(),
    )?)
}

fn leave_a_call(api: &Api, turn: usize) -> Result<()> {
    let call = json!({ "tool": "sleep", "args": { "ms": 25_000 } });
    let _waiting =
        send(api, &format!("POST /api/connectors/{}/call", connector(turn)), &call.to_string())?;
    std::thread::sleep(BETWEEN_OPERATIONS);
    Ok(())
}

fn send(api: &Api, line: &str, body: &str) -> Result<TcpStream> {
    let mut stream = TcpStream::connect(api.base.trim_start_matches("http://"))?;
    let headers =
        format!("host: localhost\r\nauthorization: Bearer {TOKEN}\r\naccept: text/event-stream");
    let request =
        format!("{line} HTTP/1.1\r\n{headers}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes())?;
    Ok(stream)
}

fn leave_at_the_first_event(stream: TcpStream) -> Result<()> {
    stream.set_read_timeout(Some(Duration::from_secs(60)))?;
    for line in BufReader::new(stream).lines() {
        if line?.starts_with("data:") {
            return Ok(());
        }
    }
    bail!("the stream ended with no event")
}
