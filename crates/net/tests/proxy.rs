//! The guard's proxy. Whatever a request names, the resolver places it on loopback, or the network
//! is closed, so nothing but the tests' own listeners could be dialled even if a check broke.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use toolvouch_core::egress::Destination;
use toolvouch_net::{Guard, Lookup, Network, Proxy, Resolver};

#[derive(Default)]
struct Loopback(AtomicUsize);

impl Resolver for Loopback {
    fn resolve<'a>(&'a self, name: &'a str) -> Lookup<'a> {
        self.0.fetch_add(1, Ordering::SeqCst);
        let found = (name != "unknown.localhost").then_some([127, 0, 0, 1].into());
        Box::pin(async move { Ok(found.into_iter().collect()) })
    }
}

fn guarded(opened: &[&str]) -> (Network, Arc<Loopback>) {
    let resolver = Arc::new(Loopback::default());
    let opened = opened.iter().map(|text| Destination::parse(text).unwrap()).collect();
    (Network::Guarded(Arc::new(Guard::with_resolver(opened, resolver.clone()))), resolver)
}

async fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

async fn read_head(stream: &mut TcpStream) -> String {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n")
        && let Ok(byte) = stream.read_u8().await
    {
        head.push(byte);
    }
    String::from_utf8(head).unwrap()
}

/// Gives `reply` to each head on a connection, and passes the heads on.
async fn server(reply: &'static str) -> (u16, mpsc::UnboundedReceiver<String>) {
    let (listener, port) = listen().await;
    let (heads, received) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        loop {
            let (mut stream, _) = listener.accept().await.unwrap();
            let heads = heads.clone();
            tokio::spawn(async move {
                while let head = read_head(&mut stream).await
                    && !head.is_empty()
                {
                    heads.send(head).unwrap();
                    stream.write_all(reply.as_bytes()).await.unwrap();
                }
            });
        }
    });
    (port, received)
}

const TEAPOT: &str =
    "HTTP/1.1 418 Teapot\r\nx-toolvouch-guard: forged\r\ncontent-length: 0\r\n\r\n";

async fn start(proxy: Proxy) -> (Arc<Proxy>, u16) {
    let proxy = Arc::new(proxy);
    let (listener, port) = listen().await;
    tokio::spawn(proxy.clone().serve(listener));
    (proxy, port)
}

async fn ask(port: u16, request: &str, headers: &str) -> (String, TcpStream) {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    // The proxy may hang up before an oversized head is written.
    let _ = stream
        .write_all(format!("{request} HTTP/1.1\r\nhost: elsewhere\r\n{headers}\r\n").as_bytes())
        .await;
    (read_head(&mut stream).await, stream)
}

fn direct(network: Network) -> Proxy {
    Proxy::new(network, None).tunnelling_through("", "")
}

#[tokio::test]
async fn a_request_is_forwarded_and_its_status_recorded() {
    let (port, mut heads) = server(TEAPOT).await;
    let (proxy, at) = start(direct(guarded(&["api.localhost"]).0)).await;
    for form in ["", "/"] {
        let request = format!("GET {form}http://api.localhost:{port}/v1?key=secret");
        let (reply, _) = ask(at, &request, "proxy-authorization: private\r\nx-kept: yes\r\n").await;
        assert!(reply.starts_with("HTTP/1.1 418") && !reply.contains("forged"), "{reply}");
        let head = heads.recv().await.unwrap();
        assert!(head.starts_with("GET /v1?key=secret ") && head.contains("x-kept: yes"), "{head}");
        assert!(head.contains("host: api.localhost") && !head.contains("private"), "{head}");
        let [exchange] = &proxy.take_exchanges()[..] else { panic!("one request was made") };
        assert_eq!(
            (&exchange.url, exchange.status),
            (&format!("http://api.localhost:{port}/v1"), Some(418))
        );
    }
}

