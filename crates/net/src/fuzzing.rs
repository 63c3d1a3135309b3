//! The body of the fuzz target `guard_proxy`. It runs in memory, and on a runtime that cannot open
//! a socket.

use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use toolvouch_core::egress;
use url::Url;

use crate::{Exchange, Network, Proxy};

/// Sends `input` to a proxy whose network is closed, with a token and with none. Gives what the
/// second recorded.
pub fn serve(input: &[u8]) -> Vec<Exchange> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.expect("a runtime with no I/O needs nothing");
    let [with_token, without] = [Some("a-token-that-no-input-has"), None].map(|token| {
        let proxy = Arc::new(Proxy::new(Network::Closed, token));
        let (near, far) = tokio::io::duplex(64 * 1024);
        let (mut from_proxy, mut to_proxy) = tokio::io::split(near);
        let client = async {
            let _ = to_proxy.write_all(input).await;
            // The proxy takes an early end of input for a client that has left.
            for _ in 0..8 {
                tokio::task::yield_now().await;
            }
            let _ = to_proxy.shutdown().await;
        };
        let mut replies = Vec::new();
        let all = async {
            tokio::join!(
                proxy.clone().serve_connection(far),
                client,
                from_proxy.read_to_end(&mut replies)
            )
        };
        let _ = runtime.block_on(all);
        let mut lines = replies.split(|byte| *byte == b'\n');
        assert!(
            !lines.any(|line| line.starts_with(b"HTTP/1.1 2") || line.starts_with(b"HTTP/1.0 2"))
        );
        proxy.take_exchanges()
    });
    assert_eq!(with_token, []);
    for exchange in &without {
        assert!(exchange.refused.is_some() && exchange.status.is_none(), "{exchange:?}");
        if let Some(url) = Url::parse(&exchange.url)
            .ok()
            .filter(|url| url.scheme().starts_with("http") && url.is_special())
        {
            assert!(
                url.username().is_empty() && url.password().is_none() && url.query().is_none(),
                "{url}"
            );
            if let Some(address) = egress::literal_address(&url) {
                let is_local = address.to_canonical().is_loopback() || address.is_unspecified();
                assert!(!is_local || egress::objection(&url, address, &[]).is_some(), "{url}");
            }
        }
    }
    without
}

#[test]
fn the_seeds_are_refused_and_recorded_without_credentials() {
    let urls = |input| serve(input).into_iter().map(|exchange| exchange.url).collect::<Vec<_>>();
    assert_eq!(
        urls(include_bytes!("../../../fuzz/seeds/guard_proxy/tunnel")),
        ["https://[::1]:8443/"]
    );
    assert_eq!(
        urls(include_bytes!("../../../fuzz/seeds/guard_proxy/requests")),
        ["http://127.0.0.1:81/orders", "https://shop.example/a"]
    );
}
