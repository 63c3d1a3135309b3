//! Opens a database, and brings its tables up to date.

use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AnyPool, Connection, SqlStr};
use toolvouch_core::words::percent_encode;

use crate::sql::{Link, Sql};
use crate::{Error, Result};

const MIGRATIONS: &[(&str, &str)] = &[
    ("start", include_str!("../migrations/0001_start.sql")),
    ("health", include_str!("../migrations/0002_health.sql")),
    ("monitoring", include_str!("../migrations/0003_monitoring.sql")),
    ("accounts", include_str!("../migrations/0004_accounts.sql")),
    ("snapshots", include_str!("../migrations/0005_snapshots.sql")),
    ("pruned totals", include_str!("../migrations/0006_pruned_totals.sql")),
    ("alert recipients", include_str!("../migrations/0007_alert_recipients.sql")),
    ("allowed uses", include_str!("../migrations/0008_allowed_uses.sql")),
    ("merged tools", include_str!("../migrations/0009_merged_tools.sql")),
    ("run selection", include_str!("../migrations/0010_run_selection.sql")),
    ("connector status", include_str!("../migrations/0011_connector_status.sql")),
    ("run task", include_str!("../migrations/0012_run_task.sql")),
];
const POOL_TIMEOUT: Duration = Duration::from_secs(15);

/// It has no `Debug`, since a URL may hold a password.
#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(String),
}

#[derive(Clone)]
pub struct Store {
    readers: AnyPool,
    /// SQLite has one writer at a time, and a queue for it is fairer than its own busy wait.
    writers: AnyPool,
    is_sqlite: bool,
}

/// A node that is paused must not keep its locks past its lease.
const POSTGRES_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '8s'";
const SQLITE_SETTINGS: &str =
    "PRAGMA busy_timeout = 15000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
/// Waiting for the disk is most of a quick call's time, and this data need not survive a power cut.
const TEMPORARY_SETTINGS: &str =
    "PRAGMA busy_timeout = 15000; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF";
/// With a write-ahead log, a commit could succeed and the file still lack it, if the disk filled up
/// in between.
const BACKUP_SETTINGS: &str =
    "PRAGMA busy_timeout = 15000; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = FULL";

fn sqlite_url(path: &Path) -> String {
    format!("sqlite:{}?mode=rwc", percent_encode(&path.to_string_lossy()))
}

fn pool_options(size: u32, settings: &'static str) -> AnyPoolOptions {
    let options = AnyPoolOptions::new().max_connections(size).acquire_timeout(POOL_TIMEOUT);
    options.after_connect(move |connection, _| {
        Box::pin(async move { sqlx::raw_sql(settings).execute(connection).await.map(drop) })
    })
}

/// A pool would try again until its time is up, and then say only that.
async fn try_connecting(url: &str, settings: &'static str) -> Result<()> {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await?;
    let applied = sqlx::raw_sql(settings).execute(&mut connection).await;
    let closed = connection.close().await;
    Ok(applied.and(closed)?)
}

impl Store {
    /// Leaves its tables as they are. Call [`Self::migrate`] before any query that needs today's.
    pub async fn connect(location: &Location) -> Result<Self> {
        match location {
            Location::Sqlite(path) => Self::connect_to_sqlite(path, SQLITE_SETTINGS).await,
            Location::Postgres(url) => {
                try_connecting(url, POSTGRES_SETTINGS).await?;
                let pool = pool_options(10, POSTGRES_SETTINGS).connect_lazy(url)?;
                Ok(Self { readers: pool.clone(), writers: pool, is_sqlite: false })
            }
        }
    }

    /// For a file that is deleted when the process ends.
    pub async fn connect_temporary(path: &Path) -> Result<Self> {
        Self::connect_to_sqlite(path, TEMPORARY_SETTINGS).await
    }

    /// A new file with the empty tables of `format`.
    pub async fn create_backup(path: &Path, format: usize) -> Result<Self> {
        let store = Self::connect_to_sqlite(path, BACKUP_SETTINGS).await?;
        store.migrate_to(format).await?;
        Ok(store)
    }

    async fn connect_to_sqlite(path: &Path, settings: &'static str) -> Result<Self> {
        let url = sqlite_url(path);
        try_connecting(&url, settings).await?;
        let options = |size| pool_options(size, settings).test_before_acquire(false);
        let writers = options(1).connect(&url).await?;
        Ok(Self { readers: options(4).connect_lazy(&url)?, writers, is_sqlite: true })
    }

    /// How many migrations it has had: 0 for an empty database. One of a newer version is an error.
    pub async fn format(&self) -> Result<usize> {
        let find_table = match self.is_sqlite {
            true => sql!("SELECT name FROM sqlite_master WHERE name = '_sqlx_migrations'"),
            false => sql!("SELECT 'found' WHERE to_regclass('_sqlx_migrations') IS NOT NULL"),
        };
        let mut sql = self.read().await?;
        if sql.first::<String>(find_table).await?.is_none() {
            return Ok(0);
        }
        let latest = sql!("SELECT version FROM _sqlx_migrations ORDER BY version DESC LIMIT 1");
        let latest: i64 = sql.first(latest).await?.unwrap_or(0);
        usize::try_from(latest)
            .ok()
            .filter(|format| *format <= MIGRATIONS.len())
            .ok_or(Error::TooNew(latest))
    }

    pub async fn migrate(&self) -> Result<()> {
        self.migrate_to(MIGRATIONS.len()).await
    }

    async fn migrate_to(&self, format: usize) -> Result<()> {
        let migrations = MIGRATIONS.iter().take(format).zip(1..).map(|((name, sql), version)| {
            Migration::new(
                version,
                (*name).into(),
                MigrationType::Simple,
                SqlStr::from_static(sql),
                false,
            )
        });
        Ok(Migrator::with_migrations(migrations.collect()).run(&self.writers).await?)
    }

    /// Whether other nodes can be using it.
    pub fn is_shared(&self) -> bool {
        !self.is_sqlite
    }

    pub async fn read(&self) -> Result<Sql> {
        Ok(Sql(Link::Plain(self.readers.acquire().await?)))
    }

    /// A transaction, which is undone unless it is committed.
    pub async fn write(&self) -> Result<Sql> {
        let begin = if self.is_sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" };
        Ok(Sql(Link::Transaction(self.writers.begin_with(begin).await?)))
    }

    /// A view of one moment, which holds no writer up.
    pub(crate) async fn snapshot(&self) -> Result<Sql> {
        let begin = if self.is_sqlite {
            "BEGIN"
        } else {
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        };
        Ok(Sql(Link::Transaction(self.readers.begin_with(begin).await?)))
    }

    /// SQLite folds its journal into the main file when the last connection closes.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }
}
