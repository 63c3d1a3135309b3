//! A test account, with its variables filled in.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use secrecy::SecretString;
use toolvouch_core::egress::Destination;
use url::Url;

use super::Result;
use super::jose::SigningKey;

pub struct Credentials {
    pub name: String,
    pub method: Method,
    pub scopes: Vec<String>,
    pub client_id: Option<String>,
    pub client_secret: Option<SecretString>,
    pub private_key: Option<SigningKey>,
    pub client_metadata_url: Option<String>,
    pub issuer: Option<String>,
    pub token_url: Option<Url>,
    pub resource: Option<String>,
    /// For a provider that refuses the `resource` parameter.
    pub omits_resource: bool,
    /// Added to the request that starts a grant.
    pub extra_params: Vec<(String, String)>,
    pub redirect_uri: Option<Url>,
    /// The services that it is for. With none, that is the first that it is used for.
    pub origins: Vec<String>,
    /// Each variable in it that is limited to hosts, with those hosts.
    pub limits: Vec<(String, Vec<Destination>)>,
    /// A stored token would not show that the provider still mints them.
    pub wants_new_token: bool,
}

impl Credentials {
    pub fn new(name: impl Into<String>, method: Method) -> Self {
        Self {
            name: name.into(),
            method,
            scopes: Vec::new(),
            client_id: None,
            client_secret: None,
            private_key: None,
            client_metadata_url: None,
            issuer: None,
            token_url: None,
            resource: None,
            omits_resource: false,
            extra_params: Vec::new(),
            redirect_uri: None,
            origins: Vec::new(),
            limits: Vec::new(),
            wants_new_token: false,
        }
    }

    /// The origins of `issuer` and `token_url`.
    pub(super) fn declared_providers(&self) -> impl Iterator<Item = String> {
        let issuer = self.issuer.as_deref().and_then(|issuer| Url::parse(issuer).ok());
        issuer.into_iter().chain(self.token_url.clone()).map(|url| super::origin_of(&url))
    }

    pub(super) fn login(&self) -> Option<&Login> {
        match &self.method {
            Method::PasswordGrant(login) => Some(login),
            Method::Agent(agent) => agent.login(),
            _ => None,
        }
    }
}

pub enum Method {
    Bearer(SecretString),
    ClientCredentials,
    /// Authorization code, to which a person consents.
    Consent,
    /// Authorization code, with nobody present.
    Agent(Arc<dyn UserAgent>),
    PasswordGrant(Login),
}

#[derive(Clone)]
pub struct Login {
    pub username: String,
    pub password: SecretString,
}

pub trait UserAgent: Send + Sync {
    /// What it types in, at the origin of the page that it is sent to and nowhere else.
    fn login(&self) -> Option<&Login>;

    /// Goes through the provider's pages, and gives the address under `redirect_uri` that they end
    /// at.
    fn authorize<'a>(&'a self, page: &'a Url, redirect_uri: &'a Url) -> BoxFuture<'a, Result<Url>>;
}
