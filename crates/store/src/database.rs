//! Opens a database, and brings its tables up to date.

use std::path::PathBuf;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyPool, SqlStr};
use toolvouch_core::words::percent_encode;

use crate::Result;
use crate::sql::{Link, Sql};

const MIGRATIONS: &[(&str, &str)] = &[
    ("start", include_str!("../migrations/0001_start.sql")),
    ("health", include_str!("../migrations/0002_health.sql")),
    ("monitoring", include_str!("../migrations/0003_monitoring.sql")),
    ("accounts", include_str!("../migrations/0004_accounts.sql")),
    ("snapshots", include_str!("../migrations/0005_snapshots.sql")),
];
const WAIT_FOR_A_CONNECTION: Duration = Duration::from_secs(15);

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

impl Store {
    pub async fn open(location: &Location) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let pool = |size| AnyPoolOptions::new().max_connections(size).acquire_timeout(WAIT_FOR_A_CONNECTION);
        let store = match location {
            Location::Postgres(url) => {
                // A pool would try again until its time is up, and then say only that.
                let first = <sqlx::AnyConnection as sqlx::Connection>::connect(url).await?;
                sqlx::Connection::close(first).await?;
                let pool = pool(10).after_connect(|connection, _| {
                    // A node that is paused must not keep its locks past its lease.
                    const SETTINGS: &str = "SET idle_in_transaction_session_timeout = '8s'";
                    Box::pin(async { sqlx::raw_sql(SETTINGS).execute(connection).await.map(drop) })
                });
                let pool = pool.connect_lazy(url)?;
                Self { readers: pool.clone(), writers: pool, is_sqlite: false }
            }
            Location::Sqlite(path) => {
                let url = format!("sqlite:{}?mode=rwc", percent_encode(&path.to_string_lossy()));
                let pool = |size| {
                    pool(size).test_before_acquire(false).after_connect(|connection, _| {
                        const SETTINGS: &str = "PRAGMA busy_timeout = 15000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
                        Box::pin(async { sqlx::raw_sql(SETTINGS).execute(connection).await.map(drop) })
                    })
                };
                let writers = pool(1).connect(&url).await?;
                Self { readers: pool(4).connect_lazy(&url)?, writers, is_sqlite: true }
            }
        };
        let migrations = MIGRATIONS.iter().zip(1..).map(|((name, sql), version)| {
            Migration::new(version, (*name).into(), MigrationType::Simple, SqlStr::from_static(sql), false)
        });
        Migrator::with_migrations(migrations.collect()).run(&store.writers).await?;
        Ok(store)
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
        let begin = if self.is_sqlite { "BEGIN" } else { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" };
        Ok(Sql(Link::Transaction(self.readers.begin_with(begin).await?)))
    }

    /// SQLite folds its journal into the main file when the last connection closes.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }
}
