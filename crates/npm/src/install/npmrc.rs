//! The user's npm settings: `~/.npmrc`, then the project's, then `NPM_CONFIG_*`.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use url::{Position, Url};

use crate::{Fault, Settings};

const PUBLIC_REGISTRY: &str = "https://registry.npmjs.org/";

/// It has no `Debug`, since it holds tokens.
#[derive(Default)]
pub struct Npmrc {
    values: BTreeMap<String, String>,
    /// PEM text, from `ca`, `cafile` and `NODE_EXTRA_CA_CERTS`.
    pub certificates: Vec<u8>,
}

impl Npmrc {
    pub fn read(settings: &Settings) -> Result<Self, Fault> {
        let from_env: Vec<_> = settings
            .host_env
            .iter()
            .filter_map(|(name, value)| {
                let (prefix, key) = name.to_str()?.split_at_checked("npm_config_".len())?;
                let key = if key.starts_with("//") {
                    key.to_owned()
                } else {
                    key.to_lowercase().replace('_', "-")
                };
                (prefix.eq_ignore_ascii_case("npm_config_") && !value.is_empty())
                    .then_some((key, value.to_str()?))
            })
            .collect();
        let named = |wanted| {
            from_env.iter().find(|(key, _)| key == wanted).map(|(_, path)| PathBuf::from(path))
        };
        let home = settings.variable("HOME").or_else(|| settings.variable("USERPROFILE"));
        let user = named("userconfig").or_else(|| Some(Path::new(home?).join(".npmrc")));
        let project = settings.project.as_ref().map(|folder| folder.join(".npmrc"));

        let mut npmrc = Self::default();
        for path in [named("globalconfig"), user, project].into_iter().flatten() {
            match fs::read_to_string(&path) {
                Ok(text) => text.lines().for_each(|line| npmrc.add_line(line, settings)),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(Fault::at(&path)(error)),
            }
        }
        npmrc.values.extend(from_env.into_iter().map(|(key, value)| (key, value.to_owned())));
        if let Some(path) = npmrc.values.get("cafile").filter(|path| *path != "null").map(Path::new)
        {
            npmrc
                .certificates
                .extend(fs::read(path).map_err(Fault::at(path))?.into_iter().chain(*b"\n"));
        }
        // Node goes on without this file when it is missing.
        let extra = settings.variable("NODE_EXTRA_CA_CERTS").and_then(|path| fs::read(path).ok());
        npmrc.certificates.extend(extra.unwrap_or_default());
        Ok(npmrc)
    }

    fn add_line(&mut self, line: &str, settings: &Settings) {
        let Some((key, value)) =
            line.split_once('=').filter(|_| !line.trim_start().starts_with(['#', ';']))
        else {
            return;
        };
        let key = expand(key.trim(), settings);
        let value = expand(&unquote(value.trim()), settings);
        if !matches!(key.as_str(), "ca" | "ca[]") {
            self.values.insert(key, value);
        } else if value.contains("BEGIN") {
            self.certificates.extend(value.bytes().chain(*b"\n"));
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.values
            .get(key)
            .map(String::as_str)
            .filter(|value| !matches!(*value, "" | "null" | "false"))
    }

    pub fn registry(&self, package: &str) -> Result<Url, Fault> {
        let scoped =
            package.split_once('/').and_then(|(scope, _)| self.get(&format!("{scope}:registry")));
        let text = scoped.or(self.get("registry")).unwrap_or(PUBLIC_REGISTRY);
        let url = Url::parse(&format!("{}/", text.trim_end_matches('/'))).ok();
        url.filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Fault::Settings("the registry is not an http or https URL".to_owned()))
    }

    /// The same name and version may be another package on another registry.
    pub fn registries(&self) -> String {
        let is_registry = |key: &str| key == "registry" || key.ends_with(":registry");
        let all = self.values.iter().filter(|(key, _)| is_registry(key));
        all.map(|(key, url)| format!("{key}={url}\n")).collect()
    }

    /// The `Authorization` header for the nearest folder above `url` that has credentials.
    pub fn authorization(&self, url: &Url) -> Option<String> {
        let place = &url[Position::BeforeHost..Position::AfterPath];
        place.rmatch_indices('/').find_map(|(end, _)| {
            let get = |key| {
                ["/", ""]
                    .iter()
                    .find_map(|slash| self.get(&format!("//{}{slash}:{key}", &place[..end])))
            };
            let login = || {
                let password =
                    String::from_utf8(BASE64_STANDARD.decode(get("_password")?).ok()?).ok()?;
                Some(BASE64_STANDARD.encode(format!("{}:{password}", get("username")?)))
            };
            let basic =
                || Some(format!("Basic {}", get("_auth").map(str::to_owned).or_else(login)?));
            get("_authToken").map(|token| format!("Bearer {token}")).or_else(basic)
        })
    }

    /// Only the registries, their credentials, and how old a release must be.
    pub fn for_deno(&self) -> String {
        let credentials = self.values.iter().filter(|(key, _)| key.starts_with("//"));
        let credentials: String =
            credentials.map(|(key, value)| format!("{key}={value}\n")).collect();
        // Deno would pass over a version that was published today, and that is the one to check.
        let age = self.get("min-release-age").unwrap_or("0");
        format!("{}{credentials}min-release-age={age}\n", self.registries())
    }
}

fn unquote(value: &str) -> String {
    let single = value.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    let bare = || value.split([';', '#']).next().unwrap_or(value).trim_end();
    serde_json::from_str(value).unwrap_or_else(|_| single.unwrap_or_else(bare).to_owned())
}

/// Fills in `${NAME}` and `${NAME?}`.
fn expand(text: &str, settings: &Settings) -> String {
    let mut parts = text.split("${");
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}').unwrap_or(("", part));
        expanded.extend([
            &settings.variable(name.trim_end_matches('?')).unwrap_or_default().to_string_lossy(),
            rest,
        ]);
    }
    expanded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_sources_win_and_credentials_stay_with_their_registry() {
        let home = tempfile::tempdir().unwrap();
        let project = tempfile::tempdir().unwrap();
        let user = "; note=1\nregistry=https://user.test\n@a:registry = \"https://user.test/a\"\n@b:registry=https://user.test/b\n\
                    //user.test/a/:_authToken=${TOKEN} # note\n//user.test/:username=me\n//user.test/:_password=cHc=\n";
        fs::write(home.path().join(".npmrc"), user).unwrap();
        fs::write(project.path().join(".npmrc"), "@b:registry=https://project.test").unwrap();
        let variables = [
            ("HOME", home.path().to_str().unwrap()),
            ("TOKEN", "t"),
            ("npm_config_registry", "https://env.test"),
        ];
        let npmrc = Npmrc::read(&Settings {
            host_env: variables.map(|(name, value)| (name.into(), value.into())).into(),
            project: Some(project.path().to_owned()),
            ..Settings::new(PathBuf::new())
        })
        .unwrap();
        let registries =
            ["@a/x", "@b/x", "x"].map(|name| npmrc.registry(name).unwrap().to_string());
        assert_eq!(
            registries,
            ["https://user.test/a/", "https://project.test/", "https://env.test/"]
        );
        let headers = [
            "https://user.test/a/x/-/x.tgz",
            "https://user.test/ab",
            "https://user.test.other.test/a/x",
        ]
        .map(|url| npmrc.authorization(&url.parse().unwrap()));
        assert_eq!(headers, [Some("Bearer t".to_owned()), Some("Basic bWU6cHc=".to_owned()), None]);
    }
}
