//! Follows a change to a test account.

use toolvouch_store::Sql;

use crate::monitoring::{self, Used};
use crate::{Caller, Result};

/// Called inside each transaction that changes an account's definition, password or consent.
pub(crate) async fn changed(caller: &Caller, sql: &mut Sql, name: &str) -> Result<()> {
    monitoring::note_change(sql, &caller.workspace, Used::Account(name)).await?;
    // Each node's vault holds the accounts too.
    Ok(sql.note_secrets_changed(&caller.workspace).await?)
}
