//! Why the store could not do something.

use sqlx::migrate::MigrateError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Database(#[from] sqlx::Error),
    #[error("it was written by a newer version of toolvouch (format {0})")]
    TooNew(i64),
    #[error("its tables could not be migrated: {0}")]
    Migration(MigrateError),
    #[error("it contains secrets that were encrypted with a different key ({0})")]
    UnknownKey(String),
    #[error("an encrypted value has been changed or moved")]
    Tampered,
    #[error("it already contains data")]
    NotEmpty,
    #[error("it is damaged ({0})")]
    Damaged(String),
}

impl Error {
    pub fn is_disk_full(&self) -> bool {
        // SQLITE_FULL, SQLITE_IOERR_SHMSIZE, and PostgreSQL's `disk_full`.
        self.has_code(&["13", "4874", "53100"])
    }

    pub fn is_damage(&self) -> bool {
        // SQLITE_CORRUPT and SQLITE_NOTADB.
        matches!(self, Self::Damaged(_)) || self.has_code(&["11", "26"])
    }

    fn has_code(&self, codes: &[&str]) -> bool {
        let (Self::Database(error)
        | Self::Migration(
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _),
        )) = self
        else {
            return false;
        };
        error
            .as_database_error()
            .and_then(|error| error.code())
            .is_some_and(|code| codes.contains(&&*code))
    }
}

impl From<MigrateError> for Error {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(version) => Self::TooNew(version),
            other => Self::Migration(other),
        }
    }
}
