//! A connector, as its suite declares it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::account::{Account, Auth};
use super::chat::Chat;
use super::extra_checks::{ExtraCheck, ExtraCheckKind};
use super::fixture::Fixture;
use super::identity::Mint;
use super::npm::NpmSource;
use super::source::Source;
use super::template::Template;
use crate::document::place::Place;
use crate::model::finding::Rule;
use crate::model::revision::Revision;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
pub const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(60);

/// It has no `Debug`, since its settings may hold literal secrets.
#[derive(Clone)]
pub struct ConnectorConfig {
    pub name: String,
    pub location: Option<Place>,
    /// Where its relative paths start.
    pub folder: PathBuf,
    pub source: Option<Source>,
    pub protocol: Option<Revision>,
    pub timeout: Duration,
    pub connect_timeout: Option<Duration>,
    pub concurrency: usize,
    pub retries: usize,
    pub allow_findings: Vec<Rule>,
    pub is_published: bool,
    /// Its suite says that its JavaScript or its package changes nothing.
    pub is_read_only: bool,
    pub fixtures: Vec<Fixture>,
    /// In the order of their steps.
    pub further: Vec<ExtraCheck>,
    /// How many fixtures and further checks a filter has taken out.
    pub filtered_out: usize,
    pub chat: Option<Chat>,
    pub auth: Option<Auth>,
    pub mint: Option<Mint>,
}

impl ConnectorConfig {
    pub fn new(name: impl Into<String>, folder: &Path, source: Option<Source>) -> Self {
        Self {
            name: name.into(),
            location: None,
            folder: folder.to_owned(),
            timeout: default_timeout(source.as_ref()),
            source,
            protocol: None,
            connect_timeout: None,
            filtered_out: 0,
            concurrency: 1,
            retries: 0,
            allow_findings: Vec::new(),
            is_published: false,
            is_read_only: false,
            fixtures: Vec::new(),
            further: Vec::new(),
            chat: None,
            auth: None,
            mint: None,
        }
    }

    pub fn checks_identity(&self) -> bool {
        self.further.iter().any(|further| matches!(further.check, ExtraCheckKind::Identity(_)))
    }

    /// The settings of its own account and of its `mint`.
    pub fn sign_in_templates(&self) -> impl Iterator<Item = &Template> {
        let account = self.auth.iter().flat_map(|auth| &auth.account).flat_map(Account::templates);
        account.chain(self.mint.iter().flat_map(|mint| mint.templates().chain(&mint.jwks_url)))
    }

    /// Whether a call or a further check is declared.
    pub fn has_checks(&self) -> bool {
        !self.fixtures.is_empty() || !self.further.is_empty()
    }
}

pub(crate) fn default_timeout(source: Option<&Source>) -> Duration {
    if matches!(source, Some(Source::Npm(_))) { NpmSource::TIMEOUT } else { DEFAULT_TIMEOUT }
}
