//! Test accounts, and the lock under which each one's grants change.

use crate::{Result, Sql};

row! {
    Account in "test_accounts" {
        workspace: String,
        name: String,
        /// None where the suite file or a connector declares it.
        definition: Option<String>,
        /// Of the generated password.
        username: Option<String>,
        password_set_at: Option<i64>,
        created_at: i64,
        updated_at: i64,
    }
}

row! {
    AccountLock in "account_locks" { workspace: String, name: String, holder: String, lease_until: i64 }
}

impl Sql {
    pub async fn account(&mut self, workspace: &str, name: &str) -> Result<Option<Account>> {
        self.first(sql!(
            "SELECT * FROM test_accounts WHERE workspace = ? AND name = ?",
            workspace,
            name
        ))
        .await
    }

    pub async fn accounts(&mut self, workspace: &str) -> Result<Vec<Account>> {
        self.all(sql!("SELECT * FROM test_accounts WHERE workspace = ?", workspace)).await
    }

    pub async fn put_account(&mut self, account: Account) -> Result<()> {
        const OR_REPLACE: &str = "ON CONFLICT (workspace, name) DO UPDATE SET definition = excluded.definition, \
            username = excluded.username, password_set_at = excluded.password_set_at, updated_at = excluded.updated_at";
        self.run(account.insertion().with(OR_REPLACE, [])).await.map(drop)
    }

    pub async fn delete_account(&mut self, workspace: &str, name: &str) -> Result<()> {
        self.run(sql!(
            "DELETE FROM test_accounts WHERE workspace = ? AND name = ?",
            workspace,
            name
        ))
        .await
        .map(drop)
    }

    pub async fn is_account_locked(
        &mut self,
        workspace: &str,
        name: &str,
        now: i64,
    ) -> Result<bool> {
        let live = sql!(
            "SELECT * FROM account_locks WHERE workspace = ? AND name = ? AND lease_until > ?",
            workspace,
            name,
            now
        );
        Ok(self.first::<AccountLock>(live).await?.is_some())
    }

    /// Returns whether it was free.
    pub async fn take_account_lock(&mut self, lock: AccountLock, now: i64) -> Result<bool> {
        const IF_EXPIRED: &str = "ON CONFLICT (workspace, name) DO UPDATE \
            SET holder = excluded.holder, lease_until = excluded.lease_until WHERE account_locks.lease_until <= ?";
        Ok(self.run(lock.insertion().with(IF_EXPIRED, [now.into()])).await? == 1)
    }

    /// Sets the end of its lease. Returns false if somebody else has taken it since.
    pub async fn renew_account_lock(&mut self, lock: AccountLock) -> Result<bool> {
        let AccountLock { workspace, name, holder, lease_until } = lock;
        let renewal = sql!(
            "UPDATE account_locks SET lease_until = ? WHERE workspace = ? AND name = ? AND holder = ?",
            lease_until,
            workspace,
            name,
            holder
        );
        Ok(self.run(renewal).await? == 1)
    }
}
