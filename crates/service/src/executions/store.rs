//! Turns the executor's reports into logs, and hands them on to health.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use toolvouch_core::model::call_log::{CallLog, CallStatus};
use toolvouch_core::redact::{MARK, Redacted};
use toolvouch_engine::Report;
use toolvouch_store::{Sql, executions as rows};

use super::origin::{Origin, Source};
use crate::health::observations::{self, HealthEvent};
use crate::health::tool::Owner;
use crate::ids::new_id;
use crate::monitoring::drift_records;
use crate::{Result, Time};

/// How much of a log a search for text looks through.
const SEARCHED_BYTES: usize = 16 * 1024;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Execution {
    pub id: String,
    /// Null for code that was run without a connector.
    pub connector: Option<String>,
    pub version: Option<u32>,
    pub draft: bool,
    pub source: Source,
    pub run_id: Option<String>,
    pub started_at: Time,
    pub ended_at: Time,
    /// Whether `params` are exactly what was sent, with nothing redacted or truncated. Null if that
    /// is not known.
    pub params_exact: Option<bool>,
    #[serde(flatten)]
    pub log: CallLog,
}

/// A report of the executor's, ready to be stored.
pub(crate) struct Entry {
    origin: Arc<Origin>,
    /// With its duration, and whether it counts as an error.
    log: Option<(rows::Execution, i64, bool)>,
    sign: Option<HealthEvent>,
}

impl Entry {
    pub fn execution_id(&self) -> Option<String> {
        self.log.as_ref().map(|(row, ..)| row.id.clone())
    }
}

/// Health comes first, and its owners in one order, so that two transactions cannot wait for each
/// other.
pub(crate) async fn store_all(sql: &mut Sql, mut entries: Vec<&Entry>) -> Result<()> {
    entries.sort_by_key(|entry| entry.origin.owner.clone());
    let mut npm_version = None;
    for Entry { origin, sign, .. } in &entries {
        // The calls of a session follow its opening.
        if let Some(HealthEvent::Opened(opening)) = sign {
            npm_version = opening.package.npm_version.as_deref();
        }
        if let Some((owner, sign)) = origin.owner.as_ref().zip(sign.as_ref()) {
            observations::ingest(sql, origin, owner, sign, npm_version).await?;
            if let (Owner::Connector(name), HealthEvent::Opened(opening)) = (owner, sign)
                && let Some(snapshot) = &opening.snapshot
            {
                drift_records::ingest(sql, &origin.workspace, (name, origin.version), snapshot)
                    .await?;
            }
        }
    }
    Ok(sql.add_executions(entries.iter().filter_map(|entry| entry.log.clone()).collect()).await?)
}

impl Origin {
    pub fn entry(self: &Arc<Self>, report: Report) -> Entry {
        let (log, sign) = match report {
            Report::Opened(opening) => (None, Some(HealthEvent::Opened(opening))),
            Report::Call(log, observation) => {
                let log = self.row(*log);
                let tool = log.0.tool.clone();
                let execution_id = log.0.id.clone();
                (
                    Some(log),
                    observation.map(|observation| HealthEvent::Called {
                        tool,
                        observation,
                        execution_id,
                    }),
                )
            }
        };
        Entry { origin: self.clone(), log, sign }
    }

    /// For a call that has just ended.
    fn row(&self, log: Redacted<CallLog>) -> (rows::Execution, i64, bool) {
        let mut log = log.into_inner();
        log.tool = self.tool_name.clone().unwrap_or(log.tool);
        let params_exact = match &self.sent_params {
            Some(sent) => Some(**sent == log.params),
            None => has_no_marks(&log.params).then_some(true),
        };
        let ended_at = Time::now();
        let started_at = ended_at.minus(Duration::from_millis(log.duration_ms));
        let Self { workspace, connector, version, is_draft, source, run_id, .. } = self.clone();
        let execution = Execution {
            id: new_id(),
            connector,
            version,
            draft: is_draft,
            source,
            run_id,
            started_at,
            ended_at,
            params_exact,
            log,
        };
        let record = json!(execution);
        let log = &execution.log;
        let mut words = String::new();
        for key in ["connector", "tool", "error", "params", "result", "consoleOutput"] {
            gather_words(&record[key], &mut words);
        }
        let duration_ms = log.duration_ms as i64;
        let is_error = log.status != CallStatus::Success;
        let row = rows::Execution {
            workspace,
            started_at: started_at.0,
            tool: log.tool.clone(),
            status: toolvouch_core::json::word_for(log.status),
            source: toolvouch_core::json::word_for(source),
            words,
            record: record.to_string(),
            id: execution.id,
            connector: execution.connector,
            run_id: execution.run_id,
        };
        (row, duration_ms, is_error)
    }
}

/// Redaction always leaves a mark, and truncation leaves text in place of the object. A mark may
/// also be what was sent.
fn has_no_marks(params: &Value) -> bool {
    let text = params.to_string();
    params.is_object() && !text.contains(MARK) && !text.contains("***")
}

/// Each part gets a share, so that a long result does not push the console out.
fn gather_words(part: &Value, words: &mut String) {
    fn gather(value: &Value, words: &mut String, end: usize) {
        match value {
            _ if words.len() >= end => {}
            Value::Null => {}
            Value::Array(items) => items.iter().for_each(|item| gather(item, words, end)),
            Value::Object(fields) => fields.values().for_each(|field| gather(field, words, end)),
            scalar => {
                let text = toolvouch_core::json::to_text(scalar);
                *words += &text[..text.floor_char_boundary(end - words.len())].to_lowercase();
                words.push('\n');
            }
        }
    }
    gather(part, words, words.len() + SEARCHED_BYTES);
}
