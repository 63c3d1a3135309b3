//! Tools that run elsewhere: they are registered, and their executions are reported. The shapes are
//! TPMJS's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolvouch_core::analysis::classify::{self, Failure, Rules};
use toolvouch_core::analysis::health::{Health, Item, Listed, Observation, Package};
use toolvouch_core::model::outcome::{Arguments, Cause, Stage};
use toolvouch_core::redact::Redactor;
use toolvouch_core::schema::parameters::declared;

use crate::auth::access::{Edit, ReportHealth};
use crate::connectors::jobs::Jobs;
use crate::executions::origin::Source;
use crate::health::observations::is_checker_fault;
use crate::health::tool::{ObservationContext, Owner, Tool, tools_of};
use crate::health::{ToolId, duplicates};
use crate::monitoring::incidents;
use crate::sessions::calls;
use crate::{Access, Caller, Code, Error, Result};

const MAX_NAME_LENGTH: usize = 214;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}Reply")]
pub struct Success<T> {
    pub success: bool,
    pub data: T,
}

fn tool_name(package: &str, export_name: Option<String>, name: Option<String>) -> Result<String> {
    let is_fit = |name: &str| {
        (1..=MAX_NAME_LENGTH).contains(&name.len()) && !name.contains(char::is_control)
    };
    export_name.or(name).filter(|name| is_fit(name) && is_fit(package)).ok_or_else(|| {
        Error::new(
            Code::BadRequest,
            format!("This needs `packageName`, and `exportName` or `name`, each of 1 to {MAX_NAME_LENGTH} bytes"),
        )
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Register {
    pub package_name: String,
    pub export_name: Option<String>,
    /// The same as `exportName`.
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    pub input_schema: Option<Value>,
    /// The package's topic.
    pub category: Option<String>,
    pub official: Option<bool>,
}

/// Registering a tool again changes only what is given, and keeps its health.
pub async fn register(access: Access<ReportHealth>, input: Register) -> Result<Success<Item>> {
    let name = tool_name(&input.package_name, input.export_name, input.name)?;
    let owner = Owner::Package(input.package_name.clone());
    if input
        .input_schema
        .as_ref()
        .is_some_and(|schema| schema.to_string().len() > Listed::MAX_SCHEMA_BYTES)
    {
        return Err(Error::new(
            Code::BadRequest,
            format!(
                "`inputSchema` is larger than the limit of {} KiB",
                Listed::MAX_SCHEMA_BYTES / 1024
            ),
        ));
    }
    let redactor = access.service.vault(&access.workspace).await?.new_redactor();
    let mut sql = access.service.store.write().await?;
    let current =
        duplicates::owned_by_connectors(&mut sql, &access.workspace, &input.package_name).await?;
    let current = current.into_iter().find(|tool| tool.row.name == name);
    // A connector's record has the version that the connector runs.
    let version = input.version.filter(|_| current.is_none());
    let known =
        tools_of(&mut sql, &access.workspace, &owner.key(), Some(&name)).await?.pop().or(current);
    let mut tool = known.unwrap_or_else(|| {
        Tool::new(&access.workspace, &owner, &Listed::named(&name), &Package::default())
    });
    let old = tool.item()?;
    let text =
        |text: Option<String>, characters| text.map(|text| redactor.excerpt(&text, characters));
    let input_schema =
        input.input_schema.map(|schema| redactor.reply(&schema).into_inner()).or(old.input_schema);
    let package = Package {
        npm_package_name: input.package_name,
        npm_version: text(version, 100).or(old.package.npm_version),
        category: text(input.category, 100).or(old.package.category),
        ..old.package
    };
    tool.describe(
        &Listed {
            name,
            description: text(input.description, 2_000).or(old.description),
            input_schema,
            failure: None,
        },
        &package,
    );
    tool.row.is_official = input.official.map_or(tool.row.is_official, Into::into);
    tool.row.outlives_connector = tool.row.connector.is_some().into();
    tool.save(&mut sql).await?;
    sql.commit().await?;
    Ok(Success { success: true, data: tool.item()? })
}

pub async fn unregister(access: Access<Edit>, ToolId { id }: ToolId) -> Result<()> {
    let tool = crate::health::find(&access, &id).await?;
    if let Some(connector) = &tool.row.connector {
        return Err(Error::new(
            Code::Conflict,
            format!("This tool belongs to the connector `{connector}`"),
        )
        .fix("Change or delete that connector."));
    }
    let mut sql = access.change().await?;
    sql.lock_owner(&access.workspace, &tool.row.owner).await?;
    sql.set_listing_hash(&access.workspace, &tool.row.owner, "").await?;
    incidents::end(&mut sql, &access.workspace, &tool.subject(), false).await?;
    sql.delete_tool(&tool.row.id).await?;
    access
        .audit(&mut sql, "tool.delete", &tool.row.name, json!({ "packageName": tool.row.package }))
        .await?;
    Ok(sql.commit().await?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reported {
    /// For a connector that is not an npm package, its name.
    pub package_name: String,
    pub export_name: Option<String>,
    /// The same as `exportName`.
    pub name: Option<String>,
    pub success: bool,
    pub error: Option<Value>,
    /// `request`, `load`, `execute` or `executor`.
    pub error_stage: Option<String>,
    pub error_code: Option<String>,
    pub retryable: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Taken {
    pub tool_id: String,
    pub health_status: Health,
    pub health_error: Option<String>,
}

impl Reported {
    /// `None` if it says nothing about the tool.
    fn observation(&self, tool: &Item, rules: &Rules, redactor: &Redactor) -> Option<Observation> {
        if self.success {
            return Some(Observation::success(Stage::Execute));
        }
        let mut failure = Failure {
            parameters: tool.input_schema.as_ref().and_then(declared::names),
            ..self.failure()
        };
        // Senders call much retryable that is not, so it decides only where the words do not.
        if self.retryable == Some(true) && !classify::failure(&failure, rules).is_recognised() {
            failure.cause = Some(Cause::Transient);
        }
        let observation = Observation::failure(&failure, rules, redactor);
        (!is_checker_fault(&observation) && failure.arguments != Arguments::Rejected)
            .then_some(observation)
    }

    /// The stage and the code are facts, and so come before the words.
    fn failure(&self) -> Failure {
        let stated = self
            .error
            .as_ref()
            .map(|error| toolvouch_core::json::to_text(error.get("message").unwrap_or(error)));
        let stage = self.error_stage.as_deref().unwrap_or_default();
        let code = self.error_code.as_deref().unwrap_or_default();
        let cause = match (stage, code) {
            ("executor", _)
            | (_, "EXECUTOR_UNAVAILABLE" | "EXECUTOR_INTERNAL_ERROR" | "AUTHENTICATION_REQUIRED") => {
                Some(Cause::Checker)
            }
            (_, "EXECUTION_TIMEOUT") => Some(Cause::TimedOut),
            (_, "TOOL_CONFIGURATION_REQUIRED") => Some(Cause::Unauthorized),
            _ => None,
        };
        let is_load = stage == "load"
            || ["PACKAGE_IMPORT_FAILED", "TOOL_NOT_FOUND", "INVALID_TOOL", "SCHEMA_UNAVAILABLE"]
                .contains(&code);
        Failure {
            stage: if is_load { Stage::Load } else { Stage::Execute },
            cause,
            arguments: if stage == "request" || code == "INVALID_REQUEST" {
                Arguments::Rejected
            } else {
                Arguments::Unchecked
            },
            ..Failure::new(
                stated.or(self.error_code.clone()).unwrap_or_else(|| "Unknown error".to_owned()),
            )
        }
    }
}

pub async fn report(access: Access<ReportHealth>, input: Reported) -> Result<Success<Taken>> {
    let workspace = &access.workspace;
    let name = tool_name(&input.package_name, input.export_name.clone(), input.name.clone())?;
    let vault = access.service.vault(workspace).await?;
    let redactor = vault.new_redactor();
    let owners = owners_of(&access, &input.package_name, &name).await?;
    let mut sql = access.service.store.write().await?;
    let mut taken = None;
    for owner in owners {
        sql.lock_owner(workspace, &owner).await?;
        for mut tool in tools_of(&mut sql, workspace, &owner, Some(&name)).await? {
            if let Some(observation) = input.observation(&tool.item()?, &vault.rules, &redactor) {
                tool.observe(
                    &mut sql,
                    &observation,
                    ObservationContext { source: "report", execution_id: None, may_alert: true },
                )
                .await?;
            }
            taken.get_or_insert(Taken {
                tool_id: tool.row.id,
                health_status: tool.record.health(),
                health_error: tool.record.health_check_error,
            });
        }
    }
    sql.commit().await?;
    Ok(Success {
        success: true,
        data: taken
            .ok_or_else(|| Error::not_found("tool", format!("{}/{name}", input.package_name)))?,
    })
}

/// A connector that has never been listed is listed now.
async fn owners_of(caller: &Caller, package: &str, name: &str) -> Result<Vec<String>> {
    let workspace = &caller.workspace;
    let connector = Owner::Connector(package.to_owned()).key();
    let in_package = caller.read().await?.tools_in_package(workspace, package, name).await?;
    if !in_package.is_empty() {
        return Ok(in_package.into_iter().map(|tool| tool.owner).collect());
    }
    let jobs = Jobs::of(caller).await?;
    let is_listed = !caller.read().await?.tools_of(workspace, &connector, None).await?.is_empty();
    let Ok((version, _)) = jobs.version(package, false).await else { return Ok(Vec::new()) };
    if !is_listed {
        let _slot = caller.service.admission.enter(workspace).await?;
        // Whether it could be listed shows in its records.
        let _ = calls::describe(caller, &jobs, (&version, false), Source::Api).await;
    }
    Ok(vec![connector])
}
