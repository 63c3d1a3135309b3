//! The `config` step: fills a connector's settings, and checks that all that they name is there.

pub mod account;
pub mod chat;
mod code;
mod command;
pub mod mint;
mod npm;
mod secrets;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use toolvouch_core::credentials::is_secret_setting;
use toolvouch_core::egress::Destination;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{self, Source, Template, UrlSource, Variables};
use toolvouch_core::words;
use toolvouch_mcp::oauth::Authenticator;
use toolvouch_mcp::{Endpoint, HttpTarget};
use toolvouch_net::{Guard, HeaderMap, HeaderName, HeaderValue, HttpClient};
use url::Url;

use crate::javascript::{CodeTool, NpmSettings};
use crate::{Job, files};

pub struct Settings {
    pub source: Prepared,
    /// The text of each `test_file`.
    pub scripts: HashMap<PathBuf, String>,
}

pub enum Prepared {
    Server(Box<ServerSettings>),
    Code(Box<CodeTool>),
    Npm(Box<NpmSettings>),
}

pub struct ServerSettings {
    pub endpoint: Endpoint,
    /// What carries credentials, such as "the `Authorization` header".
    pub credentials: Option<String>,
    pub guard: Option<Guard>,
}

impl ServerSettings {
    pub fn authenticator(&self) -> Option<Arc<Authenticator>> {
        match &self.endpoint {
            Endpoint::Http(target, _) => target.authenticator.clone(),
            Endpoint::Stdio(_) => None,
        }
    }
}

/// Something that the checker's side lacks.
#[derive(Clone)]
pub struct SetupError {
    pub message: String,
    pub fix: String,
}

impl SetupError {
    pub fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), fix: fix.into() }
    }
}

/// Also tells the redactor of every secret in the settings.
pub fn resolve(
    job: &Job,
    source: &Source,
    redactor: &Arc<Redactor>,
) -> Result<Settings, SetupError> {
    let connector = &job.connector;
    let folder = &connector.folder;
    let filler = &mut Filler { variables: &*job.variables, redactor, unset: BTreeSet::new() };
    let source = match source {
        Source::Url(written) => {
            let guard = job.guard();
            Prepared::Server(Box::new(ServerSettings {
                guard,
                ..resolve_url(written, job, filler, redactor)?
            }))
        }
        Source::Command(source) => {
            for (name, _) in source.words.iter().flat_map(Template::variables) {
                secrets::note_value(redactor, name, &job.variables.get(name).unwrap_or_default());
            }
            let endpoint = Endpoint::Stdio(command::resolve(source, folder, filler)?);
            filler.require_sendable(
                source.words.iter().chain(source.env.iter().map(|(_, value)| value)),
                None,
            )?;
            Prepared::Server(Box::new(ServerSettings { endpoint, credentials: None, guard: None }))
        }
        Source::Npm(source) => Prepared::Npm(Box::new(npm::resolve(source, job, filler)?)),
        Source::Code(source) => Prepared::Code(Box::new(code::resolve(source, job, filler)?)),
    };
    Ok(Settings { source, scripts: code::read_scripts(connector)? })
}

struct Filler<'a> {
    variables: &'a dyn Variables,
    redactor: &'a Redactor,
    unset: BTreeSet<String>,
}

impl Filler<'_> {
    fn fill(&mut self, template: &Template) -> String {
        let text = template.fill(self.variables, self.redactor, &mut self.unset);
        secrets::note_url(self.redactor, &text);
        secrets::note_url_from_variables(self.redactor, template, &text);
        text
    }

    fn fill_named(&mut self, settings: &[(String, Template)]) -> Vec<(String, String)> {
        let filled: Vec<_> =
            settings.iter().map(|(name, template)| (name.clone(), self.fill(template))).collect();
        filled.iter().for_each(|(name, value)| secrets::note_value(self.redactor, name, value));
        filled
    }

    fn require_all_set(&self) -> Result<(), SetupError> {
        let names = words::names(self.unset.iter().map(String::as_str));
        let (message, them) = match self.unset.len() {
            0 => return Ok(()),
            1 => (format!("The variable {names} is not set, or is empty"), "it"),
            _ => (format!("The variables {names} are not set, or are empty"), "them"),
        };
        Err(SetupError::new(message, self.variables.how_to_set(them)))
    }

    /// A variable that is limited to some hosts goes only to a `url` among them, and never to a program.
    fn require_sendable<'t>(
        &self,
        templates: impl Iterator<Item = &'t Template>,
        url: Option<&Url>,
    ) -> Result<(), SetupError> {
        let is_here = |host: &Destination| url.is_some_and(|url| host.is_named_by(url));
        let mut names = templates.flat_map(Template::variables).map(|(name, _)| name);
        match names.find(|name| {
            self.variables.hosts_of(name).is_some_and(|hosts| !hosts.iter().any(is_here))
        }) {
            None => Ok(()),
            Some(name) => Err(SetupError::new(
                format!(
                    "The secret `{name}` is limited to hosts, and this connector could send it elsewhere"
                ),
                "Correct the connector, or have an admin change the secret's `hosts`.",
            )),
        }
    }
}

fn resolve_url(
    source: &UrlSource,
    job: &Job,
    filler: &mut Filler<'_>,
    redactor: &Arc<Redactor>,
) -> Result<ServerSettings, SetupError> {
    let url = filler.fill(&source.url);
    let named = filler.fill_named(&source.headers);
    let ca_file = source.ca_file.as_ref().map(|path| filler.fill(path));
    filler.require_all_set()?;

    let url = suite::parse_url(url.trim()).map_err(|fix| {
        SetupError::new("With its variables filled in, `url` is no valid URL", fix)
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
    let authenticator = account::resolve(job, Some(&url), roots, redactor)?;
    Ok(ServerSettings {
        endpoint: Endpoint::Http(
            HttpTarget { client, url, headers, authenticator },
            source.transport,
        ),
        credentials,
        guard: None,
    })
}
