//! The cache folder. An entry is built aside and renamed into place, so it is there whole or not at
//! all.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

use crate::Fault;

/// No installation takes this long, so a staging folder of this age was left by a process that was
/// killed.
const ABANDONED: Duration = Duration::from_secs(24 * 60 * 60);

/// A file name that stands for these parts.
pub fn key<Part: AsRef<[u8]>>(parts: impl IntoIterator<Item = Part>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(part.as_ref().len().to_le_bytes());
        hash.update(part);
    }
    format!("{:x}", hash.finalize())[..32].to_owned()
}

/// Private, since private packages are kept here.
pub fn make_folder(path: &Path) -> Result<(), Fault> {
    toolvouch_fs::create_private_folder(path).map_err(Fault::at(path))
}

pub fn staging(cache: &Path) -> Result<TempDir, Fault> {
    let folder = cache.join("staging");
    make_folder(&folder)?;
    remove_abandoned(&folder);
    TempDir::new_in(&folder).map_err(Fault::at(&folder))
}

pub fn remove_abandoned(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in entries.filter(|path| age(path).is_some_and(|age| age > ABANDONED)) {
        // Another process may be removing it too.
        let _ = fs::remove_dir_all(path);
    }
}

pub fn age(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}

/// If another process got there first, its entry stays.
pub fn publish(staged: &Path, target: &Path) -> Result<(), Fault> {
    make_folder(parent(target))?;
    toolvouch_fs::rename_folder(staged, target)
        .or_else(|error| if target.exists() { Ok(()) } else { Err(Fault::at(target)(error)) })
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Fault> {
    make_folder(parent(path))?;
    let mut file = NamedTempFile::new_in(parent(path)).map_err(Fault::at(path))?;
    file.write_all(bytes.as_ref()).map_err(Fault::at(path))?;
    file.persist(path).map(drop).map_err(|failure| Fault::at(path)(failure.error))
}

/// Prevents tasks and processes from repeating the same download. The lock is released when the
/// file is dropped.
pub async fn lock(cache: &Path, key: &str) -> Result<File, Fault> {
    let path = cache.join("locks").join(key);
    make_folder(parent(&path))?;
    let file = File::create(&path).map_err(Fault::at(&path))?;
    // Where the file system has no locks, the renames still keep the cache whole.
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(file)
}

/// For work on many files, which would hold up the runtime's other tasks.
pub async fn off_thread<T: Send + 'static, E: From<Fault> + Send + 'static>(
    path: PathBuf,
    work: impl FnOnce(&Path) -> Result<T, E> + Send + 'static,
) -> Result<T, E> {
    let place = path.clone();
    let task = tokio::task::spawn_blocking(move || work(&place));
    task.await.map_err(|error| Fault::at(&path)(error.into()))?
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
