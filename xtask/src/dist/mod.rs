//! The archive, the npm packages and the wheel that people install from.

mod archive;
mod contents;
mod npm;
mod wheel;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::targets::{OLDEST_GLIBC, Target};
use crate::{programs, tools};
use contents::Contents;

const MAX_DOWNLOAD_BYTES: u64 = 15_000_000;

pub fn run(arguments: &[String]) -> Result<()> {
    let target = match arguments {
        [] => Target::host()?,
        [flag, triple] if flag == "--target" => Target::named(triple)?,
        _ => bail!("usage: cargo xtask dist [--target TRIPLE]"),
    };
    let binary = programs::published(target)?;
    let is_ours = programs::named().is_none();
    let glibc = wheel::needed_glibc(&fs::read(&binary)?);
    ensure!(!is_ours || glibc <= OLDEST_GLIBC, "the binary needs glibc 2.{glibc}");
    for file in pack(&binary, target, &programs::built("dist", ""))? {
        let bytes = file.metadata()?.len();
        println!("{:>6.2} MB  {}", bytes as f64 / 1e6, file.display());
        ensure!(!is_ours || bytes < MAX_DOWNLOAD_BYTES, "that is over the limit for a download");
    }
    Ok(())
}

/// Gives the files that it has written into `folder`.
pub fn pack(binary: &Path, target: Target, folder: &Path) -> Result<Vec<PathBuf>> {
    tools::install_for_dist()?;
    fs::create_dir_all(folder.join("npm"))?;
    let contents = Contents::new(binary, target)?;
    Ok(vec![
        archive::pack(&contents, folder)?,
        npm::pack_launcher(&folder.join("npm"))?,
        npm::pack_binary(&contents, &folder.join("npm"))?,
        wheel::pack(&contents, folder)?,
    ])
}
