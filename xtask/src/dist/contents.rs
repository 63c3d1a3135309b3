//! What every package has, and the folder in which one is put together.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::licences;
use crate::repository::{self, VERSION};
use crate::shell::root;
use crate::targets::Target;

pub const SUMMARY: &str =
    "Tests that an AI agent's tools work: MCP servers, JavaScript tools and npm packages";

pub struct Contents<'a> {
    pub binary: &'a Path,
    pub target: Target,
    third_party_licences: String,
}

impl<'a> Contents<'a> {
    pub fn new(binary: &'a Path, target: Target) -> Result<Self> {
        Ok(Self { binary, target, third_party_licences: licences::notice(target.triple)? })
    }

    /// Both folders are inside `staging`.
    pub fn put_in(&self, staging: &Staging, programs: &str, licences: &str) -> Result<()> {
        let program =
            staging.copy(self.binary, &format!("{programs}/{}", self.target.program_name()))?;
        fs::set_permissions(program, fs::Permissions::from_mode(0o755))?;
        staging.copy(&root().join("LICENSE"), &format!("{licences}/LICENSE"))?;
        staging
            .write(&format!("{licences}/THIRD-PARTY-LICENSES"), &self.third_party_licences)
            .map(drop)
    }
}

/// The page of a package on its registry.
pub fn readme() -> Result<String> {
    let text = fs::read_to_string(root().join("packages/README.md"))?;
    Ok(format!(
        "{text}\nThe [manual]({}/blob/v{VERSION}/docs/README.md) has the rest.\n",
        repository::URL
    ))
}

pub struct Staging(TempDir);

impl Staging {
    pub fn new() -> Result<Self> {
        Ok(Self(TempDir::new()?))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path().join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&path, content)?;
        Ok(path)
    }

    pub fn copy(&self, file: &Path, name: &str) -> Result<PathBuf> {
        self.write(name, fs::read(file)?)
    }

    /// The files directly in `folder`.
    pub fn copy_files(&self, folder: &Path, into: &str) -> Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                self.copy(&entry.path(), &format!("{into}/{}", entry.file_name().display()))?;
            }
        }
        Ok(())
    }
}
