//! A suite: connectors and their fixtures, as written.

mod account;
mod account_keys;
mod channel;
mod chat;
mod client_config;
mod code;
mod connector;
mod definition;
mod expectation;
mod fixture;
mod fixture_credentials;
mod further;
mod identity;
mod keys;
mod literals;
mod mock;
mod monitor;
mod npm;
pub(crate) mod path_syntax;
mod pitfalls;
mod reader;
mod references;
mod schema;
mod selection;
mod substitution;
mod template;
mod widget;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value};
use url::Url;

pub use account::{Account, Auth, SignsInBy, check_account_name};
pub use channel::Channel;
pub use chat::{Chat, ChatKind, ChatRequest, HttpChat};
pub use client_config::{ClientServer, read_client_config};
pub use code::{Code, CodeSource, ConfigType, SecretSetting};
pub use definition::{
    accounts_in, definitions_in, escape_call, read_account, read_call, read_definition, read_mocks_value,
};
pub use expectation::{Expect, ExpectError, Selector};
pub use further::{Further, FurtherCheck};
pub use identity::{ExpectedIdentity, Mint};
pub use literals::take_out_credentials;
pub use mock::{Mock, MockAnswer, MockUse};
pub use monitor::{Monitor, read_monitor};
pub use npm::NpmSource;
pub use reader::parse_duration;
pub use references::link_scripts;
pub use schema::{account_schema, connector_schema, fixtures_schema, json_schema, mocks_schema};
pub use selection::keep_matching;
pub use substitution::UnusableCapture;
pub use template::{Template, Variables, is_variable_name};
pub use widget::SignInForm;

use crate::catalog::Target;
use crate::diagnostic::Diagnostics;
use crate::document::SourceFile;
use crate::finding::Rule;
use crate::redact::Redacted;
use crate::revision::Revision;
use crate::run::Place;
use reader::Reader;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
pub const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(60);

pub type Read<T> = Result<T, Redacted<Diagnostics>>;

/// Relative paths in the suite start at `folder`.
pub fn read_suite(file: &SourceFile, folder: &Path) -> Read<Vec<Connector>> {
    Reader::read(file, |reader, root| connector::read_all(reader, root, folder))
}

/// A file that holds a fixtures object alone: `{"calls": [...]}`.
pub fn read_fixtures(file: &SourceFile, is_for_code: bool) -> Read<(Vec<Fixture>, Vec<Further>)> {
    Reader::read(file, |reader, root| {
        (fixture::read_all(reader, root, is_for_code), further::read_all(reader, root))
    })
}

/// A file that holds a list of mocks, alone or under `mocks`.
pub fn read_mocks(file: &SourceFile) -> Read<Vec<Mock>> {
    Reader::read(file, |reader, root| mock::read_all(reader, root.get("mocks").unwrap_or(root)))
}

/// The error is the fix. It never repeats the text, which may hold a secret.
pub fn parse_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "Write a whole address that starts with `http://` or `https://`.".to_owned())
}

