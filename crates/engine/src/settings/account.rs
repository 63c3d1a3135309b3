//! Fills a connector's test account in.

use std::collections::BTreeSet;
use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{self, Account, GrantType, Template};
use toolvouch_mcp::oauth::{Authenticator, Credentials, Login, Method, ProviderClient, SigningKey};
use url::Url;

use super::filler::Filler;
use crate::accounts::browser_login::BrowserLogin;
use crate::job::Job;
use crate::setup_error::SetupError;

/// `service` is the connector's URL, and `roots` the text of its `ca_file`.
pub fn resolve(
    job: &Job,
    service: Option<&Url>,
    roots: Option<String>,
    redactor: &Arc<Redactor>,
) -> Result<Option<Arc<Authenticator>>, SetupError> {
    let Some(auth) = &job.connector.auth else { return Ok(None) };
    let name = &auth.name;
    let (account, account_context) =
        auth.account.as_ref().zip(job.account_context()).ok_or_else(|| {
            SetupError::new(
                format!("There is no test account `{name}`"),
                format!("Ask an admin to create it with `PUT /api/test-accounts/{name}`, or correct `auth`."),
            )
        })?;
    let variables = account_context.variables.as_ref().unwrap_or(&job.variables);
    let filler = &mut Filler { variables: &**variables, redactor, unset: BTreeSet::new() };
    let filled = Filled(
        account.settings.iter().map(|(key, value)| (key.as_str(), filler.fill(value))).collect(),
    );
    let extra_params = filler.fill_named(&account.extra_params);
    filler.require_all_set()?;
    for key in ["issuer", "token_url"] {
        filler.require_sendable(account.get(key).into_iter(), filled.url(key)?.as_ref())?;
    }
    if service.is_some() {
        filler.require_sendable(account.get("token").into_iter(), service)?;
    }

    let secret =
        |key| filled.text(key).inspect(|value| redactor.add_secret(value)).map(SecretString::from);
    let guard = job.guard().map(Arc::new);
    let login = || match filled.text("username").zip(secret("password")) {
        Some((username, password)) => Ok(Login { username, password }),
        None => (account_context.generated.clone())
            .inspect(|login| redactor.add_secret(login.password.expose_secret()))
            .map_err(|fix| SetupError::new(format!("The account `{name}` has no password"), fix)),
    };
    let method = match account.by {
        GrantType::Bearer => Method::Bearer(secret("token").unwrap_or_default()),
        GrantType::ClientCredentials => Method::ClientCredentials,
        GrantType::Consent => Method::Consent,
        GrantType::PasswordGrant => Method::PasswordGrant(login()?),
        GrantType::Browser => {
            Method::Agent(Arc::new(BrowserLogin { login: login()?, guard: guard.clone() }))
        }
    };
    let private_key = secret("private_key").map(|pem| {
        SigningKey::parse(pem, filled.text("key_id")).ok_or_else(|| {
            SetupError::new(
                format!("The `private_key` of `{name}` cannot be read"),
                "Give an RSA, P-256, P-384 or Ed25519 key as PEM. `openssl pkcs8 -topk8 -nocrypt` converts one.",
            )
        })
    });
    let origins = filled
        .all("origins")
        .map(|origin| Ok(parse_url("origins", origin)?.origin().ascii_serialization()));
    let resource = filled.text("resource");
    let omits_resource = resource.as_deref() == Some("none");
    let credentials = Credentials {
        scopes: filled.all("scopes").flat_map(str::split_whitespace).map(str::to_owned).collect(),
        client_id: filled.text("client_id"),
        client_secret: secret("client_secret"),
        private_key: private_key.transpose()?,
        client_metadata_url: filled.text("client_metadata_url"),
        issuer: filled.text("issuer"),
        token_url: filled.url("token_url")?,
        resource: resource.map(|resource| own_resource(resource, service)).transpose()?,
        omits_resource,
        extra_params,
        redirect_uri: filled.url("redirect_uri")?,
        origins: origins.collect::<Result<_, SetupError>>()?,
        limits: limits_of(account, filler),
        wants_new_token: job.connector.mint.is_none() && job.connector.checks_identity(),
        ..Credentials::new(name, method)
    };
    let web = ProviderClient::new(guard, roots, redactor.clone());
    Ok(Some(Authenticator::new(credentials, service.cloned(), web, account_context.grants.clone())))
}

struct Filled<'a>(Vec<(&'a str, String)>);

impl Filled<'_> {
    fn all(&self, key: &'static str) -> impl Iterator<Item = &str> {
        // A pasted token often ends in a line break, but a password may really end in a space.
        let values = self.0.iter().filter(move |(name, _)| *name == key);
        values.map(move |(_, value)| if key == "password" { value } else { value.trim() })
    }

    fn text(&self, key: &'static str) -> Option<String> {
        self.all(key).next().map(str::to_owned)
    }

    fn url(&self, key: &'static str) -> Result<Option<Url>, SetupError> {
        self.all(key).next().map(|text| parse_url(key, text)).transpose()
    }
}

pub fn parse_url(key: &str, text: &str) -> Result<Url, SetupError> {
    suite::parse_url(text.trim()).map_err(|fix| {
        SetupError::new(
            format!("After its variables are expanded, `{key}` is not a valid URL"),
            fix,
        )
    })
}

/// A token for one server must not be handed to another.
fn own_resource(resource: String, service: Option<&Url>) -> Result<String, SetupError> {
    match suite::parse_url(&resource).ok().zip(service) {
        Some((named, service)) if named.origin() != service.origin() => Err(SetupError::new(
            "The account's `resource` has a different origin from the connector's `url`",
            "Correct one of them. A token goes only to the origin that it was issued for.",
        )),
        _ => Ok(resource),
    }
}

fn limits_of(
    account: &Account,
    filler: &Filler<'_>,
) -> Vec<(String, Vec<toolvouch_core::egress::Destination>)> {
    let names = account.templates().flat_map(Template::variables).map(|(name, _)| name);
    names
        .filter_map(|name| Some((name.to_owned(), filler.variables.hosts_of(name)?.to_vec())))
        .collect()
}
