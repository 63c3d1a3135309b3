//! Where a connector's tools live.

use super::code::{Code, CodeSource};
use super::npm::NpmSource;
use super::template::Template;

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
            Self::Command(source) => values(&source.env)
                .chain(&source.words)
                .chain(&source.cwd)
                .chain(&source.env_file)
                .collect(),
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
            Self::Code(CodeSource { code: Code::File(path), .. }) => {
                vec![path.display().to_string()]
            }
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
