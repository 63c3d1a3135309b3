//! The far end of a tunnel: an allowed address, or the user's own proxy.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::Empty;
use hyper::{Request, Uri};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use url::Url;

/// For each address, so that one which swallows packets does not hide the next.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub async fn open(url: &Url, judged: &[IpAddr], upstream: &Matcher) -> io::Result<Box<dyn Stream>> {
    let port = url.port_or_known_default().unwrap_or_default();
    if let Some(proxy) = url.as_str().parse::<Uri>().ok().and_then(|uri| upstream.intercept(&uri)) {
        return through(&proxy, &format!("{}:{port}", url.host_str().unwrap_or_default())).await;
    }
    let mut last_error = io::ErrorKind::AddrNotAvailable.into();
    for address in judged {
        match timeout(CONNECT_TIMEOUT, TcpStream::connect((*address, port))).await {
            Ok(Ok(stream)) => {
                stream.set_nodelay(true)?;
                return Ok(Box::new(stream));
            }
            Ok(Err(error)) => last_error = error,
            Err(_) => last_error = io::ErrorKind::TimedOut.into(),
        }
    }
    Err(last_error)
}

async fn through(proxy: &Intercept, authority: &str) -> io::Result<Box<dyn Stream>> {
    let uri = proxy.uri();
    let Some(host) = uri.host().filter(|_| uri.scheme_str() == Some("http")) else {
        return Err(io::Error::other("HTTPS_PROXY must be an http:// URL to carry a tunnel"));
    };
    let dial = TcpStream::connect((host.trim_matches(['[', ']']), uri.port_u16().unwrap_or(80)));
    let stream = TokioIo::new(timeout(CONNECT_TIMEOUT, dial).await??);
    let mut request = Request::connect(authority).header(crate::header::HOST, authority);
    if let Some(credentials) = proxy.basic_auth() {
        request = request.header(crate::header::PROXY_AUTHORIZATION, credentials);
    }
    let request = request.body(Empty::<Bytes>::new()).map_err(io::Error::other)?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(stream).await.map_err(io::Error::other)?;
    let ask = async move {
        let response = sender.send_request(request).await.map_err(io::Error::other)?;
        if !response.status().is_success() {
            return Err(io::Error::other(format!("HTTPS_PROXY answered {}", response.status())));
        }
        hyper::upgrade::on(response).await.map_err(io::Error::other)
    };
    let drive = async { connection.with_upgrades().await.map_err(io::Error::other) };
    let (upgraded, ()) = tokio::try_join!(ask, drive)?;
    Ok(Box::new(TokioIo::new(upgraded)))
}
