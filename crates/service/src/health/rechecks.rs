//! Calls tools to update their health: on request, and when a recheck is due.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use toolvouch_core::analysis::health::Item;
use toolvouch_engine::CallPolicy;
use toolvouch_engine::Job;
use toolvouch_engine::tasks::health::Health;

use super::tool::{Owner, tools_of};
use crate::auth::access::Edit;
use crate::connectors::jobs::Jobs;
use crate::executions::collector::Collector;
use crate::executions::origin::{Origin, Source};
use crate::runs::queue::{self, Task};
use crate::sessions::called;
use crate::time::DAY;
use crate::{Access, Caller, Code, Error, Page, Result, Service, Time};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecheckTool {
    pub id: String,
    /// Generate arguments even if the tool is not known to be safe.
    #[serde(default)]
    pub allow_writes: bool,
}

pub async fn of_tool(
    access: Access<Edit>,
    RecheckTool { id, allow_writes }: RecheckTool,
) -> Result<Item> {
    let tool = super::find(&access, &id).await?.row;
    let connector = tool.connector.ok_or_else(|| {
        Error::new(Code::Conflict, "This tool runs elsewhere, so it cannot be called from here")
            .fix("Save its package as an `npm` connector.")
    })?;
    let _slot = access.service.admission.enter(&access.workspace).await?;
    let items = perform(
        &access,
        &connector,
        Health { only: Some(vec![tool.name]), ..task_for(allow_writes) },
    )
    .await?;
    let gone = || {
        Error::new(Code::NotFound, format!("The connector `{connector}` no longer lists this tool"))
    };
    items.into_iter().find(|item| item.id == tool.id).ok_or_else(gone)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecheckConnector {
    pub name: String,
    /// Generate arguments even for the tools that are not known to be safe.
    #[serde(default)]
    pub allow_writes: bool,
}

pub async fn of_connector(
    access: Access<Edit>,
    RecheckConnector { name, allow_writes }: RecheckConnector,
) -> Result<Page<Item>> {
    let _slot = access.service.admission.enter(&access.workspace).await?;
    Ok(Page { data: perform(&access, &name, task_for(allow_writes)).await?, next_cursor: None })
}

fn task_for(allows_writes: bool) -> Health {
    Health { policy: CallPolicy { allows_writes, ..CallPolicy::default() }, ..Health::default() }
}

/// Gives all of the connector's tools, as they then stand.
pub(crate) async fn perform(caller: &Caller, connector: &str, task: Health) -> Result<Vec<Item>> {
    let jobs = Jobs::of(caller).await?;
    let job = jobs.job(&jobs.version(connector, false).await?.0);
    let listener = Collector::new(
        &caller.service,
        Origin::of(&caller.workspace, &job, false, Source::Recheck),
    );
    let checked = task
        .check(
            Job { sink: listener.sink(), ..job },
            &jobs.new_redactor(),
            &caller.service.javascript,
        )
        .await;
    // The records are all that a recheck gives, and the stored ones would be stale.
    if let Some(warning) = listener.finish().await.warning {
        return Err(Error::new(Code::InternalError, warning)
            .fix("The tools were called, and their health is unchanged. Ask the server's operator to read its log."));
    }
    let not_called = checked.map_err(|step| called::refusal(&step))?;
    let tools = tools_of(
        &mut caller.read().await?,
        &caller.workspace,
        &Owner::Connector(connector.to_owned()).key(),
        None,
    )
    .await?;
    let live = tools.iter().filter(|tool| tool.row.retired_at.is_none());
    live.map(|tool| {
        Ok(Item { not_called: not_called.get(&tool.row.name).cloned(), ..tool.item()? })
    })
    .collect()
}

/// Queues one job for each connector that has tools due. Returns whether there were any.
pub(crate) async fn queue_those_due(service: &Arc<Service>) -> Result<bool> {
    let now = Time::now();
    let due = service.store.read().await?.connectors_due_a_recheck(now.0).await?;
    for due in &due {
        let mut sql = service.store.write().await?;
        sql.lock_owner(&due.workspace, &due.owner).await?;
        let mut tools = Vec::new();
        for mut tool in sql.tools_of(&due.workspace, &due.owner, None).await? {
            if tool.next_check_at.is_some_and(|time| time <= now.0) {
                // What the recheck observes sets the real time. This one is for a recheck that
                // observes nothing.
                tool.next_check_at = Some(now.plus(DAY).0);
                tools.push(tool.name.clone());
                sql.put_tool(tool).await?;
            }
        }
        if let Some(version) =
            sql.active_version(&due.workspace, &due.connector).await?.filter(|_| !tools.is_empty())
        {
            let task = Task::Recheck {
                workspace: due.workspace.clone(),
                connector: due.connector.clone(),
                tools,
                known_good_only: false,
            };
            queue::add(&mut sql, &task, queue::needs_suite(&version)).await?;
        }
        sql.commit().await?;
    }
    Ok(!due.is_empty())
}
