//! The link at which an admin gives consent.

use toolvouch_core::words::percent_encode;
use toolvouch_store::Sql;

use crate::Result;
use crate::node::links;

/// The link grants no access, so a report may contain it.
pub(super) async fn link(
    sql: &mut Sql,
    workspace: &str,
    account: &str,
    connector: &str,
) -> Result<String> {
    let [workspace, account, connector] = [workspace, account, connector].map(percent_encode);
    links::link(sql, &format!("/consent/{account}?connector={connector}&workspace={workspace}"))
        .await
}
