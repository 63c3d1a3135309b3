//! A tool's MCP App, with what the workbench lets it reach and call.

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolvouch_core::json;
use toolvouch_core::model::app::{self, AppResource};
use toolvouch_core::model::catalog::{self, Kind};
use toolvouch_core::model::outcome::Answer;
use toolvouch_core::model::read_only;
use toolvouch_net::Guard;
use url::Url;

use super::app_origins::OriginPolicy;
use super::operations::find_open;
use crate::auth::access::Edit;
use crate::sessions::called::refusal;
use crate::{Access, Code, Error, Result};

/// For each key of `csp`. Each origin takes a lookup.
const MAX_ORIGINS: usize = 32;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichApp {
    pub id: String,
    pub tool: String,
    /// The origin of the page that draws it, which the app must not reach.
    pub origin: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionApp {
    pub uri: String,
    pub html: String,
    /// The declared origins that it may reach.
    pub csp: AllowedOrigins,
    pub refused: Vec<RefusedOrigin>,
    /// The tools that are visible to apps.
    pub tools: Vec<AppTool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AllowedOrigins {
    pub connect_domains: Vec<String>,
    pub resource_domains: Vec<String>,
    pub base_uri_domains: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct RefusedOrigin {
    pub origin: String,
    pub reason: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AppTool {
    pub name: String,
    /// It is marked so, and nothing contradicts that.
    pub is_read_only: bool,
}

pub async fn get(
    access: Access<Edit>,
    WhichApp { id, tool, origin }: WhichApp,
) -> Result<SessionApp> {
    let held = find_open(&access, &id)?;
    let console =
        Url::parse(&origin).map_err(|_| Error::new(Code::BadRequest, "`origin` is not a URL"))?;
    let lists = held.live.describe().into_inner();
    let tools = json::items(&lists["tools"]);
    let listed = tools.iter().find(|listed| catalog::name(listed) == tool);
    let uri = listed.and_then(app::resource_uri).ok_or_else(|| {
        Error::new(Code::NotFound, format!("The server lists no tool `{tool}` that has an app"))
    })?;
    let read = held.live.ask("resources/read", json!({ "uri": uri })).await;
    let raw = read.map_err(|step| refusal(&step))?.into_inner();
    let listed = json::items(&lists["resources"]).iter().find(|listed| listed["uri"] == uri);
    let resource = AppResource::read(uri, &Answer::Result { kind: Kind::Resource, raw }, listed)
        .map_err(|violation| {
            Error::new(Code::ConnectorFailed, violation.message).fix(violation.rule.fix)
        })?;

    let declared = resource.csp();
    let problems = declared.problems.into_iter().map(|(problem, origin)| RefusedOrigin {
        origin,
        reason: format!("`_meta.ui.csp` {problem}"),
    });
    let frames = declared.frame.into_iter().map(|origin| RefusedOrigin {
        origin,
        reason: "A page in a nested frame would not be bound by the app's policy".to_owned(),
    });
    let mut refused = problems.chain(frames).collect();
    let opened = &access.service.allow_net;
    let policy = OriginPolicy { console: &console, opened, guard: Guard::new(opened.clone()) };
    let csp = AllowedOrigins {
        connect_domains: allowed(&policy, declared.connect, &mut refused).await,
        resource_domains: allowed(&policy, declared.resource, &mut refused).await,
        base_uri_domains: allowed(&policy, declared.base_uri, &mut refused).await,
    };
    let tools = tools.iter().filter(|tool| app::is_visible_to_app(tool)).map(app_tool).collect();
    Ok(SessionApp { uri: uri.to_owned(), html: resource.html, csp, refused, tools })
}

fn app_tool(tool: &Value) -> AppTool {
    let is_read_only = read_only::write_risk(tool).is_none();
    AppTool { name: catalog::name(tool).to_owned(), is_read_only }
}

async fn allowed(
    policy: &OriginPolicy<'_>,
    declared: Vec<String>,
    refused: &mut Vec<RefusedOrigin>,
) -> Vec<String> {
    let judging = declared.iter().take(MAX_ORIGINS).map(|origin| policy.judge(origin));
    let mut judged = join_all(judging).await.into_iter();
    let too_many = || Err(format!("Only the first {MAX_ORIGINS} origins of a key are opened"));
    let mut allowed = Vec::new();
    for origin in declared {
        match judged.next().unwrap_or_else(too_many) {
            Ok(origin) => allowed.push(origin),
            Err(reason) => refused.push(RefusedOrigin { origin, reason }),
        }
    }
    allowed
}
