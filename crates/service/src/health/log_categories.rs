//! Keeps the categories of stored execution logs in step with the workspace's rules.

use std::collections::HashMap;

use serde_json::Value;
use toolvouch_core::analysis::classify::{self, Category, Failure, Rules};
use toolvouch_core::json;
use toolvouch_core::limits::MIB;
use toolvouch_core::model::call_log::CallStatus;
use toolvouch_store::executions::{Filter, Found};

use crate::{Caller, Result};

const BATCH_ROWS: usize = 500;
const BATCH_BYTES: usize = 4 * MIB;

/// The category and the rule that health gives to each execution that it observed, by its id.
pub type Observed = HashMap<String, (Category, String)>;

/// `names` are those of `rules`, and of a rule that has just been deleted.
pub async fn follow_rules(
    caller: &Caller,
    rules: &Rules,
    names: &[String],
    observed: &Observed,
) -> Result<()> {
    for status in [CallStatus::Error, CallStatus::Timeout] {
        let mut filter = Filter { status: Some(json::word_for(status)), ..Filter::default() };
        loop {
            let mut sql = caller.service.store.write().await?;
            let (logs, has_more) =
                sql.executions(&caller.workspace, filter.clone(), BATCH_ROWS, BATCH_BYTES).await?;
            filter.before = logs.last().map(|last| (last.started_at, last.id.clone()));
            for Found { id, record, .. } in logs {
                let mut record: Value = json::read_own(&record)?;
                let error = &mut record["error"];
                let found = observed.get(&id).cloned().or_else(|| reclassify(error, rules, names));
                if let Some((category, rule)) = found.filter(|_| error.is_object())
                    && (error["rule"] != rule || error["category"] != category.name())
                {
                    error["category"] = category.name().into();
                    error["rule"] = rule.into();
                    sql.set_execution_record(&id, record.to_string()).await?;
                }
            }
            sql.commit().await?;
            if !has_more {
                break;
            }
        }
    }
    Ok(())
}

/// For a log that health did not observe. A built-in category is kept, since it was decided from
/// more facts than the log has.
fn reclassify(error: &Value, rules: &Rules, names: &[String]) -> Option<(Category, String)> {
    if error["category"] == Category::Checker.name() {
        return None;
    }
    let class = json::to_text(&error["type"]);
    let message = json::to_text(&error["message"]);
    // Rules see a thrown error with its class.
    let is_thrown = error["stack"].is_string();
    let failure = match is_thrown {
        true => Failure {
            error_class: Some(class.clone()),
            ..Failure::new(format!("{class}: {message}"))
        },
        false => Failure::new(message),
    };
    let found = classify::failure(&failure, rules);
    let involves_a_rule = names.iter().any(|name| *name == found.rule || error["rule"] == *name);
    involves_a_rule.then_some((found.category, found.rule))
}
