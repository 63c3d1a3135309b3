//! All encrypted values, in one table, so that rotating the key is one pass. Also the metadata of
//! secrets.

use secrecy::{ExposeSecret, SecretString};

use crate::sql::Statement;
use crate::{Keyring, Result, Sql};

#[derive(Clone, Copy)]
pub enum Kind {
    Secret,
    RecentResult,
    AlertChannel,
    /// A test account's generated one.
    Password,
    /// A test account's tokens, clients and pins.
    Grants,
    /// A consent that awaits its callback.
    Consent,
    PasswordLink,
    /// One row that is always there, so that a node with the wrong key finds out at its start.
    KeyCheck,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Secret => "secret",
            Self::RecentResult => "recent_result",
            Self::AlertChannel => "alert_channel",
            Self::Password => "password",
            Self::Grants => "grants",
            Self::Consent => "consent",
            Self::PasswordLink => "password_link",
            Self::KeyCheck => "key_check",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub workspace: &'a str,
    pub kind: Kind,
    pub name: &'a str,
}

impl Slot<'_> {
    fn deletion(self) -> Statement {
        sql!(
            "DELETE FROM sealed WHERE workspace = ? AND kind = ? AND name = ?",
            self.workspace,
            self.kind.name(),
            self.name
        )
    }
}

row! {
    Sealed in "sealed" { workspace: String, kind: String, name: String, key_id: String, ciphertext: Vec<u8>, expires_at: Option<i64> }
}

row! {
    Secret in "secrets" {
        workspace: String,
        name: String,
        connectors: Option<String>,
        hosts: Option<String>,
        /// The connector in which it was written as a literal.
        moved_from: Option<String>,
        updated_at: i64,
    }
}

impl Sealed {
    fn new(keys: &Keyring, slot: Slot<'_>, plain: &str, expires_at: Option<i64>) -> Self {
        let workspace = slot.workspace.to_owned();
        let kind = slot.kind.name().to_owned();
        let name = slot.name.to_owned();
        Self { workspace, kind, name, key_id: String::new(), ciphertext: Vec::new(), expires_at }
            .with_value(keys, plain)
    }

    fn identity(&self) -> String {
        [&*self.workspace, &self.kind, &self.name].join("\0")
    }

    fn with_value(self, keys: &Keyring, plain: &str) -> Self {
        Self {
            key_id: keys.current_id().to_owned(),
            ciphertext: keys.encrypt(&self.identity(), plain),
            ..self
        }
    }

    fn open(&self, keys: &Keyring) -> Result<SecretString> {
        keys.decrypt(&self.key_id, &self.identity(), &self.ciphertext)
    }
}

impl Sql {
    pub async fn seal(
        &mut self,
        keys: &Keyring,
        slot: Slot<'_>,
        plain: &str,
        expires_at: Option<i64>,
    ) -> Result<()> {
        const OR_REPLACE: &str = "ON CONFLICT (workspace, kind, name) DO UPDATE \
            SET key_id = excluded.key_id, ciphertext = excluded.ciphertext, expires_at = excluded.expires_at";
        self.run(Sealed::new(keys, slot, plain, expires_at).insertion().with(OR_REPLACE, []))
            .await
            .map(drop)
    }

    pub async fn unseal(&mut self, keys: &Keyring, slot: Slot<'_>) -> Result<Option<SecretString>> {
        let select = sql!(
            "SELECT * FROM sealed WHERE workspace = ? AND kind = ? AND name = ?",
            slot.workspace,
            slot.kind.name(),
            slot.name
        );
        self.first::<Sealed>(select).await?.map(|sealed| sealed.open(keys)).transpose()
    }

    /// Removes it too. Of two who ask at once, one gets it.
    pub async fn unseal_once(
        &mut self,
        keys: &Keyring,
        slot: Slot<'_>,
        now: i64,
    ) -> Result<Option<SecretString>> {
        let value = self.unseal(keys, slot).await?;
        let removed =
            self.run(slot.deletion().with("AND expires_at > ?", [now.into()])).await? == 1;
        Ok(value.filter(|_| removed))
    }

    /// Returns whether there was one.
    pub async fn discard(&mut self, slot: Slot<'_>) -> Result<bool> {
        Ok(self.run(slot.deletion()).await? == 1)
    }

