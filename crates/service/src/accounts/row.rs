//! A test account's row.

use toolvouch_store::{Sql, accounts as rows};

use crate::{Caller, Result, Time};

/// The account's row or a new one, marked as changed now.
pub(super) async fn row_for(caller: &Caller, sql: &mut Sql, name: &str) -> Result<rows::Account> {
    let now = Time::now().0;
    Ok(match sql.account(&caller.workspace, name).await? {
        Some(row) => rows::Account { updated_at: now, ..row },
        None => rows::Account {
            workspace: caller.workspace.clone(),
            name: name.to_owned(),
            definition: None,
            username: None,
            password_set_at: None,
            created_at: now,
            updated_at: now,
        },
    })
}
