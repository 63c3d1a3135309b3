//! Cancels a run, on whichever node it is.

use serde_json::json;

use super::summary::RunStatus;
use super::{Run, RunId, end};
use crate::auth::access::Edit;
use crate::{Access, Code, Error, Result};

/// A run that has begun does its cleanup first. Its node sees the status when it next renews its
/// lease.
pub async fn cancel(access: Access<Edit>, RunId { id }: RunId) -> Result<Run> {
    let mut sql = access.change().await?;
    let run = sql
        .stored_run(&access.workspace, &id)
        .await?
        .ok_or_else(|| Error::not_found("run", &id))?;
    if RunStatus::Queued.change_to(RunStatus::Cancelling, &mut sql, &id).await? {
        end::cut_off(&mut sql, &access.workspace, &id, false).await?;
    } else if !RunStatus::Running.change_to(RunStatus::Cancelling, &mut sql, &id).await?
        && RunStatus::of(&run) != Some(RunStatus::Cancelling)
    {
        return Err(Error::new(Code::Conflict, "The run has finished already"));
    }
    access.audit(&mut sql, "run.cancel", &id, json!({})).await?;
    sql.commit().await?;
    super::show(&access, &id).await
}
