//! Tools with their health, what was observed of each, and the operator's rules.

use crate::sql::containing;
use crate::{Result, Sql};

row! {
    Tool in "tools" {
        id: String,
        workspace: String,
        owner: String,
        name: String,
        connector: Option<String>,
        package: String,
        category: Option<String>,
        is_official: i64,
        /// What a search looks through, in lower case.
        words: String,
        listed: String,
        package_facts: String,
        maintainers: String,
        import_health: String,
        execution_health: String,
        record: String,
        next_check_at: Option<i64>,
        /// Its connector no longer has it. Its history is kept a while, in case it comes back.
        retired_at: Option<i64>,
        /// It also runs elsewhere, so its record goes back to its package when its connector loses
        /// it.
        outlives_connector: i64,
        /// When its code last changed. Earlier observations are not part of `record`.
        record_since: i64,
    }
}

row! {
    Observation in "observations" {
        tool_id: String,
        number: i64,
        workspace: String,
        observed_at: i64,
        source: String,
        execution_id: Option<String>,
        fingerprint: Option<String>,
        category: Option<String>,
        rule: Option<String>,
        observation: String,
    }
}

row! {
    ErrorGroup { fingerprint: String, category: String, rule: String, occurrences: i64, tools: i64, last_at: i64, example: String }
}

row! {
    Rule in "rules" { workspace: String, name: String, id: String, pattern: String, category: String }
}

row! {
    DueConnector { workspace: String, owner: String, connector: String }
}

#[derive(Default)]
pub struct ToolFilter {
    /// In lower case.
    pub text: Option<String>,
    pub connector: Option<String>,
    pub category: Option<String>,
    pub is_official: Option<bool>,
    pub import_health: Option<String>,
    pub execution_health: Option<String>,
    pub is_broken: bool,
}

impl Sql {
    /// Other changes to its tools wait until this transaction ends. Returns the hash of its last
    /// listing.
    pub async fn lock_owner(&mut self, workspace: &str, owner: &str) -> Result<String> {
        let lock = sql!(
            "INSERT INTO owners (workspace, owner, listing_hash) VALUES (?, ?, '')
             ON CONFLICT (workspace, owner) DO UPDATE SET listing_hash = owners.listing_hash RETURNING listing_hash",
            workspace, owner
        );
        Ok(self.first(lock).await?.unwrap_or_default())
    }

    pub async fn set_listing_hash(
        &mut self,
        workspace: &str,
        owner: &str,
        hash: &str,
    ) -> Result<()> {
        self.run(sql!(
            "UPDATE owners SET listing_hash = ? WHERE workspace = ? AND owner = ?",
            hash,
            workspace,
            owner
        ))
        .await
        .map(drop)
    }

    /// Retired ones too.
    pub async fn tools_of(
        &mut self,
        workspace: &str,
        owner: &str,
        name: Option<&str>,
    ) -> Result<Vec<Tool>> {
        self.all(
            sql!("SELECT * FROM tools WHERE workspace = ? AND owner = ?", workspace, owner)
                .given("AND name = ?", name)
                .with("ORDER BY id", []),
        )
        .await
    }

    /// The id of a record that was merged into another gives that one.
    pub async fn tool(&mut self, workspace: &str, id: &str) -> Result<Option<Tool>> {
        self.first(sql!(
            "SELECT * FROM tools WHERE workspace = ? AND retired_at IS NULL
             AND id = COALESCE((SELECT merged_into FROM merged_tools WHERE id = ?), ?)",
            workspace,
            id,
            id
        ))
        .await
    }

    pub async fn tools_in_package(
        &mut self,
        workspace: &str,
        package: &str,
        name: &str,
    ) -> Result<Vec<Tool>> {
        let select = sql!(
            "SELECT * FROM tools WHERE workspace = ? AND package = ? AND name = ? AND retired_at IS NULL ORDER BY owner",
            workspace,
            package,
            name
        );
        self.all(select).await
    }

    pub async fn tools(
        &mut self,
        workspace: &str,
        filter: ToolFilter,
        offset: u32,
        most: usize,
    ) -> Result<Vec<Tool>> {
        let select =
            sql!("SELECT * FROM tools WHERE workspace = ? AND retired_at IS NULL", workspace)
                .given(
                    "AND words || ' ' || LOWER(COALESCE(connector, '')) LIKE ? ESCAPE '!'",
                    filter.text.as_deref().map(containing),
                )
                .given("AND connector = ?", filter.connector)
                .given("AND category = ?", filter.category)
                .given("AND is_official = ?", filter.is_official.map(i64::from))
                .given("AND import_health = ?", filter.import_health)
                .given("AND execution_health = ?", filter.execution_health)
                .given(
                    "AND ? IN (import_health, execution_health)",
                    filter.is_broken.then_some("BROKEN"),
                );
        self.all(
            select.limit("package, name, id", most).with("OFFSET ?", [i64::from(offset).into()]),
        )
        .await
    }

    pub async fn put_tool(&mut self, tool: Tool) -> Result<()> {
        const OR_REPLACE: &str = "ON CONFLICT (id) DO UPDATE SET package = excluded.package, category = excluded.category,
            is_official = excluded.is_official, words = excluded.words, listed = excluded.listed,
            package_facts = excluded.package_facts, maintainers = excluded.maintainers, import_health = excluded.import_health,
            execution_health = excluded.execution_health, record = excluded.record, next_check_at = excluded.next_check_at,
            retired_at = excluded.retired_at, owner = excluded.owner, connector = excluded.connector,
            outlives_connector = excluded.outlives_connector, record_since = excluded.record_since";
        self.run(tool.insertion().with(OR_REPLACE, [])).await.map(drop)
    }

