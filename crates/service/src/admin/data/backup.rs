//! Writes a backup, and restores one. Either is done whole, or leaves nothing behind.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use toolvouch_store::{Error as StoreError, Location, Store};

use super::{Data, DataError};

const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";

impl Data {
    /// Safe beside a running server, even one of an older version: the database is not migrated,
    /// and the backup has the same format. Returns how many rows it copied.
    pub async fn back_up(&self, file: &Path) -> Result<u64, DataError> {
        self.require_existing()?;
        if file.exists() {
            return Err(DataError::usage(
                format!("{} already exists", file.display()),
                "Name a new file.",
            ));
        }
        let source = self.connect().await?;
        let written = write_backup(&source, file).await;
        source.close().await;
        written
    }

    pub async fn restore(&self, file: &Path) -> Result<u64, DataError> {
        // Opening brings its tables up to date, and the backup itself must stay as it is.
        let scratch =
            tempfile::tempdir().map_err(|error| DataError::file(&std::env::temp_dir(), error))?;
        let copy = scratch.path().join("backup.db");
        let mut backup = fs::File::open(file).map_err(|error| DataError::file(file, error))?;
        toolvouch_fs::open_or_create_private(&copy)
            .and_then(|mut copy| io::copy(&mut backup, &mut copy))
            .map_err(|error| {
                DataError::file(
                    if error.kind() == io::ErrorKind::StorageFull { &copy } else { file },
                    error,
                )
            })?;
        let source = open_backup(&copy, file).await?;

        let new_database = self.database_file().filter(|path| !path.exists());
        let restored = self.fill_from(&source).await;
        source.close().await;
        if let Some(path) = new_database.filter(|_| restored.is_err()) {
            remove_database(&path);
        }
        restored
    }

    async fn fill_from(&self, source: &Store) -> Result<u64, DataError> {
        let target = self.connect().await?;
        let filling = async {
            // Before the migration, so that a database that is refused stays as it was.
            if target.format().await? > 0 && target.read().await?.has_workspaces().await? {
                return Err(StoreError::NotEmpty);
            }
            target.migrate().await?;
            source.copy_into(&target).await
        };
        let copied = filling.await;
        target.close().await;
        Ok(copied?)
    }
}

async fn write_backup(source: &Store, file: &Path) -> Result<u64, DataError> {
    let format = source.format().await?;
    if format == 0 {
        return Err(DataError::new(
            "The database is empty",
            "Pass the `--data` or `--database` that the server uses.",
        ));
    }
    let unwritable = |error| DataError::file(file, error);
    let explain = |error: StoreError| match error.is_disk_full() {
        true => DataError::new(
            format!("{} was not written: its disk is full", file.display()),
            "Free some space there, or name a file on another disk.",
        ),
        false => error.into(),
    };
    // Under another name until it is whole.
    let folder = std::path::absolute(file).map_err(unwritable)?.with_file_name("");
    let draft = toolvouch_fs::private_draft(&folder).map_err(unwritable)?;
    let target = Store::create_backup(draft.path(), format).await.map_err(explain)?;
    let copied = source.copy_into(&target).await;
    target.close().await;
    let copied = copied.map_err(explain)?;
    draft.persist_noclobber(file).map_err(|error| unwritable(error.error))?;
    toolvouch_fs::sync_folder(&folder).map_err(unwritable)?;
    Ok(copied)
}

/// `copy` is ours to change. Errors name `file`, which it is a copy of.
async fn open_backup(copy: &Path, file: &Path) -> Result<Store, DataError> {
    let no_backup = |reason: &str| {
        DataError::usage(
            format!("{} is not a valid backup: {reason}", file.display()),
            "Name a file from `toolvouch backup`.",
        )
    };
    let damaged = |reason: String| {
        DataError::usage(
            format!("{} cannot be restored: {reason}", file.display()),
            "Copy the backup again, or use another one.",
        )
    };
    let explain = |error: StoreError| match error {
        error if error.is_damage() => damaged(error.to_string()),
        error if error.is_disk_full() => DataError::file(&std::env::temp_dir(), error),
        error => error.into(),
    };
    let (actual, declared) = sizes(copy).map_err(|error| DataError::file(copy, error))?;
    let declared = declared.ok_or_else(|| no_backup("it is not a SQLite file"))?;
    if actual < declared {
        return Err(damaged(format!("it is truncated, with {actual} of its {declared} bytes")));
    }
    let source = Store::connect(&Location::Sqlite(copy.to_owned())).await.map_err(explain)?;
    source.check_integrity().await.map_err(explain)?;
    if source.format().await? == 0 || !source.read().await?.has_workspaces().await? {
        return Err(no_backup("it contains no workspace"));
    }
    source.migrate().await.map_err(explain)?;
    Ok(source)
}

/// A file's size, and the size that its SQLite header declares. SQLite itself reads a short last
/// page as zeros.
fn sizes(path: &Path) -> io::Result<(u64, Option<u64>)> {
    let mut file = fs::File::open(path)?;
    let mut header = [0; 32];
    let has_header = file.read_exact(&mut header).is_ok() && header.starts_with(SQLITE_MAGIC);
    let page_bytes = match u16::from_be_bytes([header[16], header[17]]) {
        1 => 65_536,
        bytes => u64::from(bytes),
    };
    let pages = u32::from_be_bytes([header[28], header[29], header[30], header[31]]);
    Ok((file.metadata()?.len(), has_header.then_some(page_bytes * u64::from(pages))))
}

fn remove_database(path: &Path) {
    for suffix in ["", "-wal", "-shm"] {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        let _ = fs::remove_file(name);
    }
}
