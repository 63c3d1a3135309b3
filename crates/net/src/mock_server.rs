//! A loopback HTTP server that answers from an upstream's mocks, and keeps what it was asked.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;
use toolvouch_core::judge::UpstreamRequest;
use toolvouch_core::limits::MIB;
use toolvouch_core::suite::{MockAnswer, Upstream};

const BODY_BYTES: usize = 16 * MIB;
const MAX_KEPT_REQUESTS: usize = 20_000;

/// Dropping it stops the server.
pub struct MockServer {
    pub address: SocketAddr,
    state: Arc<State>,
    _accepting: JoinSet<()>,
}

struct State {
    upstream: Upstream,
    requests: watch::Sender<Vec<UpstreamRequest>>,
}

impl MockServer {
    pub fn start(upstream: Upstream) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let state = Arc::new(State { upstream, requests: watch::Sender::default() });
        let mut accepting = JoinSet::new();
        accepting.spawn(accept(TcpListener::from_std(listener)?, state.clone()));
        Ok(Self { address, state, _accepting: accepting })
    }

    /// The requests from now on. They are kept only while somebody watches.
    pub fn watch(&self) -> watch::Receiver<Vec<UpstreamRequest>> {
        self.state.requests.send_replace(Vec::new());
        self.state.requests.subscribe()
    }
}

async fn accept(listener: TcpListener, state: Arc<State>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        let state = state.clone();
        let service = service_fn(move |request| answer(state.clone(), request));
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

/// An error closes the connection with no response.
async fn answer(
    state: Arc<State>,
    request: Request<Incoming>,
) -> io::Result<Response<Full<Bytes>>> {
    let method = request.method().to_string();
    let target = request.uri().path_and_query().map(ToString::to_string).unwrap_or_default();
    let body =
        Limited::new(request.into_body(), BODY_BYTES).collect().await.map_err(io::Error::other)?;
    let mock = state.upstream.mock_for(&method, &target);
    let no_match = format!("No mock matches {method} {target}");
    if !state.requests.is_closed() && state.requests.borrow().len() < MAX_KEPT_REQUESTS {
        let body = String::from_utf8_lossy(&body.to_bytes()).into_owned();
        let request = UpstreamRequest { method, target, body, is_mocked: mock.is_some() };
        state.requests.send_modify(|requests| requests.push(request));
    }
    let Some(mock) = mock else {
        let response = Response::builder().status(404).header("content-type", "text/plain");
        return response.body(no_match.into()).map_err(io::Error::other);
    };
    if !mock.delay.is_zero() {
        tokio::time::sleep(mock.delay).await;
    }
    match &mock.answer {
        MockAnswer::NetworkError => Err(io::ErrorKind::ConnectionReset.into()),
        MockAnswer::Timeout => std::future::pending().await,
        MockAnswer::Response { status, headers, body } => {
            let response = Response::builder().status(*status);
            let response = headers
                .iter()
                .fold(response, |response, (name, value)| response.header(name, value));
            response.body(body.clone().into()).map_err(io::Error::other)
        }
    }
}
