//! The guard as an HTTP proxy, for untrusted code in a process that has its own HTTP clients.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper::{Request, Response};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioIo, TokioTimer};
use reqwest::Body;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use toolvouch_core::limits::MIB;
use url::{Position, Url};

use crate::tunnel::{self, Stream};
use crate::{Guard, GuardError, HeaderMap, HeaderValue, Method, StatusCode};

const HEAD_BYTES: usize = 64 * 1024;
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
const BODY_BYTES: usize = 16 * MIB;
const MAX_CONNECTIONS: usize = 64;
const MAX_EXCHANGES: usize = 1_000;
const URL_CHARACTERS: usize = 2_000;
/// On a response that the proxy made itself, so that a client can tell it from a server's.
const OWN_RESPONSE: &str = "x-toolvouch-guard";
const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

#[derive(Clone)]
pub enum Network {
    Guarded(Arc<Guard>),
    /// Every request is refused. No name is resolved, and no address is dialled.
    Closed,
}

/// A request that came to the proxy. An open tunnel has no status, and no refusal or failure
/// either.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exchange {
    pub method: String,
    /// Without credentials and query. A tunnel's is only an origin.
    pub url: String,
    pub status: Option<u16>,
    /// Why the guard turned it down.
    pub refused: Option<String>,
    /// Why an allowed request got no response.
    pub failed: Option<String>,
}

impl Exchange {
    pub fn new(method: &str, url: &Url) -> Self {
        let whole =
            format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath]);
        let method = method.chars().take(20).collect();
        let url = whole.chars().take(URL_CHARACTERS).collect();
        Self { method, url, ..Self::default() }
    }
}

enum Denial {
    Refused(String),
    Failed(String),
}

impl From<GuardError> for Denial {
    fn from(error: GuardError) -> Self {
        match error {
            GuardError::Net(error) => Self::Failed(error.to_string()),
            refusal => Self::Refused(refusal.to_string()),
        }
    }
}

type OpenTunnel = Mutex<Option<(OnUpgrade, Box<dyn Stream>)>>;

/// Serves `CONNECT host:port`, `GET http://host/path`, and `GET /https://host/path` for a client
/// that cannot be told to use a proxy.
pub struct Proxy {
    network: Network,
    is_closed: AtomicBool,
    credentials: Option<String>,
    upstream: Matcher,
    exchanges: Mutex<Vec<Exchange>>,
}

impl Proxy {
    /// The user name that goes with a token.
    pub const USER: &str = "toolvouch";

    /// With a `token`, only a client that gives it as its proxy password is served.
    pub fn new(network: Network, token: Option<&str>) -> Self {
        let basic =
            |token| format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{token}", Self::USER)));
        Self {
            network,
            is_closed: AtomicBool::new(false),
            credentials: token.map(basic),
            upstream: Matcher::from_env(),
            exchanges: Mutex::default(),
        }
    }

    /// Takes these in place of `HTTPS_PROXY` and `NO_PROXY`, for tunnels.
    pub fn tunnelling_through(self, https_proxy: &str, no_proxy: &str) -> Self {
        Self { upstream: Matcher::builder().https(https_proxy).no(no_proxy).build(), ..self }
    }

