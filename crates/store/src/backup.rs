//! A backup is a SQLite file, whichever database it came from, so restoring one also moves between
//! the two.

use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{Column, Row};

use crate::sql::{Param, Statement};
use crate::{Error, Result, Store};

impl Store {
    /// Copies one moment of this store into an empty one. One of the two must be SQLite. Returns
    /// how many rows.
    pub async fn copy_into(&self, target: &Store) -> Result<u64> {
        let sqlite = if self.is_shared() { target } else { self };
        let tables = sql!(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE '%sqlx%' AND name NOT LIKE 'sqlite%'"
        );
        let tables: Vec<String> = sqlite.read().await?.all(tables).await?;
        let mut source = self.snapshot().await?;
        let mut target = target.write().await?;
        if target.has_workspaces().await? {
            return Err(Error::NotEmpty);
        }
        let mut copied = 0;
        for table in tables.iter().map(|table| quoted(table)) {
            let mut rows =
                source.rows(Statement::default().with(&format!("SELECT * FROM {table}"), []));
            while let Some(row) = rows.try_next().await? {
                copied += target.run(insertion(&table, &row)?).await?;
            }
        }
        target.commit().await?;
        Ok(copied)
    }

    /// Reads every page of a SQLite file.
    pub async fn check_integrity(&self) -> Result<()> {
        match self.read().await?.first::<String>(sql!("PRAGMA integrity_check(1)")).await? {
            Some(problem) if problem != "ok" => Err(Error::Damaged(problem.replace('\n', " "))),
            _ => Ok(()),
        }
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A null is left out, since it does not say what type it is.
fn insertion(table: &str, row: &AnyRow) -> Result<Statement> {
    let mut columns = Vec::new();
    let mut values = Vec::new();
    for (at, column) in row.columns().iter().enumerate() {
        let value = (row.try_get::<Option<i64>, _>(at).map(|number| number.map(Param::from)))
            .or_else(|_| row.try_get::<Option<String>, _>(at).map(|text| text.map(Param::from)))
            .or_else(|_| {
                row.try_get::<Option<Vec<u8>>, _>(at).map(|bytes| bytes.map(Param::from))
            })?;
        if let Some(value) = value {
            columns.push(quoted(column.name()));
            values.push(value);
        }
    }
    Ok(Statement::insert(table, &columns.iter().map(String::as_str).collect::<Vec<_>>(), values))
}
