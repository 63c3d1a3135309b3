//! Why a request got no response, in terms that a fix can be chosen by.

use std::error::Error;
use std::io;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    UnknownHost,
    NoConnection,
    Certificate,
    /// The other side does not speak TLS, or not ours.
    Handshake,
    /// The connection was there, and broke.
    Broken,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{detail}")]
pub struct NetError {
    pub fault: Fault,
    /// The innermost cause. It never holds the URL, which may hold a secret.
    pub detail: String,
}

impl From<reqwest::Error> for NetError {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes: Vec<_> =
            std::iter::successors(Some(&error as &(dyn Error + 'static)), |cause| inner(*cause))
                .collect();
        let fault = match causes.iter().find_map(|cause| cause.downcast_ref::<rustls::Error>()) {
            Some(rustls::Error::InvalidCertificate(_)) => Fault::Certificate,
            Some(_) => Fault::Handshake,
            None if causes.iter().any(|cause| cause.to_string().starts_with("dns error")) => {
                Fault::UnknownHost
            }
            None if error.is_connect() => Fault::NoConnection,
            None => Fault::Broken,
        };
        Self { fault, detail: causes.last().map(ToString::to_string).unwrap_or_default() }
    }
}

/// `io::Error::source` skips the error that it wraps, and that one is the TLS error.
fn inner<'a>(cause: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match cause.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|wrapped| wrapped as _),
        None => cause.source(),
    }
}
