//! The parts of an upgrade that SQL cannot do. A migration asks for each with a fact, which commits
//! away with its work.

use toolvouch_store::Store;

use crate::Result;
use crate::health::duplicates;
use crate::secrets::uses;

pub async fn finish(store: &Store) -> Result<()> {
    let mut sql = store.write().await?;
    let allows_uses = sql.delete_fact("upgrade/allow_existing_uses").await?;
    let merges_tools = sql.delete_fact("upgrade/merge_duplicate_tools").await?;
    if !allows_uses && !merges_tools {
        return Ok(());
    }
    for workspace in sql.workspaces(None, i32::MAX as usize).await? {
        if allows_uses {
            uses::allow_existing(&mut sql, &workspace.name).await?;
        }
        if merges_tools {
            duplicates::merge_existing(&mut sql, &workspace.name).await?;
        }
    }
    Ok(sql.commit().await?)
}