    /// From now on it behaves as [`Network::Closed`].
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
    }

    /// What has been answered since the last call.
    pub fn take_exchanges(&self) -> Vec<Exchange> {
        std::mem::take(&mut self.exchanges.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Dropping the future ends every connection.
    pub async fn serve(self: Arc<Self>, listener: TcpListener) -> Infallible {
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                Some(_) = connections.join_next() => {}
                accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                    Ok((stream, _)) => {
                        let _ = stream.set_nodelay(true);
                        connections.spawn(self.clone().serve_connection(stream));
                    }
                    // Descriptors have run out, and trying again at once would spin.
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                },
            }
        }
    }

    pub(crate) async fn serve_connection(self: Arc<Self>, stream: impl Stream + 'static) {
        let tunnel = OpenTunnel::default();
        let service = service_fn(|request| async {
            Ok::<_, Infallible>(self.answer(request, &tunnel).await)
        });
        // A client that breaks its connection has nobody to tell.
        let _ = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_buf_size(HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), service)
            .with_upgrades()
            .await;
        if let Some((upgrade, mut server)) =
            tunnel.into_inner().unwrap_or_else(PoisonError::into_inner)
            && let Ok(client) = upgrade.await
        {
            let _ = tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut server).await;
        }
    }

    async fn answer(&self, request: Request<Incoming>, tunnel: &OpenTunnel) -> Response<Body> {
        let given = request.headers().get(crate::header::PROXY_AUTHORIZATION);
        if self
            .credentials
            .as_ref()
            .is_some_and(|wanted| !given.is_some_and(|given| is_same(given, wanted)))
        {
            return own_response(
                StatusCode::PROXY_AUTHENTICATION_REQUIRED,
                "The guard needs its token".into(),
            );
        }
        let Some(url) = target(&request) else {
            return own_response(
                StatusCode::BAD_REQUEST,
                "The request names no absolute URL".into(),
            );
        };
        let mut exchange = Exchange::new(request.method().as_str(), &url);
        let is_tunnel = request.method() == Method::CONNECT;
        let answer = match &self.network {
            Network::Guarded(guard) if !self.is_closed.load(Ordering::SeqCst) => match is_tunnel {
                true => self.open_tunnel(guard, &url, request, tunnel).await,
                false => forward(guard, &url, request).await,
            },
            _ => Err(Denial::Refused(format!(
                "The network is disabled, so {} was not contacted",
                url.host_str().unwrap_or("the host")
            ))),
        };
        let response = match answer {
            Ok(response) => {
                exchange.status = (!is_tunnel).then(|| response.status().as_u16());
                response
            }
            Err(Denial::Refused(why)) => {
                own_response(StatusCode::FORBIDDEN, exchange.refused.insert(why).clone())
            }
            Err(Denial::Failed(why)) => {
                own_response(StatusCode::BAD_GATEWAY, exchange.failed.insert(why).clone())
            }
        };
        let mut exchanges = self.exchanges.lock().unwrap_or_else(PoisonError::into_inner);
        if exchanges.len() < MAX_EXCHANGES {
            exchanges.push(exchange);
        }
        response
    }

    async fn open_tunnel(
        &self,
        guard: &Guard,
        url: &Url,
        request: Request<Incoming>,
        tunnel: &OpenTunnel,
    ) -> Result<Response<Body>, Denial> {
        let addresses = guard.judge(url).await?;
        let server = tunnel::open(url, &addresses, &self.upstream)
            .await
            .map_err(|error| Denial::Failed(error.to_string()))?;
        *tunnel.lock().unwrap_or_else(PoisonError::into_inner) =
            Some((hyper::upgrade::on(request), server));
        Ok(Response::default())
    }
}

fn target(request: &Request<Incoming>) -> Option<Url> {
    let uri = request.uri();
    let text = match *request.method() {
        Method::CONNECT => format!("https://{}:{}", uri.host()?, uri.port_u16()?),
        _ => uri.to_string(),
    };
    text.strip_prefix('/').unwrap_or(&text).parse().ok()
}

async fn forward(
    guard: &Guard,
    url: &Url,
    request: Request<Incoming>,
) -> Result<Response<Body>, Denial> {
    let (mut head, body) = request.into_parts();
    let too_large = |_| {
        Denial::Refused(format!(
            "A request's body must arrive complete, and be at most {} MiB",
            BODY_BYTES / MIB
        ))
    };
    let body = Limited::new(body, BODY_BYTES).collect().await.map_err(too_large)?.to_bytes();
    remove_hop_by_hop(&mut head.headers);
    head.headers.remove(crate::header::HOST);
    let body = (!body.is_empty()).then(|| body.into());
    let mut response =
        Response::<Body>::from(guard.send(head.method, url, head.headers, body).await?);
    remove_hop_by_hop(response.headers_mut());
    response.headers_mut().remove(OWN_RESPONSE);
    Ok(response)
}

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
}

/// The reason is in a header too, since a client that asked for a tunnel reads no body.
fn own_response(status: StatusCode, reason: String) -> Response<Body> {
    let header =
        HeaderValue::from_str(&reason).unwrap_or(HeaderValue::from_static("The guard refused"));
    let mut response = Response::new(Body::from(reason));
    *response.status_mut() = status;
    response.headers_mut().insert(OWN_RESPONSE, header);
    response
}

/// Takes as long for a near miss as for a far one.
fn is_same(given: &HeaderValue, wanted: &str) -> bool {
    let differences = given
        .as_bytes()
        .iter()
        .zip(wanted.bytes())
        .fold(0, |all, (left, right)| all | (left ^ right));
    given.len() == wanted.len() && differences == 0
}
