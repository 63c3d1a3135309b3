//! A web site on a loopback port, whose answers come from a closure.

use std::net::TcpListener;
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::IntoResponse;
use serde_json::Value;
use tokio::sync::oneshot;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The site's own, as the request names it.
    pub origin: String,
    pub path: String,
    pub query: String,
    pub authorization: String,
    pub body: String,
}

pub struct Response {
    pub status: u16,
    pub header: (&'static str, String),
    pub body: String,
}

impl Response {
    pub fn html(body: impl Into<String>) -> Self {
        Self { status: 200, header: ("content-type", "text/html".to_owned()), body: body.into() }
    }

    pub fn json(body: &Value) -> Self {
        Self {
            status: 200,
            header: ("content-type", "application/json".to_owned()),
            body: body.to_string(),
        }
    }

    pub fn redirect(status: u16, to: impl Into<String>) -> Self {
        Self { status, header: ("location", to.into()), body: String::new() }
    }
}

/// It stops when dropped.
pub struct Site {
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
    _running: oneshot::Sender<()>,
}

impl Site {
    pub fn new(answer: impl FnMut(&Request) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port is free");
        listener.set_nonblocking(true).expect("a socket can be told not to block");
        let port = listener.local_addr().expect("it is bound").port();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let answer = Arc::new(Mutex::new(answer));
        let log = requests.clone();
        let handle = move |method: Method, uri: Uri, headers: HeaderMap, body: String| async move {
            let authorization = headers.get("authorization").and_then(|value| value.to_str().ok());
            let host = headers.get("host").and_then(|value| value.to_str().ok());
            let request = Request {
                method: method.to_string(),
                origin: format!("http://{}", host.unwrap_or_default()),
                path: uri.path().to_owned(),
                query: uri.query().unwrap_or_default().to_owned(),
                authorization: authorization.unwrap_or_default().to_owned(),
                body,
            };
            log.lock().unwrap_or_else(PoisonError::into_inner).push(request.clone());
            let Response { status, header, body } =
                answer.lock().unwrap_or_else(PoisonError::into_inner)(&request);
            (StatusCode::from_u16(status).expect("it is a status"), [header], body).into_response()
        };
        let (running, stopped) = oneshot::channel();
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("a runtime starts").block_on(async {
                let listener =
                    tokio::net::TcpListener::from_std(listener).expect("it does not block");
                tokio::spawn(
                    axum::serve(listener, axum::Router::new().fallback(handle)).into_future(),
                );
                let _ = stopped.await;
            })
        });
        Self { port, requests, _running: running }
    }

    /// The same page at every path.
    pub fn showing(html: &str) -> Self {
        let html = html.to_owned();
        Self::new(move |_| Response::html(&html))
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
