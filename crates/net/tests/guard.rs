//! The guard, with a resolver that the tests script. Only `judge`, which sends nothing, is ever
//! given an address other than the tests' own listener.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use toolvouch_core::egress::Destination;
use toolvouch_net::{Guard, GuardError, HeaderMap, Lookup, Method, Resolver};

/// Gives its answers in turn, and panics if it is asked once more.
struct Scripted(Mutex<Vec<&'static str>>);

impl Resolver for Scripted {
    fn resolve<'a>(&'a self, _: &'a str) -> Lookup<'a> {
        let answer = self.0.lock().unwrap().remove(0);
        Box::pin(async move {
            Ok(answer.split_whitespace().map(|address| address.parse().unwrap()).collect())
        })
    }
}

fn guard(opened: &[&str], answers: &[&'static str]) -> Guard {
    let opened = opened.iter().map(|text| Destination::parse(text).unwrap()).collect();
    Guard::with_resolver(opened, Arc::new(Scripted(Mutex::new(answers.to_vec()))))
}

async fn judge(guard: &Guard, url: &str) -> Result<Vec<IpAddr>, GuardError> {
    guard.judge(&url.parse().unwrap()).await
}

#[tokio::test]
async fn every_spelling_of_a_closed_address_is_refused() {
    let hosts = "127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 0 [::1] [::ffff:7f00:1] 10.0.0.1 169.254.169.254 public.test@127.0.0.1";
    for host in hosts.split(' ') {
        let refusal =
            judge(&guard(&[], &[]), &format!("http://{host}/")).await.unwrap_err().to_string();
        assert!(
            refusal.contains("`allow_net`") && refusal.contains("`--allow-net`"),
            "{host}: {refusal}"
        );
    }
    for url in ["file:///etc/hostname", "ftp://public.test/", "ws://public.test/"] {
        assert!(matches!(judge(&guard(&[], &[]), url).await, Err(GuardError::Scheme)), "{url}");
    }
}

#[tokio::test]
async fn a_name_is_judged_by_its_addresses_each_time() {
    let guard = guard(&[], &["11.0.0.1", "10.0.0.1", "192.168.0.1 11.0.0.1 ::1", ""]);
    let public = ["11.0.0.1".parse::<IpAddr>().unwrap()];
    assert_eq!(judge(&guard, "https://shifty.test/").await.unwrap(), public);
    assert!(matches!(
        judge(&guard, "https://shifty.test/").await,
        Err(GuardError::Closed { kind: "private", .. })
    ));
    assert_eq!(judge(&guard, "https://shifty.test/").await.unwrap(), public);
    assert!(matches!(judge(&guard, "https://shifty.test/").await, Err(GuardError::Net(_))));
}

#[tokio::test]
async fn the_judged_address_is_dialled_with_no_second_lookup() {
    // A name that no resolver can place anywhere but on loopback, should the pinning ever break.
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://pinned.localhost:{}/", listener.local_addr().unwrap().port())
        .parse()
        .unwrap();
    let server = tokio::spawn(async move {
        let (mut stream, _) = listener.accept().await.unwrap();
        let mut request = vec![0; 1024];
        let length = stream.read(&mut request).await.unwrap();
        stream
            .write_all(b"HTTP/1.1 302 Found\r\nlocation: /next\r\ncontent-length: 0\r\n\r\n")
            .await
            .unwrap();
        String::from_utf8_lossy(&request[..length]).into_owned()
    });
    let guard = guard(&["127.0.0.1"], &["127.0.0.1", "127.0.0.2"]);
    assert_eq!(guard.send(Method::GET, &url, HeaderMap::new(), None).await.unwrap().status(), 302);
    assert!(server.await.unwrap().contains("host: pinned.localhost"));
    assert!(matches!(
        guard.send(Method::GET, &url, HeaderMap::new(), None).await,
        Err(GuardError::Closed { .. })
    ));
}
