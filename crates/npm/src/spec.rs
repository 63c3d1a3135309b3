//! Parses a package specifier. An untrusted name cannot become a flag, URL, repository or path.

use std::fmt;
use std::path::{Path, PathBuf};

use url::Url;

const NAME_BYTES: usize = 214;
const VERSION_BYTES: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spec(pub(crate) Source);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Published { wanted: Wanted, esm_host: Option<Url> },
    Folder(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub name: String,
    /// A version, a range or a tag.
    pub version: String,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct SpecError {
    pub message: String,
    pub fix: &'static str,
}

impl Spec {
    /// `name`, `name@range` or `@scope/name@1.2.3`, and never a folder. It is safe for a stranger's
    /// text.
    pub fn published(text: &str) -> Result<Self, SpecError> {
        let (name, version) =
            text.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((text, "latest"));
        let shown =
            |text: &str| text.chars().take(80).flat_map(char::escape_debug).collect::<String>();
        if !is_name(name) {
            return Err(SpecError {
                message: format!("`{}` is not the name of an npm package", shown(name)),
                fix: "Write `name`, `name@1.2.3` or `@scope/name@1.2.3`. A folder starts with `./`.",
            });
        }
        if !is_version(version) {
            return Err(SpecError {
                message: format!("`{}` is not a version, a range or a tag", shown(version)),
                fix: "Write one such as `1.2.3`, `^1.2` or `latest`.",
            });
        }
        let plain =
            version.strip_prefix(['v', '=']).filter(|rest| is_exact(rest)).unwrap_or(version);
        let wanted = Wanted { name: name.to_owned(), version: plain.to_owned() };
        Ok(Self(Source::Published { wanted, esm_host: None }))
    }

    /// As [`Spec::published`], or a folder: `.`, `./...`, `../...` (from `base`) or an absolute
    /// path.
    pub fn parse(text: &str, base: &Path) -> Result<Self, SpecError> {
        let path = Path::new(text);
        if path.is_absolute() || path.starts_with(".") || path.starts_with("..") {
            return Ok(Self(Source::Folder(base.join(path).components().collect())));
        }
        Self::published(text)
    }

    /// Loads it from an esm.sh-style host in place of the registry. The host is trusted as a
    /// registry is.
    pub fn from_esm_host(self, host: &str) -> Result<Self, SpecError> {
        let Source::Published { wanted, .. } = self.0 else {
            let message = "A folder cannot be loaded from `esm_host`".to_owned();
            return Err(SpecError {
                message,
                fix: "Remove `esm_host`, or name a published package.",
            });
        };
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.host_str().is_some_and(|host| !host.contains([',', '*']))
                && (url.username(), url.password(), url.query(), url.fragment())
                    == ("", None, None, None)
        };
        let text = if host.contains("://") { host.to_owned() } else { format!("https://{host}") };
        let url = Url::parse(&format!("{}/", text.trim_end_matches('/'))).ok().filter(is_plain);
        let esm_host = Some(url.ok_or(SpecError {
            message: "`esm_host` is not a valid host URL".to_owned(),
            fix: "Write one such as `https://esm.sh`, with no credentials or query.",
        })?);
        Ok(Self(Source::Published { wanted, esm_host }))
    }

    /// A folder's name is known only once it is loaded.
    pub fn name(&self) -> Option<&str> {
        match &self.0 {
            Source::Published { wanted, .. } => Some(&wanted.name),
            Source::Folder(_) => None,
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        match &self.0 {
            Source::Published { .. } => None,
            Source::Folder(folder) => Some(folder),
        }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Source::Published { wanted, .. } => {
                write!(formatter, "{}@{}", wanted.name, wanted.version)
            }
            Source::Folder(path) => path.display().fmt(formatter),
        }
    }
}

pub fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && !part.starts_with(['.', '-'])
            && part != "node_modules"
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
    };
    name.len() <= NAME_BYTES
        && match name.strip_prefix('@') {
            Some(scoped) => {
                scoped.split_once('/').is_some_and(|(scope, name)| is_part(scope) && is_part(name))
            }
            None => is_part(name),
        }
}

pub fn is_version(version: &str) -> bool {
    (1..=VERSION_BYTES).contains(&version.len())
        && !version.starts_with(['.', '-', ' '])
        && version
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-._+^~<>=*| ".contains(&byte))
}

pub fn is_exact(version: &str) -> bool {
    version.len() <= VERSION_BYTES && semver::Version::parse(version).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_versions_and_folders() {
        let cases = [
            ("name", "name@latest"),
            ("@scope/name", "@scope/name@latest"),
            ("@scope/name@v1.2.3", "@scope/name@1.2.3"),
            ("name@>=1.2 <2 || 3.x", "name@>=1.2 <2 || 3.x"),
            ("./here", "/base/here"),
            (".", "/base"),
            ("/there", "/there"),
        ];
        for (text, shown) in cases {
            assert_eq!(Spec::parse(text, Path::new("/base")).unwrap().to_string(), shown);
        }
    }

    #[test]
    fn nothing_else_passes_for_a_published_package() {
        let texts = "|-A|--allow-all|./here|../up|/root|a/b|@scope|@scope/|@scope/../up|@/a|a@|a@file:..|a@../up|a@npm:b|a@b@c\
                     |a@git+https://host.test/a|a@user/repo|https://host.test/a.tgz|jsr:@a/b|a@-x|a\nb|a b|node_modules|a@1#x";
        for text in texts.split('|') {
            assert!(Spec::published(text).is_err(), "{text}");
        }
        for host in ["ftp://host.test", "https://user:pw@host.test", "host.test/?a", "a,b"] {
            assert!(Spec::published("a").unwrap().from_esm_host(host).is_err(), "{host}");
        }
    }
}
