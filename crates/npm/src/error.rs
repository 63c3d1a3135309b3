//! Errors outside a package's code, and who must fix each.

use std::io;
use std::path::{Path, PathBuf};

/// A problem of the checker or its machine. It never counts against a package.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("Deno, which runs npm packages and tools with `runtime: deno`, is not available: {0}")]
    NoDeno(String),
    #[error("The packages could not be fetched: {0}")]
    Registry(String),
    #[error("The npm settings cannot be used: {0}")]
    Settings(String),
    #[error("{} cannot be read or written: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("Deno did not start: {0}")]
    Start(String),
    #[error("The code was not run, as this system provides weaker isolation (`{0}`)")]
    WeakIsolation(&'static str),
    /// The caller's input, refused before anything ran.
    #[error("{0}")]
    Request(String),
}

impl Fault {
    pub fn fix(&self) -> &'static str {
        match self {
            Self::NoDeno(_) => {
                "Install Deno 2.9 or later, and put it on PATH or name it in TOOLVOUCH_DENO."
            }
            Self::Registry(_) => {
                "Check the network, and the registry, token and CA in your npm settings."
            }
            Self::Settings(_) => "Correct your .npmrc, or the NPM_CONFIG_ variable.",
            Self::File { .. } => "Check the permissions and the free space there.",
            Self::Start(_) => {
                "Check that this Deno runs, and that it is a build from deno.com or npm."
            }
            Self::WeakIsolation(_) => {
                "Run the server on Linux with user namespaces and Landlock, or ask its operator to start it with `--allow-weak-isolation`."
            }
            Self::Request(_) => "Correct the call's arguments or the connector's `env`.",
        }
    }

    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// There is no such package or version, or the same is true of a dependency.
    #[error("{0}")]
    NotFound(String),
    /// It is there, but is not a package that can be installed.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl LoadError {
    pub fn fix(&self) -> &'static str {
        match self {
            Self::NotFound(_) => {
                "Check the name and the version. A private package needs its token in .npmrc."
            }
            Self::Invalid(_) => "Correct the package, or tell its maintainers.",
            Self::Fault(fault) => fault.fix(),
        }
    }
}
