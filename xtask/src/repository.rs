//! The repository's address and the version, which `Cargo.toml` sets, and the files that repeat them.

use std::fs;

use anyhow::{Result, ensure};

use crate::shell::root;

pub const URL: &str = env!("CARGO_PKG_REPOSITORY");
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each shows how to use the action.
const FILES: [&str; 3] = ["docs/how-to/ci.md", "docs/tutorial.md", "examples/github/toolvouch.yml"];

pub fn rewrite_mentions() -> Result<()> {
    for file in FILES.map(|name| root().join(name)) {
        fs::write(&file, up_to_date(&fs::read_to_string(&file)?))?;
    }
    Ok(())
}

pub fn check_mentions() -> Result<()> {
    for name in FILES {
        let text = fs::read_to_string(root().join(name))?;
        ensure!(text == up_to_date(&text), "{name} is stale. Run `cargo xtask generate`");
    }
    Ok(())
}

/// Every action but GitHub's own is ours.
fn up_to_date(text: &str) -> String {
    let name = URL.trim_start_matches("https://github.com/");
    let lines = text.lines().map(|line| match line.split_once("- uses: ") {
        Some((indent, action)) if !action.starts_with("actions/") => {
            format!("{indent}- uses: {name}@v{VERSION}\n")
        }
        _ => format!("{line}\n"),
    });
    lines.collect()
}
