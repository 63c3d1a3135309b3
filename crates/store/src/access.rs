//! Tokens and sessions. Only their hashes are kept.

use crate::{Result, Sql};

row! {
    Token in "tokens" { id: String, workspace: String, name: String, role: String, hash: String, created_at: i64, revoked_at: Option<i64> }
}

row! {
    /// A cookie, or a sign-in link that has not been used.
    Session in "sessions" {
        hash: String,
        kind: String,
        /// The token that it was traded for, and ends with.
        token_hash: Option<String>,
        expires_at: i64,
    }
}

impl Sql {
    pub async fn add_token(&mut self, token: Token) -> Result<()> {
        self.run(token.insertion()).await.map(drop)
    }

    pub async fn live_token(&mut self, hash: &str) -> Result<Option<Token>> {
        self.first(sql!("SELECT * FROM tokens WHERE hash = ? AND revoked_at IS NULL", hash)).await
    }

    pub async fn token(&mut self, workspace: &str, id: &str) -> Result<Option<Token>> {
        self.first(sql!("SELECT * FROM tokens WHERE workspace = ? AND id = ?", workspace, id)).await
    }

    pub async fn tokens(
        &mut self,
        workspace: &str,
        after: Option<&str>,
        most: usize,
    ) -> Result<Vec<Token>> {
        self.all(
            sql!("SELECT * FROM tokens WHERE workspace = ?", workspace)
                .given("AND id > ?", after)
                .limit("id", most),
        )
        .await
    }

    /// Returns whether it was live.
    pub async fn revoke_token(&mut self, id: &str, now: i64) -> Result<bool> {
        Ok(self
            .run(sql!(
                "UPDATE tokens SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL",
                now,
                id
            ))
            .await?
            == 1)
    }

    pub async fn add_session(&mut self, session: Session) -> Result<()> {
        self.run(session.insertion()).await.map(drop)
    }

    pub async fn live_session(
        &mut self,
        kind: &str,
        hash: &str,
        now: i64,
    ) -> Result<Option<Session>> {
        self.first(sql!(
            "SELECT * FROM sessions WHERE hash = ? AND kind = ? AND expires_at > ?",
            hash,
            kind,
            now
        ))
        .await
    }

    /// Returns whether it was live. Of several callers at once, one is told so.
    pub async fn end_session(&mut self, kind: &str, hash: &str, now: i64) -> Result<bool> {
        Ok(self
            .run(sql!(
                "DELETE FROM sessions WHERE hash = ? AND kind = ? AND expires_at > ?",
                hash,
                kind,
                now
            ))
            .await?
            == 1)
    }

    pub async fn delete_expired_sessions(&mut self, now: i64) -> Result<()> {
        self.run(sql!("DELETE FROM sessions WHERE expires_at <= ?", now)).await.map(drop)
    }
}
