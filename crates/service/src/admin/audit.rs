//! The audit log. An entry commits with its change, and is never deleted.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use toolvouch_store::{Sql, workspaces as rows};

use crate::auth::access::Manage;
use crate::ids::new_id;
use crate::{Access, Caller, Page, Paging, Result, Time};

#[derive(Serialize, JsonSchema)]
pub struct AuditEntry {
    pub id: String,
    pub at: Time,
    /// The name of the token.
    pub actor: String,
    /// Such as `connector.save` or `token.revoke`.
    pub action: String,
    pub subject: String,
    pub detail: Value,
}

impl Caller {
    pub(crate) async fn audit(
        &self,
        sql: &mut Sql,
        action: &str,
        subject: &str,
        detail: Value,
    ) -> Result<()> {
        let entry = rows::AuditEntry {
            id: new_id(),
            workspace: self.workspace.clone(),
            happened_at: Time::now().0,
            actor: self.name.clone(),
            action: action.to_owned(),
            subject: subject.to_owned(),
            detail: detail.to_string(),
        };
        Ok(sql.add_audit_entry(entry).await?)
    }
}

pub async fn list(access: Access<Manage>, paging: Paging) -> Result<Page<AuditEntry>> {
    let (before, size) = paging.read::<String>()?;
    let rows =
        access.read().await?.audit_entries(&access.workspace, before.as_deref(), size + 1).await?;
    Ok(Page::of(
        rows,
        size,
        |row| row.id.clone(),
        |rows::AuditEntry { id, happened_at, actor, action, subject, detail, .. }| AuditEntry {
            id,
            at: Time(happened_at),
            actor,
            action,
            subject,
            detail: detail.parse().unwrap_or_default(),
        },
    ))
}
