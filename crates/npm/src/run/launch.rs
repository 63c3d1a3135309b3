//! Starts Deno with the least that it needs, in the best confinement that the system gives.

use std::path::{Path, PathBuf};
use std::time::Duration;

use toolvouch_core::limits::MIB;

use super::plan::{Launched, Plan, Program, SYSTEM_ROOTS, Script, allow_read};
use super::runner;
use crate::deno::Deno;
use crate::install::state_folder;
use crate::package::Shared;
use crate::{Fault, Isolation, Package, cache};

/// With less, Deno itself may not start.
const MIN_HEAP_BYTES: usize = 16 * MIB;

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
    let named = package.shared.settings.variable("SSL_CERT_FILE").map(Path::new);
    let roots = named
        .into_iter()
        .chain(SYSTEM_ROOTS.map(Path::new))
        .find_map(|path| toolvouch_fs::canonicalize(path).ok());
    start(&Plan {
        shared: &package.shared,
        deno: &package.deno,
        program: Program::Package { installation: &package.installation, roots },
        runner: runner::place(root)?,
        state: state_folder(root),
        heap_bytes: package.shared.settings.limits.heap_bytes,
        time,
    })
}

/// `folder` is inside `root`, and holds the script as `main.mjs`.
pub fn launch_script(
    shared: &Shared,
    deno: &Deno,
    script: &Script<'_>,
    root: &Path,
    folder: PathBuf,
) -> Result<Launched, Fault> {
    start(&Plan {
        shared,
        deno,
        program: Program::Script(script),
        runner: folder,
        state: state_folder(root),
        heap_bytes: script.heap_bytes.max(MIN_HEAP_BYTES),
        time: script.time,
    })
}

/// The isolation that a package would get here, found without Deno.
pub fn available_isolation() -> std::io::Result<Isolation> {
    #[cfg(target_os = "linux")]
    return super::linux::available_isolation(&std::env::current_exe()?);
    #[cfg(not(target_os = "linux"))]
    return Ok(Isolation { namespaces: false, landlock: false });
}

fn start(plan: &Plan<'_>) -> Result<Launched, Fault> {
    // With a file in the place of its folder, `localStorage` can keep nothing.
    let storage = plan.state.join("location_data");
    if !storage.exists() {
        cache::write(&storage, "")?;
    }
    #[cfg(target_os = "linux")]
    let launched = super::linux::launch(plan);
    #[cfg(not(target_os = "linux"))]
    let launched = plan.on_shared_network(|_, _| Ok(false));
    let launched = launched.map_err(|error| Fault::Start(error.to_string()))?;
    // No foreign code runs until the process has been sent its job.
    let isolation = launched.isolation;
    if plan.shared.settings.requires_full_isolation && !(isolation.namespaces && isolation.landlock)
    {
        return Err(Fault::WeakIsolation(isolation.name()));
    }
    Ok(launched)
}
