//! The archive that people install from.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::shell::{self, output_of, root};
use crate::{licences, programs};

/// Each where its shell looks under a prefix such as `/usr/local`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/toolvouch"),
    ("zsh", "zsh/site-functions/_toolvouch"),
    ("fish", "fish/vendor_completions.d/toolvouch.fish"),
];

pub fn run() -> Result<()> {
    let archive = pack(&programs::toolvouch("release")?, &programs::built("dist", ""))?;
    println!("{}", archive.display());
    Ok(())
}

/// Writes the archive into `folder`, and tries what is in it.
pub fn pack(toolvouch: &Path, folder: &Path) -> Result<PathBuf> {
    let host = output_of(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let name = format!("toolvouch-{}-{}", env!("CARGO_PKG_VERSION"), host.trim());
    let staging = TempDir::new()?;
    let write = |path: &str, content: &[u8]| {
        let path = staging.path().join(&name).join(path);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&path, content).map(|()| path)
    };
    fs::copy(toolvouch, write("bin/toolvouch", b"")?).and_then(|_| {
        let binary = staging.path().join(&name).join("bin/toolvouch");
        fs::set_permissions(binary, std::os::unix::fs::PermissionsExt::from_mode(0o755))
    })?;
    for (shell, path) in COMPLETIONS {
        write(
            &format!("share/{path}"),
            output_of(Command::new(toolvouch).args(["completions", shell]))?.as_bytes(),
        )?;
    }
    shell::run(
        Command::new(toolvouch).arg("man").arg(staging.path().join(&name).join("share/man/man1")),
    )?;
    write("share/doc/toolvouch/LICENSE", &fs::read(root().join("LICENSE"))?)?;
    write("share/doc/toolvouch/THIRD-PARTY-LICENSES", licences::notice(host.trim())?.as_bytes())?;

    fs::create_dir_all(folder)?;
    let archive = folder.join(format!("{name}.tar.gz"));
    shell::run(
        Command::new("tar")
            .args(["--numeric-owner", "-czf"])
            .arg(&archive)
            .arg("-C")
            .arg(staging.path())
            .arg(name),
    )?;
    try_out(&archive)?;
    Ok(archive)
}

/// Installs it as the manual says, and checks a JavaScript tool with no variables and no other
/// program.
fn try_out(archive: &Path) -> Result<()> {
    let prefix = TempDir::new()?;
    shell::run(
        Command::new("tar")
            .arg("-xzf")
            .arg(archive)
            .args(["--strip-components", "1", "-C"])
            .arg(prefix.path()),
    )?;
    ensure!(
        prefix.path().join("share/man/man1/toolvouch-check.1").is_file(),
        "the man pages are missing"
    );
    let suite = root().join("examples/weather");
    let mut check = Command::new(prefix.path().join("bin/toolvouch"));
    output_of(
        check
            .args(["check", "--strict", "--only", "weather"])
            .arg(suite)
            .env_clear()
            .current_dir(&prefix),
    )
    .map(drop)
}
