//! Bundles the console, and lists its files for the binary to include.

use std::fmt::Write as _;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use toolvouch_bundler::{Package, Result};

const CONSOLE: Package = Package {
    folder: "../../console",
    more_inputs: &["index.html"],
    needs_dev_dependencies: false,
};

fn main() -> ExitCode {
    toolvouch_bundler::main(build)
}

fn build(out: &Path) -> Result<()> {
    let mut table = String::from("&[\n");
    for path in CONSOLE.bundle(out)?.lines() {
        writeln!(
            table,
            r#"("/{path}", include_bytes!(concat!(env!("OUT_DIR"), "/bundles/{path}.gz"))),"#
        )?;
    }
    Ok(fs::write(out.join("files.rs"), table + "]")?)
}