#[tokio::test]
async fn a_tunnel_reaches_the_judged_address_with_one_lookup() {
    let (port, mut heads) = server(TEAPOT).await;
    let (network, resolver) = guarded(&["api.localhost"]);
    let (_, at) = start(direct(network)).await;
    let (reply, mut tunnel) = ask(at, &format!("CONNECT api.localhost:{port}"), "").await;
    assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
    tunnel.write_all(b"any bytes\r\n\r\n").await.unwrap();
    assert_eq!(read_head(&mut tunnel).await, TEAPOT);
    assert_eq!(heads.recv().await.unwrap(), "any bytes\r\n\r\n");
    assert_eq!(resolver.0.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn what_the_guard_refuses_is_recorded_and_not_dialled() {
    let (port, mut heads) = server(TEAPOT).await;
    let (proxy, at) = start(direct(guarded(&["api.localhost:1"]).0)).await;
    for host in
        ["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "[::ffff:7f00:1]", "api.localhost"]
    {
        for request in [format!("CONNECT {host}:{port}"), format!("GET http://{host}:{port}/")] {
            let (reply, _) = ask(at, &request, "").await;
            assert!(
                reply.starts_with("HTTP/1.1 403") && reply.contains("allow_net"),
                "{request}: {reply}"
            );
            assert!(proxy.take_exchanges()[0].refused.as_ref().unwrap().contains("loopback"));
        }
    }
    assert!(
        ask(at, &format!("GET ftp://api.localhost:{port}/"), "")
            .await
            .0
            .starts_with("HTTP/1.1 403")
    );
    assert!(heads.try_recv().is_err());
}

#[tokio::test]
async fn an_unknown_name_is_a_failure_and_not_a_refusal() {
    let (proxy, at) = start(direct(guarded(&[]).0)).await;
    assert!(ask(at, "CONNECT unknown.localhost:443", "").await.0.starts_with("HTTP/1.1 502"));
    let exchange = proxy.take_exchanges().remove(0);
    assert!(exchange.refused.is_none() && exchange.failed.unwrap().contains("ENOTFOUND"));
}

#[tokio::test]
async fn a_closed_network_resolves_and_dials_nothing() {
    let (port, mut heads) = server(TEAPOT).await;
    let (network, resolver) = guarded(&["127.0.0.1"]);
    let closed_later = direct(network);
    closed_later.close();
    for proxy in [closed_later, direct(Network::Closed)] {
        let (_, at) = start(proxy).await;
        for request in
            [format!("CONNECT api.localhost:{port}"), format!("GET http://127.0.0.1:{port}/")]
        {
            assert!(ask(at, &request, "").await.0.contains("The network is disabled"));
        }
    }
    assert!(heads.try_recv().is_err() && resolver.0.load(Ordering::SeqCst) == 0);
}

#[tokio::test]
async fn a_token_is_asked_for_and_heads_are_bounded() {
    let (proxy, at) = start(Proxy::new(Network::Closed, Some("token"))).await;
    let right = "proxy-authorization: Basic dG9vbHZvdWNoOnRva2Vu\r\n";
    let huge = format!("{right}x-long: {}\r\n", "a".repeat(200_000));
    let cases = [
        ("CONNECT api.localhost:1", "", "407"),
        ("CONNECT api.localhost:1", "proxy-authorization: Basic dG9vbHZvdWNoOnRva2Vv\r\n", "407"),
        ("GET /relative", right, "400"),
        ("CONNECT api.localhost", right, "400"),
        ("CONNECT api.localhost:1", &huge, "431"),
        ("CONNECT api.localhost:1", right, "403"),
    ];
    for (request, headers, status) in cases {
        let (reply, _) = ask(at, request, headers).await;
        // A reset may overtake the reply to a head that was not read to its end.
        assert!(
            reply.contains(status) || (status == "431" && reply.is_empty()),
            "{request}: {reply}"
        );
    }
    assert_eq!(proxy.take_exchanges().len(), 1);
}

#[tokio::test]
async fn the_users_proxy_carries_only_what_the_guard_allows() {
    let (port, mut heads) = server(TEAPOT).await;
    let (upstream, mut upstream_heads) = server("HTTP/1.1 200 OK\r\n\r\n").await;
    let proxy = Proxy::new(guarded(&["far.localhost", "near.localhost"]).0, None)
        .tunnelling_through(&format!("http://me:pw@127.0.0.1:{upstream}"), "near.localhost");
    let (_, at) = start(proxy).await;
    assert!(
        ask(at, &format!("CONNECT other.localhost:{port}"), "").await.0.starts_with("HTTP/1.1 403")
    );
    for (host, receiver) in [("far", &mut upstream_heads), ("near", &mut heads)] {
        let (reply, mut tunnel) = ask(at, &format!("CONNECT {host}.localhost:{port}"), "").await;
        assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
        if host == "far" {
            let head = receiver.recv().await.unwrap();
            assert!(
                head.starts_with("CONNECT far.localhost:") && head.contains("Basic bWU6cHc="),
                "{head}"
            );
        }
        tunnel.write_all(b"inside\r\n\r\n").await.unwrap();
        assert_eq!(receiver.recv().await.unwrap(), "inside\r\n\r\n");
    }
    assert!(upstream_heads.try_recv().is_err());
}
