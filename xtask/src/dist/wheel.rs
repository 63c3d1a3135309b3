//! A wheel with the binary as its script, and the plugin for pytest.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::contents::{Contents, SUMMARY, Staging, readme};
use crate::repository::{self, VERSION};
use crate::shell::{root, run};
use crate::targets::{OLDEST_GLIBC, OLDEST_MACOS};
use crate::tools;

pub fn pack(contents: &Contents<'_>, folder: &Path) -> Result<PathBuf> {
    let name = format!("toolvouch-{VERSION}");
    let about = format!("{name}.dist-info");
    let tag = format!("py3-none-{}", platform(contents)?);
    let staging = Staging::new()?;
    contents.put_in(&staging, &format!("{name}.data/scripts"), &format!("{about}/licenses"))?;
    staging.copy_files(&root().join("packages/python/toolvouch"), "toolvouch")?;
    let metadata = [
        ("Metadata-Version", "2.4"),
        ("Name", "toolvouch"),
        ("Version", VERSION),
        ("Summary", SUMMARY),
        ("Project-URL", &format!("Repository, {}", repository::URL)),
        ("License-Expression", env!("CARGO_PKG_LICENSE")),
        ("License-File", "LICENSE"),
        ("License-File", "THIRD-PARTY-LICENSES"),
        ("Classifier", "Framework :: Pytest"),
        ("Requires-Python", ">=3.9"),
        ("Description-Content-Type", "text/markdown"),
    ];
    staging
        .write(&format!("{about}/METADATA"), format!("{}\n{}", headers(&metadata), readme()?))?;
    let wheel = [
        ("Wheel-Version", "1.0"),
        ("Generator", "xtask"),
        ("Root-Is-Purelib", "false"),
        ("Tag", &tag),
    ];
    staging.write(&format!("{about}/WHEEL"), headers(&wheel))?;
    let plugin = "[pytest11]\ntoolvouch = toolvouch.pytest_plugin\n";
    staging.write(&format!("{about}/entry_points.txt"), plugin)?;
    let mut packer = Command::new(tools::dist_programs().join("wheel"));
    run(packer.arg("pack").arg(staging.path()).arg("--dest-dir").arg(folder))?;
    Ok(folder.join(format!("{name}-{tag}.whl")))
}

fn headers(fields: &[(&str, &str)]) -> String {
    fields.iter().map(|(name, value)| format!("{name}: {value}\n")).collect()
}

fn platform(contents: &Contents<'_>) -> Result<String> {
    let cpu = contents.target.wheel_cpu;
    Ok(match contents.target.os {
        "linux" => format!("manylinux_2_{}_{cpu}", needed_glibc(&fs::read(contents.binary)?)),
        "darwin" => format!("macosx_{OLDEST_MACOS}_0_{cpu}"),
        _ => format!("win_{cpu}"),
    })
}

/// The minor version, from the names of the symbol versions that the binary asks for.
pub fn needed_glibc(binary: &[u8]) -> u32 {
    const PREFIX: &[u8] = b"\0GLIBC_2.";
    let versions = memchr::memmem::find_iter(binary, PREFIX).filter_map(|at| {
        let digits = binary[at + PREFIX.len()..].split(|byte| !byte.is_ascii_digit()).next()?;
        str::from_utf8(digits).ok()?.parse().ok()
    });
    versions.fold(OLDEST_GLIBC, u32::max)
}
