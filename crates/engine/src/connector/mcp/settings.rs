//! The settings of an MCP server, with their variables filled in.

use std::sync::Arc;

use serde_json::{Value, json};
use toolvouch_core::credentials::is_secret_setting;
use toolvouch_core::model::host_profile::HostClient;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{
    self, CommandSource, ConnectorConfig, DEFAULT_CONNECT_TIMEOUT, UrlSource,
};
use toolvouch_mcp::oauth::Authenticator;
use toolvouch_mcp::{Capability, Endpoint, HttpTarget, Launch, Options};
use toolvouch_net::{Guard, HeaderMap, HeaderName, HeaderValue, HttpClient};
use url::Url;

use crate::files;
use crate::job::Job;
use crate::settings::filler::Filler;
use crate::settings::{account, command};
use crate::setup_error::SetupError;

pub struct ServerSettings {
    pub endpoint: Endpoint,
    /// What carries credentials, such as "the `Authorization` header".
    pub credentials: Option<String>,
    pub guard: Option<Guard>,
    /// The text of its `ca_file`.
    pub certificates: Option<String>,
    pub start: Option<Launch>,
    /// The answer to `roots/list`.
    pub roots: Option<Value>,
    pub host: Option<HostClient>,
}

impl ServerSettings {
    pub fn options(&self, connector: &ConnectorConfig) -> Options<'_> {
        Options {
            extra_capabilities: Capability::chosen(self.roots.is_some(), connector.offers_sampling),
            roots: self.roots.as_ref(),
            host: self.host.as_ref(),
            ..Options::new(
                connector.protocol,
                connector.connect_timeout.unwrap_or(DEFAULT_CONNECT_TIMEOUT),
            )
        }
    }

    pub fn authenticator(&self) -> Option<Arc<Authenticator>> {
        match &self.endpoint {
            Endpoint::Http(target, _) => target.authenticator.clone(),
            Endpoint::Stdio(_) => None,
        }
    }
}

pub fn resolve_url(
    source: &UrlSource,
    job: &Job,
    redactor: &Arc<Redactor>,
) -> Result<ServerSettings, SetupError> {
    let filler = &mut Filler::new(&*job.variables, redactor);
    let url = filler.fill(&source.url);
    let named = filler.fill_named(&source.headers);
    let ca_file = source.ca_file.as_ref().map(|path| filler.fill(path));
    filler.require_all_set()?;

    let mut url = suite::parse_url(url.trim()).map_err(|fix| {
        SetupError::new("After its variables are expanded, `url` is not a valid URL", fix)
    })?;
    filler.require_sendable(
        source.headers.iter().map(|(_, value)| value).chain([&source.url]),
        Some(&url),
    )?;
    if source.drops_url_credentials {
        drop_credentials(&mut url);
    }
    let mut headers = HeaderMap::new();
    for (name, value) in &named {
        let invalid = || {
            SetupError::new(
                format!("The header `{name}` cannot be sent"),
                "Remove any line break or control character from it.",
            )
        };
        let value = HeaderValue::from_str(value.trim()).map_err(|_| invalid())?;
        headers.insert(HeaderName::try_from(name).map_err(|_| invalid())?, value);
    }
    let unusable_roots = |reason: String| match &ca_file {
        Some(path) => SetupError::new(
            format!("`ca_file` ({path}) cannot be used: {reason}"),
            "Point it at a PEM file of certificates.",
        ),
        None => SetupError::new(
            format!("TLS cannot be set up: {reason}"),
            "Install the system's CA certificates, or set `ca_file`.",
        ),
    };
    let roots =
        ca_file.as_ref().map(|path| files::read_text(&job.connector.folder.join(path))).transpose();
    let roots = roots.map_err(|error| unusable_roots(error.to_string()))?;
    let client = HttpClient::new(&url, roots.as_deref().map(str::as_bytes))
        .map_err(|error| unusable_roots(error.to_string()))?;

    let in_url =
        !url.username().is_empty() || url.query_pairs().any(|(name, _)| is_secret_setting(&name));
    let header = named
        .iter()
        .find(|(name, _)| is_secret_setting(name))
        .map(|(name, _)| format!("the `{name}` header"));
    let credentials = header.or(in_url.then(|| "the credentials in the URL".to_owned()));
    let authenticator = account::resolve(job, Some(&url), roots.clone(), redactor)?;
    Ok(ServerSettings {
        endpoint: Endpoint::Http(
            HttpTarget { client, url, headers, authenticator },
            source.transport,
        ),
        credentials,
        guard: job.guard(),
        certificates: roots,
        start: (!source.start.words.is_empty())
            .then(|| command::resolve(&source.start, "start", job, redactor))
            .transpose()?,
        roots: resolve_roots(job, redactor)?,
        host: job.host.clone(),
    })
}

pub fn resolve_command(
    source: &CommandSource,
    job: &Job,
    redactor: &Redactor,
) -> Result<ServerSettings, SetupError> {
    let mut launch = command::resolve(source, "command", job, redactor)?;
    launch.tracks_descendants = job.ends_leftovers;
    Ok(ServerSettings {
        endpoint: Endpoint::Stdio(launch),
        certificates: None,
        credentials: None,
        guard: None,
        start: None,
        roots: resolve_roots(job, redactor)?,
        host: job.host.clone(),
    })
}

fn drop_credentials(url: &mut Url) {
    // These fail only for a URL with no host.
    let _ = url.set_username("").and(url.set_password(None));
    let is_plain = |pair: &&str| !is_secret_setting(pair.split('=').next().unwrap_or_default());
    let query =
        url.query().map(|query| query.split('&').filter(is_plain).collect::<Vec<_>>().join("&"));
    url.set_query(query.as_deref().filter(|query| !query.is_empty()));
}

fn resolve_roots(job: &Job, redactor: &Redactor) -> Result<Option<Value>, SetupError> {
    let Some(written) = &job.connector.roots else { return Ok(None) };
    let filler = &mut Filler::new(&*job.variables, redactor);
    let paths: Vec<_> = written.iter().map(|root| filler.fill(root)).collect();
    filler.require_all_set()?;
    filler.require_sendable(written.iter(), None)?;
    Ok(Some(roots_result(paths, job)))
}

/// The answer to `roots/list`.
pub fn roots_result(paths: Vec<String>, job: &Job) -> Value {
    let roots = paths.into_iter().map(|path| {
        // A path that a caller of the API wrote must not show what this machine has.
        let folder = if job.is_url_guarded { "/".as_ref() } else { job.connector.folder.as_path() };
        let whole = folder.join(&path);
        let whole = toolvouch_fs::canonicalize(&whole).ok().filter(|_| !job.is_url_guarded).unwrap_or(whole);
        let uri = Url::from_file_path(&whole).ok().filter(|_| !path.starts_with("file://"));
        json!({ "uri": uri.map_or(path, String::from), "name": whole.file_name().unwrap_or_default().to_string_lossy() })
    });
    json!({ "roots": Value::from_iter(roots) })
}
