//! Tokens: each has one workspace and one role, and is shown once.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_store::access as rows;

use super::access::{Manage, Operate};
use crate::ids::{hash, new_credential, new_id};
use crate::{Access, Caller, Code, Error, Page, Paging, Result, Role, Time};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub id: String,
    pub name: String,
    #[schemars(with = "Role")]
    pub role: String,
    pub workspace: String,
    pub created_at: Time,
    pub revoked_at: Option<Time>,
    /// Only in the reply that creates it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}

impl From<rows::Token> for Token {
    fn from(
        rows::Token { id, name, role, workspace, created_at, revoked_at, .. }: rows::Token,
    ) -> Self {
        Self {
            id,
            name,
            role,
            workspace,
            created_at: Time(created_at),
            revoked_at: revoked_at.map(Time),
            token: None,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    pub role: Role,
    /// For the audit log. Default: the role.
    #[schemars(length(min = 1, max = 100))]
    pub name: Option<String>,
    /// An operator can name a different workspace.
    pub workspace: Option<String>,
}

pub async fn create(
    access: Access<Manage>,
    NewToken { role, name, workspace }: NewToken,
) -> Result<Token> {
    if role == Role::Operator {
        access.allowed::<Operate>()?;
    }
    let caller = Caller::clone(&access).move_to(workspace.as_deref()).await?;
    let role = toolvouch_core::json::word_for(role);
    let token = new_credential();
    let name = name.unwrap_or(role.clone());
    if !(1..=100).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(Error::new(Code::Invalid, "Invalid token name")
            .fix("Use 1 to 100 characters, on one line."));
    }
    let row = rows::Token {
        id: new_id(),
        workspace: caller.workspace.clone(),
        name,
        role,
        hash: hash(&token),
        created_at: Time::now().0,
        revoked_at: None,
    };
    let mut sql = caller.change().await?;
    sql.add_token(row.clone()).await?;
    caller
        .audit(&mut sql, "token.create", &row.name, json!({ "id": row.id, "role": row.role }))
        .await?;
    sql.commit().await?;
    Ok(Token { token: Some(token), ..row.into() })
}

pub async fn list(access: Access<Manage>, paging: Paging) -> Result<Page<Token>> {
    let (after, size) = paging.read::<String>()?;
    let rows = access.read().await?.tokens(&access.workspace, after.as_deref(), size + 1).await?;
    Ok(Page::of(rows, size, |row| row.id.clone(), Into::into))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TokenId {
    pub id: String,
}

pub async fn revoke(access: Access<Manage>, TokenId { id }: TokenId) -> Result<()> {
    let mut sql = access.change().await?;
    let token =
        sql.token(&access.workspace, &id).await?.ok_or_else(|| Error::not_found("token", &id))?;
    if token.role == toolvouch_core::json::word_for(Role::Operator) {
        access.allowed::<Operate>()?;
    }
    if sql.revoke_token(&id, Time::now().0).await? {
        access.audit(&mut sql, "token.revoke", &token.name, json!({ "id": id })).await?;
    }
    Ok(sql.commit().await?)
}
