//! A loopback server whose pages a test sets. It plays the registry, the module host and a tool's
//! API.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::serve::ListenerExt;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use sha2::{Digest, Sha512};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use toolvouch_core::egress::Destination;
use toolvouch_net::{Guard, Lookup, Resolver};
use toolvouch_npm::Network;

type Page = (u16, [(&'static str, String); 1], Vec<u8>);

#[derive(Default)]
pub struct State {
    pages: HashMap<String, Page>,
    /// `GET /path authorization body`
    pub requests: Vec<String>,
    pub connections: usize,
    pub is_down: bool,
}

pub struct Server {
    /// Without a slash at its end.
    pub url: String,
    port: u16,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let state = Arc::<Mutex<State>>::default();
        let port = listener.local_addr().unwrap().port();
        let counted = state.clone();
        let shared = state.clone();
        let answer = async move |request: Request| {
            let (head, body) = request.into_parts();
            let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
            let path = head.uri.path().replace("%2f", "/").replace("%2F", "/");
            let key =
                head.headers.get("authorization").map_or("-", |value| value.to_str().unwrap());
            let mut state = shared.lock().unwrap();
            state.requests.push(format!(
                "{} {path} {key} {}",
                head.method,
                String::from_utf8_lossy(&body)
            ));
            match state.pages.get(&path).cloned() {
                _ if state.is_down => StatusCode::FORBIDDEN.into_response(),
                Some((status, header, body)) => {
                    (StatusCode::from_u16(status).unwrap(), header, body).into_response()
                }
                None => StatusCode::NOT_FOUND.into_response(),
            }
        };
        let listener = listener.tap_io(move |_| counted.lock().unwrap().connections += 1);
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        Self { url: format!("http://127.0.0.1:{port}"), port, state }
    }

    /// Puts TLS in front, for `localhost`. It gives the certificate of the CA.
    pub async fn secure(&mut self) -> String {
        let mut authority = rcgen::CertificateParams::default();
        authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
        authority.distinguished_name.push(rcgen::DnType::CommonName, "Test CA");
        let authority =
            rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap())
                .unwrap();
        let key = rcgen::KeyPair::generate().unwrap();
        let leaf = rcgen::CertificateParams::new(["localhost".to_owned()])
            .unwrap()
            .signed_by(&key, &authority)
            .unwrap();
        let key = rustls::pki_types::PrivateKeyDer::Pkcs8(key.serialize_der().into());
        #[expect(deprecated, reason = "there is one provider in this build")]
        let config = rustls::ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![leaf.der().clone()], key);
        let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
        let port = self.port;
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        self.url = format!("https://localhost:{}", listener.local_addr().unwrap().port());
        tokio::spawn(async move {
            loop {
                let handshake = acceptor.accept(listener.accept().await.unwrap().0);
                tokio::spawn(async move {
                    let mut inner = TcpStream::connect(("127.0.0.1", port)).await?;
                    tokio::io::copy_bidirectional(&mut handshake.await?, &mut inner).await
                });
            }
        });
        authority.pem()
    }

    pub fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn page(&self, path: &str, status: u16, media_type: &str, body: impl Into<Vec<u8>>) {
        self.state().pages.insert(
            path.to_owned(),
            (status, [("content-type", media_type.to_owned())], body.into()),
        );
    }

    pub fn redirect(&self, path: &str, location: &str) {
        self.state()
            .pages
            .insert(path.to_owned(), (302, [("location", location.to_owned())], Vec::new()));
    }

    /// Publishes it as the latest version, just now, and gives the hash of its archive.
    pub fn publish(&self, files: &[(impl AsRef<str>, impl AsRef<str>)]) -> String {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (name, text) in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.as_ref().len() as u64);
            header.set_mode(0o644);
            archive
                .append_data(
                    &mut header,
                    format!("package/{}", name.as_ref()),
                    text.as_ref().as_bytes(),
                )
                .unwrap();
        }
        let archive = archive.into_inner().unwrap().finish().unwrap();
        let integrity = format!("sha512-{}", BASE64_STANDARD.encode(Sha512::digest(&archive)));
        let (_, manifest) = files.iter().find(|(name, _)| name.as_ref() == "package.json").unwrap();
        let mut manifest: Value = serde_json::from_str(manifest.as_ref()).unwrap();
        let [name, version] =
            ["name", "version"].map(|key| manifest[key].as_str().unwrap().to_owned());
        let path = format!("/{name}/-/{}-{version}.tgz", name.rsplit('/').next().unwrap());
        self.page(&path, 200, "application/octet-stream", archive);

        manifest["dist"] =
            json!({ "tarball": format!("{}{path}", self.url), "integrity": integrity });
        let earlier = self
            .state()
            .pages
            .get(&format!("/{name}"))
            .map(|(.., body)| serde_json::from_slice(body).unwrap());
        let mut list = earlier.unwrap_or(json!({ "name": name }));
        list["versions"][&version] = manifest;
        list["time"][&version] =
            humantime::format_rfc3339_millis(std::time::SystemTime::now()).to_string().into();
        list["dist-tags"]["latest"] = version.into();
        self.page(&format!("/{name}"), 200, "application/json", list.to_string());
        integrity
    }

    /// A guard that lets only this server be reached, and places every name on loopback.
    pub fn opened(&self) -> Network {
        let port = self.url.rsplit(':').next().unwrap();
        let opened = vec![Destination::parse(&format!("127.0.0.1:{port}")).unwrap()];
        Network::Guarded(Arc::new(Guard::with_resolver(opened, Arc::new(Loopback))))
    }
}

struct Loopback;

impl Resolver for Loopback {
    fn resolve<'a>(&'a self, _: &'a str) -> Lookup<'a> {
        Box::pin(async { Ok(vec![[127, 0, 0, 1].into()]) })
    }
}
