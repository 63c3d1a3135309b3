//! A server's data as its operator handles it: where it is, its keys, and backups.

use std::fs;
use std::path::{Path, PathBuf};

use secrecy::{ExposeSecret, SecretString};
use toolvouch_store::{Error as StoreError, Keyring, Location, Store};

use crate::key_file::KeyFile;

const SHORTEST_KEY: usize = 16;

/// Something that the operator must put right.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct DataError {
    pub message: String,
    pub fix: String,
    /// It is what was asked for that is wrong, and not the state of the machine.
    pub is_usage: bool,
}

impl DataError {
    fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), fix: fix.into(), is_usage: false }
    }

    fn usage(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { is_usage: true, ..Self::new(message, fix) }
    }

    fn file(path: &Path, error: impl std::fmt::Display) -> Self {
        Self::new(
            format!("{} cannot be used: {error}", path.display()),
            "Check the path, and who may write there.",
        )
    }
}

impl From<StoreError> for DataError {
    fn from(error: StoreError) -> Self {
        let fix = match &error {
            StoreError::TooNew(_) => "Use that version of toolvouch, or restore a backup.",
            StoreError::UnknownKey(_) | StoreError::Tampered => {
                "Give it the `secret.key` file or the `TOOLVOUCH_SECRET_KEY` that it was started with. To change the key, \
                 also set the old one as `TOOLVOUCH_OLD_SECRET_KEYS`."
            }
            StoreError::NotEmpty => "Restore into a new folder, or an empty database.",
            StoreError::Database(_) | StoreError::Migration(_) => {
                "Check `--data` or `--database`, and that the database is running."
            }
        };
        Self::new(format!("The database cannot be used: {error}"), fix)
    }
}

pub struct Data {
    /// It holds the key file, and by default the database.
    pub folder: PathBuf,
    pub database: Option<SecretString>,
    pub key: Option<SecretString>,
    pub old_keys: Vec<SecretString>,
    pub rotates_key: bool,
}

impl Data {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder, database: None, key: None, old_keys: Vec::new(), rotates_key: false }
    }

    fn location(&self) -> Result<Location, DataError> {
        let Some(url) = self.database.as_ref().map(ExposeSecret::expose_secret) else {
            return Ok(Location::Sqlite(self.folder.join("toolvouch.db")));
        };
        match url.split_once(':') {
            Some(("postgres" | "postgresql", _)) => Ok(Location::Postgres(url.to_owned())),
            Some(("sqlite", path)) if !path.contains(['?', ':']) => {
                Ok(Location::Sqlite(path.strip_prefix("//").unwrap_or(path).into()))
            }
            _ => Err(DataError::usage(
                "`--database` is no URL of a database",
                "Write `postgres://USER:PASSWORD@HOST/NAME`, or `sqlite:PATH`.",
            )),
        }
    }

    /// For commands that would only mislead if they made an empty database at a mistyped path.
    pub fn require_existing(&self) -> Result<(), DataError> {
        match self.location()? {
            Location::Sqlite(path) if !path.is_file() => Err(DataError::new(
                format!("There is no database at {}", path.display()),
                "Pass the `--data` or `--database` that the server uses.",
            )),
            _ => Ok(()),
        }
    }

    fn create_folder(&self) -> Result<(), DataError> {
        let mut builder = fs::DirBuilder::new();
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder).map_err(|error| DataError::file(&self.folder, error))
    }

    pub(crate) async fn open_store(&self) -> Result<Store, DataError> {
        let location = self.location()?;
        if let Location::Sqlite(path) = &location {
            self.create_folder()?;
            // SQLite would let everybody read it, and gives its journal the same permissions.
            let mut options = fs::File::options();
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            options.create(true).append(true).open(path).map_err(|error| DataError::file(path, error))?;
        }
        Ok(Store::open(&location).await?)
    }

    /// Also moves whatever is under an old key to the current one.
    pub(crate) async fn open_keys(&self, store: &Store) -> Result<Keyring, DataError> {
        let path = KeyFile::path_in(&self.folder);
        let mut file = KeyFile::read(&self.folder).map_err(|error| DataError::file(&path, error))?;
        match &self.key {
            Some(key) if key.expose_secret().len() < SHORTEST_KEY => {
                return Err(DataError::usage(
                    format!("`TOOLVOUCH_SECRET_KEY` has fewer than {SHORTEST_KEY} characters"),
                    "Make one with `openssl rand -base64 32`.",
                ));
            }
            Some(_) if self.rotates_key => {
                return Err(DataError::usage(
                    "`--rotate-key` changes the key file, but the key is `TOOLVOUCH_SECRET_KEY`",
                    "Set that to a new key, and `TOOLVOUCH_OLD_SECRET_KEYS` to the old one.",
                ));
            }
            Some(_) => {}
            None if file.keys.is_empty() => {
                self.create_folder()?;
                file.create().map_err(|error| DataError::file(&path, error))?;
            }
            None if self.rotates_key => file.add_key().map_err(|error| DataError::file(&path, error))?,
            None => {}
        }
        let all: Vec<_> = self.key.iter().chain(&file.keys).chain(&self.old_keys).cloned().collect();
        let (current, others) = all.split_first().ok_or_else(|| DataError::file(&path, "it is empty"))?;
        let keys = Keyring::new(current, others);
        let mut sql = store.write().await?;
        let moved = sql.move_to_current_key(&keys).await?;
        sql.commit().await?;
        if moved > 0 {
            tracing::info!("Everything is now encrypted under the key {}", keys.current_id());
        }
        file.drop_old_keys().map_err(|error| DataError::file(&path, error))?;
        Ok(keys)
    }

    /// Safe beside a running server. Returns how many rows it copied.
    pub async fn back_up(&self, file: &Path) -> Result<u64, DataError> {
        self.require_existing()?;
        if file.exists() {
            return Err(DataError::usage(format!("{} exists already", file.display()), "Name a new file."));
        }
        // Under another name until it is whole.
        let folder =
            std::path::absolute(file).map_err(|error| DataError::file(file, error))?.with_file_name("");
        let draft = tempfile::NamedTempFile::new_in(folder).map_err(|error| DataError::file(file, error))?;
        let copied =
            copy(self.open_store().await?, Store::open(&Location::Sqlite(draft.path().to_owned())).await?)
                .await?;
        draft.persist_noclobber(file).map_err(|error| DataError::file(file, error))?;
        Ok(copied)
    }

    pub async fn restore(&self, file: &Path) -> Result<u64, DataError> {
        // Opening brings its tables up to date, and the backup itself must stay as it is.
        let draft =
            tempfile::NamedTempFile::new().map_err(|error| DataError::file(&std::env::temp_dir(), error))?;
        fs::File::open(file)
            .and_then(|mut backup| std::io::copy(&mut backup, &mut draft.as_file()))
            .map_err(|error| DataError::file(file, error))?;
        let no_backup = |reason: String| {
            DataError::usage(
                format!("{} is no backup: {reason}", file.display()),
                "Name a file from `toolvouch backup`.",
            )
        };
        let source = Store::open(&Location::Sqlite(draft.path().to_owned()))
            .await
            .map_err(|error| no_backup(error.to_string()))?;
        if source.read().await?.workspaces(None, 1).await?.is_empty() {
            return Err(no_backup("it holds no workspace".to_owned()));
        }
        copy(source, self.open_store().await?).await
    }
}

async fn copy(source: Store, target: Store) -> Result<u64, DataError> {
    let copied = source.copy_into(&target).await;
    source.close().await;
    target.close().await;
    Ok(copied?)
}
