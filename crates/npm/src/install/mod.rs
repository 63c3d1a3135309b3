//! Puts a package into the cache. None of its code runs here.

mod esm;
mod folder;
mod http;
mod installation;
mod installer;
mod links;
mod npmrc;
mod registry;

use crate::deno::Deno;
use crate::spec::Source;
use crate::{Fault, LoadError, Settings, Spec};
pub use http::get;
pub(crate) use installation::{Installation, state_folder};
use installer::Installer;
pub use npmrc::Npmrc;

pub async fn install(
    settings: &Settings,
    deno: &Deno,
    spec: &Spec,
) -> Result<Installation, LoadError> {
    let installer = Installer { settings, deno, npmrc: Npmrc::read(settings)? };
    let work = async {
        match &spec.0 {
            Source::Published { wanted, esm_host: None } => {
                registry::install(&installer, wanted).await
            }
            Source::Published { wanted, esm_host: Some(host) } => {
                esm::install(&installer, wanted, host).await
            }
            Source::Folder(path) => folder::install(&installer, path).await,
        }
    };
    let limit = settings.limits.install_time;
    let late = |_| {
        Fault::Registry(format!(
            "{spec} was not installed within {}",
            humantime::format_duration(limit)
        ))
    };
    tokio::time::timeout(limit, work).await.map_err(late)?
}