    pub async fn delete_tool(&mut self, id: &str) -> Result<()> {
        self.run(sql!("DELETE FROM observations WHERE tool_id = ?", id)).await?;
        self.run(sql!("DELETE FROM merged_tools WHERE merged_into = ?", id)).await?;
        self.run(sql!("DELETE FROM tools WHERE id = ?", id)).await.map(drop)
    }

    /// The connectors that have a tool of this name which has never been loaded.
    pub async fn connectors_with_unloaded_tool(
        &mut self,
        workspace: &str,
        name: &str,
    ) -> Result<Vec<String>> {
        self.all(sql!(
            "SELECT connector FROM tools WHERE workspace = ? AND name = ? AND connector IS NOT NULL
             AND import_health = 'UNKNOWN' AND retired_at IS NULL",
            workspace,
            name
        ))
        .await
    }

    pub async fn connectors_due_a_recheck(&mut self, now: i64) -> Result<Vec<DueConnector>> {
        self.all(sql!("SELECT DISTINCT workspace, owner, connector FROM tools WHERE next_check_at <= ? LIMIT 100", now)).await
    }

    /// It is numbered on from the tool's last.
    pub async fn add_observation(&mut self, observation: Observation) -> Result<()> {
        let last: Option<i64> = self
            .first(sql!(
                "SELECT number FROM observations WHERE tool_id = ? ORDER BY number DESC LIMIT 1",
                &*observation.tool_id
            ))
            .await?;
        self.run(Observation { number: last.unwrap_or(0) + 1, ..observation }.insertion())
            .await
            .map(drop)
    }

    pub async fn recategorise(&mut self, row: Observation) -> Result<()> {
        let update = sql!(
            "UPDATE observations SET category = ?, rule = ?, observation = ? WHERE tool_id = ? AND number = ?",
            row.category,
            row.rule,
            row.observation,
            row.tool_id,
            row.number
        );
        self.run(update).await.map(drop)
    }

    /// The newest first.
    pub async fn observations(
        &mut self,
        tool_id: &str,
        before: Option<i64>,
        most: usize,
    ) -> Result<Vec<Observation>> {
        self.all(
            sql!("SELECT * FROM observations WHERE tool_id = ?", tool_id)
                .given("AND number < ?", before)
                .limit("number DESC", most),
        )
        .await
    }

    pub async fn ids_of_tools_with_errors(&mut self, workspace: &str) -> Result<Vec<String>> {
        self.all(sql!("SELECT DISTINCT tool_id FROM observations WHERE workspace = ? AND fingerprint IS NOT NULL", workspace)).await
    }

    /// The most frequent first.
    pub async fn error_groups(
        &mut self,
        workspace: &str,
        category: Option<String>,
        rule: Option<String>,
        offset: u32,
        most: usize,
    ) -> Result<Vec<ErrorGroup>> {
        let select = sql!(
            "SELECT fingerprint, category, rule, COUNT(*) AS occurrences, COUNT(DISTINCT tool_id) AS tools,
                MAX(observed_at) AS last_at, MAX(observation) AS example
             FROM observations WHERE workspace = ? AND fingerprint IS NOT NULL",
            workspace
        );
        let select = select
            .given("AND category = ?", category)
            .given("AND rule = ?", rule)
            .with("GROUP BY fingerprint, category, rule", []);
        self.all(
            select
                .limit("occurrences DESC, fingerprint, category, rule", most)
                .with("OFFSET ?", [i64::from(offset).into()]),
        )
        .await
    }

    /// Deletes some of those from before `time`, and returns how many.
    pub async fn delete_observations_before(&mut self, workspace: &str, time: i64) -> Result<u64> {
        self.run(sql!("DELETE FROM tools WHERE workspace = ? AND retired_at < ?", workspace, time))
            .await?;
        let delete = sql!(
            "DELETE FROM observations WHERE (tool_id, number) IN
                (SELECT tool_id, number FROM observations WHERE workspace = ? AND observed_at < ? LIMIT 1000)",
            workspace, time
        );
        self.run(delete).await
    }

    /// The oldest first, which is the order in which they are tried.
    pub async fn rules(&mut self, workspace: &str) -> Result<Vec<Rule>> {
        self.all(sql!("SELECT * FROM rules WHERE workspace = ? ORDER BY id", workspace)).await
    }

    pub async fn put_rule(&mut self, rule: Rule) -> Result<()> {
        const OR_REPLACE: &str = "ON CONFLICT (workspace, name) DO UPDATE SET pattern = excluded.pattern, category = excluded.category";
        self.note_secrets_changed(&rule.workspace).await?;
        self.run(rule.insertion().with(OR_REPLACE, [])).await.map(drop)
    }

    pub async fn delete_rule(&mut self, workspace: &str, name: &str) -> Result<()> {
        self.note_secrets_changed(workspace).await?;
        self.run(sql!("DELETE FROM rules WHERE workspace = ? AND name = ?", workspace, name))
            .await
            .map(drop)
    }
}
