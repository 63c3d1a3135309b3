//! Writes down the settings of a connector that no suite has yet, with a variable in the place of
//! each credential.

use std::path::Path;

use serde_json::{Map, Value};
use toolvouch_core::credentials::is_secret_setting;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{Code, ConnectorConfig, Source, Template, Transport};

use crate::error::Error;
use crate::{paths, targets};

#[derive(Default)]
pub struct ConnectorSettings {
    pub settings: Map<String, Value>,
    /// The variables that stand in for credentials.
    pub variables: Vec<String>,
}

impl ConnectorSettings {
    /// For the suite at `path`.
    pub fn of(
        connector: &ConnectorConfig,
        path: &Path,
        redactor: &Redactor,
    ) -> Result<Self, Error> {
        let mut written = Self::default();
        let seen = |relative: &Path| relative_to_suite(path, &connector.folder.join(relative));
        let (key, named) = match &connector.source {
            None => return Ok(written),
            Some(Source::Url(source)) => {
                written.set("url", Some(source.url.written()));
                written.set("transport", (source.transport == Transport::Sse).then_some("sse"));
                ("headers", source.headers.clone())
            }
            Some(Source::Command(source)) => {
                let cwd = source.cwd.clone().unwrap_or_else(|| Template::literal(""));
                let runs_in = connector.folder.join(cwd.as_literal().unwrap_or_default());
                let portable = |word: &Template| portable(word, &connector.folder, &runs_in);
                written.set_list("command", &source.words.iter().map(portable).collect::<Vec<_>>());
                let relative = |path: &Template| match path.as_literal() {
                    Some(path) => {
                        seen(Path::new(path)).map(|path| Template::literal(path).written())
                    }
                    None => Ok(path.written()),
                };
                written.set("cwd", Some(relative(&cwd)?).filter(|cwd| !cwd.is_empty()));
                written.set("env_file", source.env_file.as_ref().map(relative).transpose()?);
                ("env", source.env.clone())
            }
            Some(Source::Npm(source)) => {
                let package = match source.package.starts_with('.')
                    || Path::new(&source.package).is_absolute()
                {
                    true => explicit(Path::new(&seen(Path::new(&source.package))?)),
                    false => source.package.clone(),
                };
                written.set("npm", Some(package));
                written.set_list("allow_net", &source.allow_net);
                ("env", source.env.clone())
            }
            Some(Source::Mock(recording)) => {
                written.set("mock", Some(seen(recording)?));
                return Ok(written);
            }
            Some(Source::Code(source)) => {
                if let Code::File(file) = &source.code {
                    written.set("code_file", Some(seen(file)?));
                }
                written.set_list("allow_net", &source.allow_net);
                (
                    "secrets",
                    source
                        .secrets
                        .iter()
                        .map(|secret| (secret.name.clone(), secret.value.clone()))
                        .collect(),
                )
            }
        };
        let named = named.iter().map(|(name, value)| {
            (name.clone(), written.without_credential(name, value, key == "secrets", redactor))
        });
        let named: Map<_, _> = named.collect();
        written.set(key, Some(named).filter(|named| !named.is_empty()));
        Ok(written)
    }

    fn set(&mut self, key: &str, value: Option<impl Into<Value>>) {
        self.settings.extend(value.map(|value| (key.to_owned(), value.into())));
    }

    fn set_list(&mut self, key: &str, templates: &[Template]) {
        self.set(
            key,
            (!templates.is_empty())
                .then(|| templates.iter().map(Template::written).collect::<Vec<_>>()),
        );
    }

    fn without_credential(
        &mut self,
        name: &str,
        value: &Template,
        is_secret: bool,
        redactor: &Redactor,
    ) -> Value {
        let is_secret = |literal: &&str| {
            is_secret || is_secret_setting(name) || redactor.text(literal) != *literal
        };
        let Some(literal) = value.as_literal().filter(is_secret) else {
            return value.written().into();
        };
        let (scheme, variable) = match literal.starts_with("Bearer ") {
            true => ("Bearer ", "TOKEN".to_owned()),
            false => (
                "",
                name.to_uppercase()
                    .replace(|character: char| !character.is_ascii_alphanumeric(), "_"),
            ),
        };
        self.variables.push(variable.clone());
        format!("{scheme}${{{variable}}}").into()
    }
}

/// A path as the suite at `suite` should name it, so that it holds in any checkout.
pub fn relative_to_suite(suite: &Path, path: &Path) -> Result<String, Error> {
    Ok(paths::portable(&paths::relative(path, &targets::folder_of(suite)?)))
}

/// A word of a command, or the value of an option in it, with an absolute path into `project` made
/// relative.
fn portable(word: &Template, project: &Path, runs_in: &Path) -> Template {
    let Some(text) = word.as_literal() else { return word.clone() };
    let value =
        text.split_once('=').filter(|_| text.starts_with('-')).map_or(text, |(_, value)| value);
    let path = Path::new(value);
    let is_inside = path.is_absolute()
        && project.parent().is_some()
        && (path.starts_with(project)
            || paths::resolved(path).starts_with(paths::resolved(project)));
    match is_inside {
        true => Template::literal(
            text[..text.len() - value.len()].to_owned()
                + &explicit(&paths::relative(path, runs_in)),
        ),
        false => word.clone(),
    }
}

/// A relative path that cannot be taken for a program's or a package's name.
fn explicit(path: &Path) -> String {
    paths::portable(&if path.starts_with("..") {
        path.to_owned()
    } else {
        Path::new(".").join(path)
    })
}
