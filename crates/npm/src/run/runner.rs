//! The runner's source, and its place beside a package, from where the package's name can be
//! imported.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::{Fault, cache};

macro_rules! source {
    ($name:literal) => {
        ($name, include_str!(concat!("../../runner/", $name)))
    };
}

/// The entry point is last, so once it is there the rest are.
const SOURCES: [(&str, &str); 11] = [
    source!("channel.mjs"),
    source!("describe.mjs"),
    source!("execute.mjs"),
    source!("exports.mjs"),
    source!("linger.mjs"),
    source!("network.mjs"),
    source!("openai.mjs"),
    source!("schema.mjs"),
    source!("tools.mjs"),
    ("zod3.mjs", include_str!(concat!(env!("OUT_DIR"), "/bundles/zod3.mjs"))),
    source!("main.mjs"),
];

/// Changes with the runner.
pub fn runner_key() -> &'static str {
    static KEY: LazyLock<String> = LazyLock::new(|| cache::key(SOURCES.map(|(_, source)| source)));
    &KEY
}

/// The folder that holds `main.mjs`.
pub fn place(root: &Path) -> Result<PathBuf, Fault> {
    let folder = root.join(format!("runner-{}", runner_key()));
    if !folder.join("main.mjs").exists() {
        // Deno reads the nearest one, and those above are closed to it.
        cache::write(&folder.join("package.json"), "{}")?;
        SOURCES.iter().try_for_each(|(name, source)| cache::write(&folder.join(name), source))?;
    }
    Ok(folder)
}
