//! An archive that unpacks into a prefix such as `/usr/local`, with its checksum.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::contents::{Contents, Staging};
use crate::repository::VERSION;
use crate::shell::{output_of, run};
use crate::targets::Target;

/// Each where its shell looks under a prefix.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/toolvouch"),
    ("zsh", "zsh/site-functions/_toolvouch"),
    ("fish", "fish/vendor_completions.d/toolvouch.fish"),
];

pub fn pack(contents: &Contents<'_>, folder: &Path) -> Result<PathBuf> {
    let Contents { binary, target, .. } = *contents;
    let name = format!("toolvouch-{VERSION}-{}", target.triple);
    let staging = Staging::new()?;
    contents.put_in(&staging, &format!("{name}/bin"), &format!("{name}/share/doc/toolvouch"))?;
    // The binary writes these, so it must be one that runs here.
    if target == Target::host()? {
        for (shell, path) in COMPLETIONS {
            let script = output_of(Command::new(binary).args(["completions", shell]))?;
            staging.write(&format!("{name}/share/{path}"), script)?;
        }
        run(Command::new(binary)
            .arg("man")
            .arg(staging.path().join(&name).join("share/man/man1")))?;
    }
    let (extension, packer) = match target.is_windows() {
        true => ("zip", &["python3", "-m", "zipfile", "--create"][..]),
        false => ("tar.gz", &["tar", "--numeric-owner", "-czf"][..]),
    };
    let file_name = format!("{name}.{extension}");
    let archive = folder.join(&file_name);
    run(Command::new(packer[0])
        .args(&packer[1..])
        .arg(&archive)
        .arg(name)
        .current_dir(staging.path()))?;
    let checksum = Sha256::digest(fs::read(&archive)?);
    fs::write(folder.join(format!("{file_name}.sha256")), format!("{checksum:x}  {file_name}\n"))?;
    Ok(archive)
}
