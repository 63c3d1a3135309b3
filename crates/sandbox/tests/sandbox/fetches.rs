//! How a tool's requests reach the caller's `Fetch`, and its answers come back.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_sandbox::{
    BoxFuture, FailureReason, Fetch, FetchFailure, FetchRequest, FetchResponse, Limits, ToolRun,
};

use crate::harness::{check, execute, outcome, plain, response, sandbox, sandbox_with, tool};

/// Answers by the last part of the URL, and counts the requests that are under way.
#[derive(Default)]
struct Counting {
    open: AtomicUsize,
    most_open: AtomicUsize,
}

struct Open<'a>(&'a AtomicUsize);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Fetch for Counting {
    fn fetch(&self, request: FetchRequest) -> BoxFuture<'_, Result<FetchResponse, FetchFailure>> {
        Box::pin(async move {
            let open = self.open.fetch_add(1, SeqCst) + 1;
            let _open = Open(&self.open);
            self.most_open.fetch_max(open, SeqCst);
            match request.url.rsplit('/').next() {
                Some("never") => std::future::pending().await,
                Some("slow") => tokio::time::sleep(Duration::from_millis(500)).await,
                Some("refused") => {
                    let message = "not this host".to_owned();
                    return Err(FetchFailure {
                        reason: FailureReason::Refused,
                        message,
                        code: None,
                    });
                }
                _ => {}
            }
            let seen =
                json!({ "open": open, "method": request.method, "headers": request.headers });
            Ok(response(request.url, seen.to_string().into_bytes()))
        })
    }
}

async fn run(fetch: &Counting, body: &str) -> Value {
    let code = tool(&format!(
        "const get = (path, init) => fetch('https://mock.test/' + path, init);\n{body}"
    ));
    outcome(&execute(&sandbox(), ToolRun { fetch, ..plain(&code) }).await)
}

#[tokio::test]
async fn requests_and_failures_cross_over() {
    let fetch = Counting::default();
    let seen =
        run(&fetch, "return (await get('a', { method: 'PUT', headers: { a: 'b' } })).json()").await;
    assert_eq!(seen["method"], "PUT");
    assert!(seen["headers"].as_array().unwrap().contains(&json!(["a", "b"])));
    assert_eq!(
        run(&fetch, "return get('refused').catch((error) => error.message)").await,
        "not this host"
    );
}

#[tokio::test]
async fn requests_overlap_up_to_a_bound() {
    let fetch = Counting::default();
    assert_eq!(
        run(&fetch, "return (await Promise.all(Array(40).fill('slow').map((p) => get(p)))).length")
            .await,
        40
    );
    assert_eq!(fetch.most_open.load(SeqCst), 16);
}

#[tokio::test]
async fn a_request_is_dropped_when_aborted_or_left_behind() {
    let fetch = Counting::default();
    let aborted = "await get('never', { signal: AbortSignal.timeout(200) }).catch(() => {});
        return (await (await get('a')).json()).open";
    assert_eq!(run(&fetch, aborted).await, 1);
    assert_eq!(run(&fetch, "get('never'); return (await (await get('a')).json()).open").await, 2);
    assert_eq!(fetch.open.load(SeqCst), 0);
}

#[tokio::test]
async fn large_bodies_go_both_ways_at_once_up_to_their_limit() {
    let post = "const post = async (size) => (await fetch('https://mock.test', { method: 'POST', body: new Uint8Array(size) })).arrayBuffer();";
    let table = [
        (
            "return (await Promise.all([1e6, 1e6, 2 ** 20].map(post))).map((body) => body.byteLength)",
            json!([1_000_000, 1_000_000, 1 << 20]),
        ),
        (
            "return post(2 ** 20 + 1).catch((error) => error.message)",
            json!("The request is larger than the limit of 1 MiB"),
        ),
    ];
    let sandbox = sandbox_with(Limits { request_body_bytes: 1 << 20, ..Limits::default() });
    check(&sandbox, &table.map(|(body, expected)| (tool(&format!("{post}\n{body}")), expected)))
        .await;
}
