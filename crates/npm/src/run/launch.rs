//! Starts Deno with the least that it needs, in the best confinement that the system gives.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::plan::{Launched, Plan, SYSTEM_ROOTS, allow_read};
use super::runner;
use crate::install::state_folder;
use crate::{Fault, Package, cache};

pub fn launch(package: &Package, time: Duration) -> Result<Launched, Fault> {
    let root = &package.installation.root;
    // Its files' absence would read as the package's own failure.
    root.join("node_modules")
        .metadata()
        .or_else(|_| root.join("entry.mjs").metadata())
        .map_err(Fault::at(root))?;
    let is_split = |path: &&PathBuf| allow_read(path, root).as_encoded_bytes().contains(&b',');
    if let Some(path) = package.installation.readable.iter().find(is_split) {
        return Err(Fault::Start(format!(
            "it cannot be allowed to read {}, which has a comma",
            path.display()
        )));
    }
    let state = state_folder(root);
    // With a file in the place of its folder, `localStorage` can keep nothing.
    if !state.join("location_data").exists() {
        cache::write(&state.join("location_data"), "")?;
    }
    let named = package.shared.settings.variable("SSL_CERT_FILE").map(Path::new);
    let roots = named
        .into_iter()
        .chain(SYSTEM_ROOTS.map(Path::new))
        .find_map(|path| path.canonicalize().ok());
    let plan = Plan { package, runner: runner::place(root)?, state, roots, time };
    #[cfg(target_os = "linux")]
    let launched = super::linux::launch(&plan);
    #[cfg(not(target_os = "linux"))]
    let launched = plan.on_shared_network(|_, _| Ok(false));
    launched.map_err(|error| Fault::Start(error.to_string()))
}
