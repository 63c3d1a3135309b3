//! Where the keys of sealed data come from: a variable, or else a file in the data folder.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use secrecy::{ExposeSecret, SecretString};
use toolvouch_engine::files::{self, FileError};

use crate::ids::new_credential;

/// Its first line is the current key. The earlier ones follow, since backups from before a rotation
/// need them.
pub struct KeyFile {
    path: PathBuf,
    pub keys: Vec<SecretString>,
}

impl KeyFile {
    pub fn path_in(folder: &Path) -> PathBuf {
        folder.join("secret.key")
    }

    /// A missing file has no keys.
    pub fn read(folder: &Path) -> Result<Self, FileError> {
        let path = Self::path_in(folder);
        let text = match files::read_text(&path) {
            Err(FileError::Missing) => String::new(),
            read => read?,
        };
        Ok(Self { path, keys: text.split_whitespace().map(Into::into).collect() })
    }

    /// If several processes start at once in a new folder, all of them use the first one's key.
    pub fn create(&mut self) -> Result<(), FileError> {
        self.keys = vec![new_credential().into()];
        match self.draft().and_then(|draft| Ok(draft.persist_noclobber(&self.path)?)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                return Err(FileError::Unreadable(error));
            }
            _ => {}
        }
        *self = Self::read(self.folder())?;
        Ok(())
    }

    /// The new key is on disk before anything is encrypted under it.
    pub fn add_key(&mut self) -> io::Result<()> {
        self.keys.insert(0, new_credential().into());
        self.replace()
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn replace(&self) -> io::Result<()> {
        self.draft()?.persist(&self.path)?;
        toolvouch_fs::sync_folder(self.folder())
    }

    fn draft(&self) -> io::Result<tempfile::NamedTempFile> {
        let mut draft = toolvouch_fs::private_draft(self.folder())?;
        self.keys.iter().try_for_each(|key| writeln!(draft, "{}", key.expose_secret()))?;
        draft.as_file().sync_all()?;
        Ok(draft)
    }
}
