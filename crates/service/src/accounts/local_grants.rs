//! A test account's grants in the user's data folder: encrypted, theirs alone, and locked across
//! processes.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use secrecy::{ExposeSecret, SecretString};
use tokio::time::{Instant, sleep};
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_core::words::shell_word;
use toolvouch_engine::accounts::{AccountContext, GrantStore, LockedGrants, StoredGrants};
use toolvouch_store::Keyring;

use crate::admin::key_file::KeyFile;
use crate::ids::hash;

const RETRY_INTERVAL: Duration = Duration::from_millis(10);
const MAX_WAIT: Duration = Duration::from_secs(150);

type Result<T> = std::result::Result<T, CallFailure>;

#[derive(Clone)]
pub struct LocalData {
    /// None if the user has no data folder.
    pub folder: Option<PathBuf>,
    /// In place of a key file.
    pub key: Option<SecretString>,
}

pub struct LocalGrants {
    data: LocalData,
    account: String,
    /// What a person types to give consent.
    login: String,
}

impl LocalData {
    /// Nothing is read or made until the account signs in. `suite` is named in fixes.
    pub fn grants(&self, account: &str, suite: Option<&Path>) -> LocalGrants {
        let suite = suite
            .map(|path| format!(" --suite {}", shell_word(&path.to_string_lossy())))
            .unwrap_or_default();
        LocalGrants {
            data: self.clone(),
            account: account.into(),
            login: format!("toolvouch login {}{suite}", shell_word(account)),
        }
    }

    pub fn account_context(&self, account: &str, suite: Option<&Path>) -> AccountContext {
        AccountContext {
            grants: Arc::new(self.grants(account, suite)),
            variables: None,
            generated: Err(
                "Give it a `username`, and a `password` such as \"${TEST_PASSWORD}\".".to_owned()
            ),
        }
    }
}

struct Open {
    /// The system lets the lock go when this is closed, also in a crash.
    _lock: File,
    path: PathBuf,
    keys: Keyring,
    account: String,
    login: String,
}

fn unusable(path: &Path, error: impl std::fmt::Display) -> CallFailure {
    let message = format!("Grants cannot be stored in {} ({error})", path.display());
    CallFailure::new(
        Cause::Checker,
        message,
        "Set `TOOLVOUCH_DATA` to a folder that this user may write to.",
    )
}

impl LocalGrants {
    pub async fn forget(&self) -> Result<()> {
        self.open().await?.write(&StoredGrants::default()).await
    }

    async fn open(&self) -> Result<Open> {
        let folder = self
            .data
            .folder
            .as_ref()
            .ok_or_else(|| unusable("a data folder".as_ref(), "this user has none"))?;
        let folder = folder.join("grants");
        let path = folder.join(hash(&self.account));
        let lock = toolvouch_fs::create_private_folder(&folder)
            .and_then(|()| toolvouch_fs::open_or_create_private(&path.with_extension("lock")));
        let lock = lock.map_err(|error| unusable(&folder, error))?;
        let deadline = Instant::now() + MAX_WAIT;
        loop {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(unusable(&folder, error)),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    sleep(RETRY_INTERVAL).await
                }
                Err(TryLockError::WouldBlock) => {
                    let message =
                        format!("Another sign-in of `{}` is still in progress", self.account);
                    return Err(CallFailure::new(
                        Cause::Checker,
                        message,
                        "Look for a toolvouch process that is stopped or stuck.",
                    ));
                }
            }
        }
        let mut file = KeyFile::read(&folder).map_err(|error| unusable(&folder, error))?;
        if file.keys.is_empty() && self.data.key.is_none() {
            file.create().map_err(|error| unusable(&folder, error))?;
        }
        let current = self.data.key.as_ref().or(file.keys.first());
        let keys = Keyring::new(
            current.ok_or_else(|| unusable(&folder, "its key file is empty"))?,
            &file.keys,
        );
        Ok(Open {
            _lock: lock,
            path,
            keys,
            account: self.account.clone(),
            login: self.login.clone(),
        })
    }
}

impl GrantStore for LocalGrants {
    fn lock(&self) -> BoxFuture<'_, Result<Box<dyn LockedGrants>>> {
        Box::pin(async { Ok(Box::new(self.open().await?) as Box<dyn LockedGrants>) })
    }

    fn how_to_consent(&self) -> BoxFuture<'_, Result<String>> {
        let fix = format!(
            "Run `{}`, and sign in as the test user at the link that it prints. This is needed only once.",
            self.login
        );
        Box::pin(async { Ok(fix) })
    }

    fn how_to_unpin(&self) -> String {
        format!("run `{} --forget`", self.login)
    }
}

impl Open {
    /// The file is the key's id, a line break, and the ciphertext.
    fn decrypt(&self, bytes: &[u8]) -> Option<SecretString> {
        let (id, ciphertext) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n')?);
        self.keys.decrypt(str::from_utf8(id).ok()?, &self.account, &ciphertext[1..]).ok()
    }

    fn replace(&self, stored: &StoredGrants) -> io::Result<()> {
        let folder = self.path.with_file_name("");
        let mut draft = toolvouch_fs::private_draft(&folder)?;
        writeln!(draft, "{}", self.keys.current_id())?;
        draft.write_all(&self.keys.encrypt(&self.account, stored.to_text().expose_secret()))?;
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        toolvouch_fs::sync_folder(&folder)
    }
}

impl LockedGrants for Open {
    fn read(&mut self) -> BoxFuture<'_, Result<StoredGrants>> {
        Box::pin(async {
            match fs::read(&self.path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    Ok(StoredGrants::default())
                }
                Err(error) => Err(unusable(&self.path, error)),
                Ok(bytes) => {
                    StoredGrants::from_text(Some(self.decrypt(&bytes).ok_or_else(|| {
                        CallFailure::new(
                            Cause::Checker,
                            format!(
                                "The grants of `{}` are damaged, or encrypted with a different key",
                                self.account
                            ),
                            format!(
                                "Restore `TOOLVOUCH_SECRET_KEY` if it was set, or run `{} --forget`.",
                                self.login
                            ),
                        )
                    })?))
                }
            }
        })
    }

    fn write<'a>(&'a mut self, stored: &'a StoredGrants) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { self.replace(stored).map_err(|error| unusable(&self.path, error)) })
    }
}
