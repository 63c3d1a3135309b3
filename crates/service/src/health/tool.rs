//! A tool's row, with its health record.

use serde_json::json;
use toolvouch_core::analysis::health::{Item, Listed, Package, Record};
use toolvouch_store::{Sql, health as rows};

use crate::Result;
use crate::ids::new_id;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Connector(String),
    /// Its tools run elsewhere, or through the executor protocol.
    Package(String),
}

impl Owner {
    pub fn key(&self) -> String {
        match self {
            Self::Connector(name) => format!("connector/{name}"),
            Self::Package(name) => format!("package/{name}"),
        }
    }

    pub(crate) fn connector(&self) -> Option<String> {
        match self {
            Self::Connector(name) => Some(name.clone()),
            Self::Package(_) => None,
        }
    }
}

/// The source of an observation.
#[derive(Clone, Copy)]
pub struct ObservationContext<'a> {
    pub source: &'a str,
    pub execution_id: Option<&'a str>,
    /// If it breaks the tool, that is an incident of its own.
    pub may_alert: bool,
}

pub struct Tool {
    pub row: rows::Tool,
    pub record: Record,
}

impl Tool {
    pub fn read(row: rows::Tool) -> Result<Self> {
        Ok(Self { record: serde_json::from_str(&row.record)?, row })
    }

    pub fn new(workspace: &str, owner: &Owner, listed: &Listed, package: &Package) -> Self {
        let text = String::new;
        let row = rows::Tool {
            id: new_id(),
            workspace: workspace.to_owned(),
            owner: owner.key(),
            name: listed.name.clone(),
            connector: owner.connector(),
            package: text(),
            category: None,
            is_official: 0,
            words: text(),
            listed: text(),
            package_facts: text(),
            maintainers: json!([]).to_string(),
            import_health: text(),
            execution_health: text(),
            record: text(),
            next_check_at: None,
            retired_at: None,
            outlives_connector: 0,
            record_since: 0,
        };
        let mut tool = Self { row, record: Record::default() };
        tool.describe(listed, package);
        tool
    }

    pub fn describe(&mut self, listed: &Listed, package: &Package) {
        let row = &mut self.row;
        row.package = package.npm_package_name.clone();
        row.category = package.category.clone();
        row.is_official = row.is_official.max(package.is_official.into());
        row.words = [&row.name, &row.package, listed.description.as_deref().unwrap_or_default()]
            .join("\n")
            .to_lowercase();
        row.listed = json!(listed).to_string();
        row.package_facts = json!(package).to_string();
        row.retired_at = None;
    }

    pub fn item(&self) -> Result<Item> {
        let package = Package {
            is_official: self.row.is_official == 1,
            ..toolvouch_core::json::read_own(&self.row.package_facts)?
        };
        Ok(Item::new(
            self.row.id.clone(),
            self.row.connector.clone(),
            toolvouch_core::json::read_own(&self.row.listed)?,
            package,
            &self.record,
        ))
    }

    /// Only a connector's tool can be rechecked from here.
    pub async fn save(&mut self, sql: &mut Sql) -> Result<()> {
        let Self { row, record } = self;
        row.import_health = record.import_health.name().to_owned();
        row.execution_health = record.execution_health.name().to_owned();
        row.next_check_at = record
            .next_check_at
            .filter(|_| row.connector.is_some() && row.retired_at.is_none())
            .map(|time| time as i64);
        row.record = json!(record).to_string();
        Ok(sql.put_tool(row.clone()).await?)
    }

    pub fn subject(&self) -> String {
        format!("tool/{}", self.row.id)
    }
}

pub async fn tools_of(
    sql: &mut Sql,
    workspace: &str,
    owner: &str,
    name: Option<&str>,
) -> Result<Vec<Tool>> {
    sql.tools_of(workspace, owner, name).await?.into_iter().map(Tool::read).collect()
}
