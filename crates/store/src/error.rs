//! Why the store could not do something.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Database(#[from] sqlx::Error),
    #[error("it was written by a newer version of toolvouch (format {0})")]
    TooNew(i64),
    #[error("its tables could not be brought up to date: {0}")]
    Migration(sqlx::migrate::MigrateError),
    #[error("it holds secrets that were encrypted under another key ({0})")]
    UnknownKey(String),
    #[error("an encrypted value has been changed or moved")]
    Tampered,
    #[error("it holds data already")]
    NotEmpty,
}

impl From<sqlx::migrate::MigrateError> for Error {
    fn from(error: sqlx::migrate::MigrateError) -> Self {
        match error {
            sqlx::migrate::MigrateError::VersionMissing(version) => Self::TooNew(version),
            other => Self::Migration(other),
        }
    }
}