    /// Each name with its value.
    pub async fn unseal_all(
        &mut self,
        keys: &Keyring,
        workspace: &str,
        kind: Kind,
    ) -> Result<Vec<(String, SecretString)>> {
        let all: Vec<Sealed> = self
            .all(sql!(
                "SELECT * FROM sealed WHERE workspace = ? AND kind = ?",
                workspace,
                kind.name()
            ))
            .await?;
        all.into_iter().map(|sealed| Ok((sealed.name.clone(), sealed.open(keys)?))).collect()
    }

    /// The keys that anything is encrypted under. It works in every format.
    pub async fn key_ids(&mut self) -> Result<Vec<String>> {
        self.all(sql!("SELECT DISTINCT key_id FROM sealed")).await
    }

    /// Encrypts everything under the current key, and returns how many rows were under another.
    pub async fn move_to_current_key(&mut self, keys: &Keyring) -> Result<usize> {
        let check =
            Sealed::new(keys, Slot { workspace: "", kind: Kind::KeyCheck, name: "" }, "", None);
        self.run(check.insertion().with("ON CONFLICT DO NOTHING", [])).await?;
        let mut moved = 0;
        loop {
            let stale: Vec<Sealed> = self
                .all(sql!("SELECT * FROM sealed WHERE key_id <> ? LIMIT 16", keys.current_id()))
                .await?;
            if stale.is_empty() {
                return Ok(moved);
            }
            moved += stale.len();
            for sealed in stale {
                let plain = sealed.open(keys)?;
                let old = sealed.ciphertext.clone();
                let Sealed { workspace, kind, name, key_id, ciphertext, .. } =
                    sealed.with_value(keys, plain.expose_secret());
                // Another node may have stored a newer value since it was read.
                self.run(sql!(
                    "UPDATE sealed SET key_id = ?, ciphertext = ? WHERE workspace = ? AND kind = ? AND name = ? AND ciphertext = ?",
                    key_id,
                    ciphertext,
                    workspace,
                    kind,
                    name,
                    old
                ))
                .await?;
            }
        }
    }

    pub async fn delete_expired_sealed(&mut self, now: i64) -> Result<()> {
        self.run(sql!("DELETE FROM sealed WHERE expires_at <= ?", now)).await.map(drop)
    }

    pub async fn secret(&mut self, workspace: &str, name: &str) -> Result<Option<Secret>> {
        self.first(sql!("SELECT * FROM secrets WHERE workspace = ? AND name = ?", workspace, name))
            .await
    }

    pub async fn secrets(
        &mut self,
        workspace: &str,
        after: Option<&str>,
        most: usize,
    ) -> Result<Vec<Secret>> {
        self.all(
            sql!("SELECT * FROM secrets WHERE workspace = ?", workspace)
                .given("AND name > ?", after)
                .limit("name", most),
        )
        .await
    }

    /// With no `value`, the one that it has stays.
    pub async fn put_secret(
        &mut self,
        keys: &Keyring,
        secret: Secret,
        value: Option<&str>,
    ) -> Result<()> {
        const OR_REPLACE: &str = "ON CONFLICT (workspace, name) DO UPDATE SET connectors = excluded.connectors, \
            hosts = excluded.hosts, moved_from = excluded.moved_from, updated_at = excluded.updated_at";
        if let Some(value) = value {
            self.seal(
                keys,
                Slot { workspace: &secret.workspace, kind: Kind::Secret, name: &secret.name },
                value,
                None,
            )
            .await?;
        }
        self.note_secrets_changed(&secret.workspace).await?;
        self.run(secret.insertion().with(OR_REPLACE, [])).await.map(drop)
    }

    /// Returns whether there was one.
    pub async fn delete_secret(&mut self, workspace: &str, name: &str) -> Result<bool> {
        self.note_secrets_changed(workspace).await?;
        self.discard(Slot { workspace, kind: Kind::Secret, name }).await?;
        Ok(self
            .run(sql!("DELETE FROM secrets WHERE workspace = ? AND name = ?", workspace, name))
            .await?
            == 1)
    }

    pub async fn note_secrets_changed(&mut self, workspace: &str) -> Result<()> {
        self.run(sql!(
            "UPDATE workspaces SET secrets_revision = secrets_revision + 1 WHERE name = ?",
            workspace
        ))
        .await
        .map(drop)
    }
}