pub fn is_header_name(name: &str) -> bool {
    !name.is_empty()
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

/// It has no `Debug`, since its settings may hold literal secrets.
#[derive(Clone)]
pub struct Connector {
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
    pub further: Vec<Further>,
    /// How many fixtures and further checks a filter has taken out.
    pub filtered_out: usize,
    pub chat: Option<Chat>,
    pub auth: Option<Auth>,
    pub mint: Option<Mint>,
}

impl Connector {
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
        self.further.iter().any(|further| matches!(further.check, FurtherCheck::Identity(_)))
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

fn default_timeout(source: Option<&Source>) -> Duration {
    if matches!(source, Some(Source::Npm(_))) { NpmSource::TIMEOUT } else { DEFAULT_TIMEOUT }
}

/// Where a connector's tools live.
#[derive(Clone)]
pub enum Source {
    Url(UrlSource),
    Command(CommandSource),
    Code(CodeSource),
    Npm(NpmSource),
}

impl Source {
    /// Every setting that can hold a variable.
    pub fn templates(&self) -> Vec<&Template> {
        fn values(named: &[(String, Template)]) -> impl Iterator<Item = &Template> {
            named.iter().map(|(_, value)| value)
        }
        match self {
            Self::Url(source) => {
                values(&source.headers).chain([&source.url]).chain(&source.ca_file).collect()
            }
            Self::Npm(source) => {
                values(&source.env).chain(&source.allow_net).chain(&source.esm_host).collect()
            }
            Self::Command(source) => {
                values(&source.env).chain(&source.words).chain(&source.cwd).chain(&source.env_file).collect()
            }
            Self::Code(source) => {
                source.secrets.iter().map(|secret| &secret.value).chain(&source.allow_net).collect()
            }
        }
    }

    /// The URL, command or file as written: variables are named, since any of them may hold a key.
    pub fn words(&self) -> Vec<String> {
        match self {
            Self::Url(source) => vec![source.url.unfilled()],
            Self::Command(source) => source.words.iter().map(Template::unfilled).collect(),
            Self::Code(CodeSource { code: Code::File(path), .. }) => vec![path.display().to_string()],
            Self::Npm(source) => vec![format!("npm:{}", source.package)],
            Self::Code(_) => vec!["inline code".to_owned()],
        }
    }
}

#[derive(Clone, Default)]
pub struct UrlSource {
    pub url: Template,
    pub headers: Vec<(String, Template)>,
    pub transport: Transport,
    pub ca_file: Option<Template>,
}

#[derive(Clone, Default)]
pub struct CommandSource {
    /// The program, then its arguments.
    pub words: Vec<Template>,
    pub env: Vec<(String, Template)>,
    pub cwd: Option<Template>,
    /// A file of further variables.
    pub env_file: Option<Template>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transport {
    #[default]
    Auto,
    Http,
    Sse,
}

#[derive(Clone, Debug)]
pub struct Fixture {
    pub location: Option<Place>,
    pub label: Option<String>,
    pub target: Target,
    pub args: Map<String, Value>,
    /// It may have arguments that the tool does not declare.
    pub unknown_args: bool,
    /// Somebody has said that these arguments work, so they are not the cause of a refusal.
    pub is_known_good: bool,
    pub expect: Expect,
    pub select: Option<Selector>,
    pub expect_error: ExpectError,
    pub captures: Vec<Capture>,
    /// The earlier captures that this fixture uses.
    pub needs: Vec<String>,
    pub respond: Responses,
    pub test: Option<Code>,
    /// With any list here, even an empty one, no request reaches the network.
    pub mocks: Option<Vec<Mock>>,
    /// The names in `secrets` or `env` that get a made-up value in this call, unless they have one.
    pub mock_keys: Vec<String>,
    /// The names in `secrets` or `env` that this call does not get.
    pub withhold: Vec<String>,
    pub max_time: Option<Duration>,
    pub timeout: Option<Duration>,
}

impl Fixture {
    /// A call that only has to succeed.
    pub fn new(target: Target) -> Self {
        Self {
            location: None,
            label: None,
            target,
            args: Map::new(),
            unknown_args: false,
            is_known_good: false,
            expect: Expect::default(),
            select: None,
            expect_error: ExpectError::No,
            captures: Vec::new(),
            needs: Vec::new(),
            respond: Responses::InOrder(Vec::new()),
            test: None,
            mocks: None,
            mock_keys: Vec::new(),
            withhold: Vec::new(),
            max_time: None,
            timeout: None,
        }
    }

    /// Whether the tool runs as it does for its users: with the network, and with all of its secrets.
    pub fn is_live(&self) -> bool {
        self.mocks.is_none() && self.withhold.is_empty()
    }

    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.target.name)
    }
}

#[derive(Clone, Debug)]
pub struct Capture {
    pub name: String,
    pub selector: Selector,
    /// It is named like a credential, comes from a field that is, or is later sent as one.
    pub is_secret: bool,
}

/// What to say when a server asks for input during a call. A request with no answer is declined.
#[derive(Clone, Debug)]
pub enum Responses {
    Always(Value),
    InOrder(Vec<Value>),
}

impl Responses {
    pub fn get(&self, position: usize) -> Option<&Value> {
        match self {
            Self::Always(answer) => Some(answer),
            Self::InOrder(answers) => answers.get(position),
        }
    }

    /// How many answers are written.
    pub fn len(&self) -> usize {
        match self {
            Self::Always(_) => 1,
            Self::InOrder(answers) => answers.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn answers_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Always(answer) => std::slice::from_mut(answer),
            Self::InOrder(answers) => answers,
        }
    }
}
