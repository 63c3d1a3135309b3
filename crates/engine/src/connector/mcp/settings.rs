//! The settings of an MCP server, with their variables filled in.

use std::sync::Arc;

use toolvouch_core::credentials::is_secret_setting;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{self, CommandSource, Template, UrlSource};
use toolvouch_mcp::oauth::Authenticator;
use toolvouch_mcp::{Endpoint, HttpTarget};
use toolvouch_net::{Guard, HeaderMap, HeaderName, HeaderValue, HttpClient};

use super::command;
use crate::files;
use crate::job::Job;
use crate::settings::filler::Filler;
use crate::settings::{account, secrets};
use crate::setup_error::SetupError;

pub struct ServerSettings {
    pub endpoint: Endpoint,
    /// What carries credentials, such as "the `Authorization` header".
    pub credentials: Option<String>,
    pub guard: Option<Guard>,
    /// The text of its `ca_file`.
    pub roots: Option<String>,
}

impl ServerSettings {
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

    let url = suite::parse_url(url.trim()).map_err(|fix| {
        SetupError::new("After its variables are expanded, `url` is not a valid URL", fix)
    })?;
    filler.require_sendable(
        source.headers.iter().map(|(_, value)| value).chain([&source.url]),
        Some(&url),
    )?;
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
        roots,
    })
}

pub fn resolve_command(
    source: &CommandSource,
    job: &Job,
    redactor: &Redactor,
) -> Result<ServerSettings, SetupError> {
    let filler = &mut Filler::new(&*job.variables, redactor);
    for (name, _) in source.words.iter().flat_map(Template::variables) {
        secrets::note_value(redactor, name, &job.variables.get(name).unwrap_or_default());
    }
    let mut launch = command::resolve(source, &job.connector.folder, filler)?;
    launch.tracks_descendants = job.ends_leftovers;
    let endpoint = Endpoint::Stdio(launch);
    let values = source.env.iter().map(|(_, value)| value);
    filler.require_sendable(source.words.iter().chain(values), None)?;
    Ok(ServerSettings { endpoint, credentials: None, guard: None, roots: None })
}
