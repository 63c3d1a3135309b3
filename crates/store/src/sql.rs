//! Statements and rows. Values always travel as parameters, never as part of a statement's text.

use futures_util::TryStreamExt;
use futures_util::stream::{self, BoxStream};
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::pool::PoolConnection;
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AssertSqlSafe, Transaction};

use crate::Result;

/// A connection, or a transaction. The modules of this crate give it their queries as methods.
pub struct Sql(pub(crate) Link);

pub(crate) enum Link {
    Plain(PoolConnection<Any>),
    Transaction(Transaction<'static, Any>),
}

#[derive(Clone)]
pub(crate) enum Param {
    Number(Option<i64>),
    Text(Option<String>),
    Bytes(Vec<u8>),
}

macro_rules! params_from {
    ($($kind:ty => |$value:ident| $param:expr;)*) => {$(
        impl From<$kind> for Param {
            fn from($value: $kind) -> Self { $param }
        }
    )*};
}

params_from! {
    i64 => |number| Self::Number(Some(number));
    Option<i64> => |number| Self::Number(number);
    &str => |text| Some(text.to_owned()).into();
    String => |text| Some(text).into();
    // PostgreSQL refuses NUL in text.
    Option<String> => |text| Self::Text(text.map(|text| if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }));
    Vec<u8> => |bytes| Self::Bytes(bytes);
}

/// A statement, whose `?`s stand for its parameters in order.
#[derive(Default)]
pub(crate) struct Statement {
    text: String,
    params: Vec<Param>,
    /// Why it must not be run: some text had more or fewer `?`s than parameters.
    mismatch: Option<String>,
}

macro_rules! sql {
    ($text:literal $(, $param:expr)* $(,)?) => {
        $crate::sql::Statement::default().with($text, [$($crate::sql::Param::from($param)),*])
    };
}

impl Statement {
    pub fn with(mut self, text: &str, params: impl IntoIterator<Item = Param>) -> Self {
        let params: Vec<_> = params.into_iter().collect();
        let marks = text.matches('?').count();
        if marks != params.len() {
            self.mismatch =
                Some(format!("`{text}` takes {marks} parameters, and was given {}", params.len()));
        }
        let mut pieces = text.split('?');
        self.text += pieces.next().unwrap_or_default();
        for (piece, param) in pieces.zip(params) {
            self.params.push(param);
            self.text += &format!("${}{piece}", self.params.len());
        }
        self.text.push(' ');
        self
    }

    /// Adds `text`, with its one parameter, if there is a value for it.
    pub fn given(self, text: &'static str, value: Option<impl Into<Param>>) -> Self {
        match value {
            Some(value) => self.with(text, [value.into()]),
            None => self,
        }
    }

    pub fn limit(self, order: &'static str, rows: usize) -> Self {
        self.with(&format!("ORDER BY {order} LIMIT {rows}"), [])
    }

    pub fn insert(table: &str, columns: &[&str], values: Vec<Param>) -> Self {
        let marks = vec!["?"; columns.len()].join(", ");
        Self::default()
            .with(&format!("INSERT INTO {table} ({}) VALUES ({marks})", columns.join(", ")), values)
    }

    fn bound(self) -> sqlx::Result<Query<'static, Any, AnyArguments>> {
        if let Some(mismatch) = self.mismatch {
            return Err(sqlx::Error::InvalidArgument(mismatch));
        }
        Ok(self.params.into_iter().fold(sqlx::query(AssertSqlSafe(self.text)), |query, param| {
            match param {
                Param::Number(number) => query.bind(number),
                Param::Text(text) => query.bind(text),
                Param::Bytes(bytes) => query.bind(bytes),
            }
        }))
    }
}

/// The pattern for `LIKE ? ESCAPE '!'` that finds this text.
pub(crate) fn containing(text: &str) -> String {
    format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}

pub(crate) trait FromRow: Sized {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self>;
}

impl FromRow for String {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        sqlx::Row::try_get(row, 0)
    }
}

impl FromRow for i64 {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        sqlx::Row::try_get(row, 0)
    }
}

/// A struct whose fields are columns. With `in TABLE` they are all of that table's, and it can be
/// inserted.
macro_rules! row {
    ($(#[$about:meta])* $name:ident $(in $table:literal)? { $($(#[$doc:meta])* $field:ident: $kind:ty),* $(,)? }) => {
        $(#[$about])*
        #[derive(Clone)]
        pub struct $name { $($(#[$doc])* pub $field: $kind),* }

        impl $crate::sql::FromRow for $name {
            fn from_row(row: &sqlx::any::AnyRow) -> sqlx::Result<Self> {
                Ok(Self { $($field: sqlx::Row::try_get(row, stringify!($field))?),* })
            }
        }

        row!(@insertion $name [$($table)?] $($field)*);
    };
    (@insertion $name:ident [] $($field:ident)*) => {};
    (@insertion $name:ident [$table:literal] $($field:ident)*) => {
        impl $name {
            fn insertion(self) -> $crate::sql::Statement {
                $crate::sql::Statement::insert($table, &[$(stringify!($field)),*], vec![$(self.$field.into()),*])
            }
        }
    };
}

impl Sql {
    pub async fn commit(self) -> Result<()> {
        match self.0 {
            Link::Transaction(transaction) => Ok(transaction.commit().await?),
            Link::Plain(_) => Ok(()),
        }
    }

    /// Ends a `SELECT` whose rows are to be changed, so that several nodes each get others. In
    /// SQLite a transaction that writes is alone anyway.
    pub(crate) fn skip_locked(&mut self) -> &'static str {
        if self.connection().backend_name() == "SQLite" { "" } else { "FOR UPDATE SKIP LOCKED" }
    }

    fn connection(&mut self) -> &mut AnyConnection {
        match &mut self.0 {
            Link::Plain(connection) => connection,
            Link::Transaction(transaction) => transaction,
        }
    }

    /// Returns how many rows it changed.
    pub(crate) async fn run(&mut self, statement: Statement) -> Result<u64> {
        Ok(statement.bound()?.execute(self.connection()).await?.rows_affected())
    }

    pub(crate) fn rows(&mut self, statement: Statement) -> BoxStream<'_, sqlx::Result<AnyRow>> {
        match statement.bound() {
            Ok(query) => query.fetch(self.connection()),
            Err(error) => Box::pin(stream::iter([Err(error)])),
        }
    }

    pub(crate) async fn all<T: FromRow>(&mut self, statement: Statement) -> Result<Vec<T>> {
        let mut rows = self.rows(statement);
        let mut all = Vec::new();
        while let Some(row) = rows.try_next().await? {
            all.push(T::from_row(&row)?);
        }
        Ok(all)
    }

    pub(crate) async fn first<T: FromRow>(&mut self, statement: Statement) -> Result<Option<T>> {
        Ok(self.all(statement).await?.into_iter().next())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn parameters_that_do_not_match_their_marks_are_an_error() {
        assert!(sql!("DELETE FROM a WHERE b = ? AND c = ?", 1, 2).bound().is_ok());
        let too_few = sql!("DELETE FROM a WHERE b = ? AND c = ?", 1);
        let too_many = sql!("DELETE FROM a WHERE b = ?", 1, 2);
        let in_a_later_part = sql!("DELETE FROM a").with("WHERE b = ?", []).limit("b", 1);
        for statement in [too_few, too_many, in_a_later_part] {
            let error = statement.bound().err().expect("it must not be run");
            assert!(error.to_string().contains("parameters, and was given"), "{error}");
        }
    }
}
