//! A server's data as its operator handles it: where it is, and its keys.

mod backup;

use std::path::{Path, PathBuf};

use secrecy::{ExposeSecret, SecretString};
use toolvouch_store::{Error as StoreError, Keyring, Location, Store};

use super::key_file::KeyFile;

const MIN_KEY_LENGTH: usize = 16;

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
            "Check the path, its write permissions, and the free space.",
        )
    }
}

const KEY_FIX: &str = "Give it the `secret.key` file or the `TOOLVOUCH_SECRET_KEY` that it was started with. To change \
    the key, also set the old one as `TOOLVOUCH_OLD_SECRET_KEYS`.";

impl From<StoreError> for DataError {
    fn from(error: StoreError) -> Self {
        let fix = match &error {
            _ if error.is_disk_full() => "Free some space on the database's disk.",
            _ if error.is_damage() => "Restore a backup into a new folder.",
            StoreError::TooNew(_) => "Use that version of toolvouch, or restore a backup.",
            StoreError::UnknownKey(_) | StoreError::Tampered => KEY_FIX,
            StoreError::NotEmpty => "Restore into a new folder, or an empty database.",
            _ => "Check `--data` or `--database`, and that the database is running.",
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
    /// It is deleted when the process ends.
    pub is_temporary: bool,
}

impl Data {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self {
            folder,
            database: None,
            key: None,
            old_keys: Vec::new(),
            rotates_key: false,
            is_temporary: false,
        }
    }

    fn location(&self) -> Result<Location, DataError> {
        let Some(url) = self.database.as_ref().map(ExposeSecret::expose_secret) else {
            return Ok(Location::Sqlite(self.folder.join("toolvouch.db")));
        };
        match url.split_once(':') {
            Some(("postgres" | "postgresql", _)) => Ok(Location::Postgres(url.to_owned())),
            Some(("sqlite", path)) if !path.contains('?') && !has_scheme(path) => {
                Ok(Location::Sqlite(path.strip_prefix("//").unwrap_or(path).into()))
            }
            _ => Err(DataError::usage(
                "`--database` is not a valid database URL",
                "Write `postgres://USER:PASSWORD@HOST/NAME`, or `sqlite:PATH`.",
            )),
        }
    }

    /// Whether other nodes can be using its database.
    pub fn is_shared(&self) -> bool {
        matches!(self.location(), Ok(Location::Postgres(_)))
    }

    /// None for PostgreSQL.
    pub(crate) fn database_file(&self) -> Option<PathBuf> {
        match self.location() {
            Ok(Location::Sqlite(path)) => Some(path),
            _ => None,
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
        toolvouch_fs::create_private_folder(&self.folder)
            .map_err(|error| DataError::file(&self.folder, error))
    }

    /// Leaves its tables as they are.
    async fn connect(&self) -> Result<Store, DataError> {
        let location = self.location()?;
        if let Location::Sqlite(path) = &location {
            self.create_folder()?;
            // SQLite would let everybody read it, and gives its journal the same permissions.
            toolvouch_fs::open_or_create_private(path)
                .map_err(|error| DataError::file(path, error))?;
            if self.is_temporary {
                return Ok(Store::connect_temporary(path).await?);
            }
        }
        Ok(Store::connect(&location).await?)
    }

    pub(crate) async fn open_store(&self) -> Result<Store, DataError> {
        let store = self.connect().await?;
        store.migrate().await?;
        Ok(store)
    }

    /// Also moves whatever is under an old key to the current one. Without the right key, nothing
    /// is written.
    pub(crate) async fn open_with_keys(&self) -> Result<(Store, Keyring), DataError> {
        self.check_key_variable()?;
        let store = self.connect().await?;
        // Before the key file is read: a node that starts beside this one writes its file first.
        let needed = if store.format().await? == 0 {
            Vec::new()
        } else {
            store.read().await?.key_ids().await?
        };
        let keys = match self.keyring(&needed) {
            Ok(keys) => keys,
            Err(error) => {
                store.close().await;
                return Err(error);
            }
        };
        store.migrate().await?;
        let mut sql = store.write().await?;
        let moved = sql.move_to_current_key(&keys).await?;
        sql.commit().await?;
        if moved > 0 {
            tracing::info!("Everything is now encrypted with the key {}", keys.current_id());
        }
        Ok((store, keys))
    }

    fn check_key_variable(&self) -> Result<(), DataError> {
        match &self.key {
            Some(key) if key.expose_secret().len() < MIN_KEY_LENGTH => Err(DataError::usage(
                format!("`TOOLVOUCH_SECRET_KEY` has fewer than {MIN_KEY_LENGTH} characters"),
                "Make one with `openssl rand -base64 32`.",
            )),
            Some(_) if self.rotates_key => Err(DataError::usage(
                "`--rotate-key` changes the key file, but the key is `TOOLVOUCH_SECRET_KEY`",
                "Set that to a new key, and `TOOLVOUCH_OLD_SECRET_KEYS` to the old one.",
            )),
            _ => Ok(()),
        }
    }

    /// Creates or rotates the key file, but only if each of the `needed` key ids is at hand.
    fn keyring(&self, needed: &[String]) -> Result<Keyring, DataError> {
        let path = KeyFile::path_in(&self.folder);
        let mut file =
            KeyFile::read(&self.folder).map_err(|error| DataError::file(&path, error))?;
        let all_keys = |file: &KeyFile| -> Vec<_> {
            self.key.iter().chain(&file.keys).chain(&self.old_keys).cloned().collect()
        };
        let at_hand: Vec<_> = all_keys(&file).iter().map(Keyring::id_of).collect();
        let has_no_key = self.key.is_none() && file.keys.is_empty();
        match needed.iter().find(|id| !at_hand.contains(id)) {
            Some(_) if has_no_key => {
                let message =
                    format!("The database is encrypted, and there is no key at {}", path.display());
                return Err(DataError::new(message, KEY_FIX));
            }
            Some(id) => return Err(StoreError::UnknownKey(id.clone()).into()),
            None if has_no_key => {
                self.create_folder()?;
                file.create().map_err(|error| DataError::file(&path, error))?;
            }
            None if self.rotates_key => {
                file.add_key().map_err(|error| DataError::file(&path, error))?
            }
            None => {}
        }
        let all = all_keys(&file);
        let (current, others) =
            all.split_first().ok_or_else(|| DataError::file(&path, "it is empty"))?;
        Ok(Keyring::new(current, others))
    }
}

/// As `:memory:` and `file:name` have. A Windows drive is none.
fn has_scheme(path: &str) -> bool {
    path.contains(':') && !(cfg!(windows) && Path::new(path.trim_start_matches('/')).is_absolute())
}
