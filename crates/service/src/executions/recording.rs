//! Writes the log of each call.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolvouch_core::catalog::Target;
use toolvouch_core::json;
use toolvouch_core::log::{CallError, CallLog, CallStatus};
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_engine::{CallSink, Job};
use toolvouch_store::executions as rows;

use crate::stamps::new_id;
use crate::{Error, Result, Service, Time, lock};

/// How much of a log a search for text looks through.
const SEARCHED_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ExecutionSource")]
pub enum Source {
    Api,
    Console,
    Gateway,
    Run,
    Test,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Execution {
    pub id: String,
    /// Null for code that was only tried.
    pub connector: Option<String>,
    pub version: Option<u32>,
    pub draft: bool,
    pub source: Source,
    pub run_id: Option<String>,
    pub started_at: Time,
    pub ended_at: Time,
    #[serde(flatten)]
    pub log: CallLog,
}

/// Where some calls come from.
#[derive(Clone)]
pub(crate) struct Origin {
    pub workspace: String,
    pub connector: Option<String>,
    pub version: Option<u32>,
    pub is_draft: bool,
    pub source: Source,
    pub run_id: Option<String>,
}

/// A log that is ready to be stored.
pub(crate) struct Entry {
    /// With its duration, and whether it counts as an error.
    pub row: (rows::Execution, i64, bool),
}

impl Origin {
    pub fn of(workspace: &str, job: &Job, is_draft: bool, source: Source) -> Self {
        Self {
            connector: Some(job.connector.name.clone()),
            version: job.version,
            is_draft,
            source,
            ..Self::of_a_test(workspace)
        }
    }

    pub fn of_a_test(workspace: &str) -> Self {
        Self {
            workspace: workspace.to_owned(),
            connector: None,
            version: None,
            is_draft: false,
            source: Source::Test,
            run_id: None,
        }
    }

    /// For a call that has just ended.
    pub fn entry(&self, log: Redacted<CallLog>) -> Entry {
        let (log, ended_at) = (log.into_inner(), Time::now());
        let started_at = ended_at.minus(Duration::from_millis(log.duration_ms));
        let Self { workspace, connector, version, is_draft, source, run_id } = self.clone();
        let execution = Execution {
            id: new_id(),
            connector,
            version,
            draft: is_draft,
            source,
            run_id,
            started_at,
            ended_at,
            log,
        };
        let (record, log) = (json!(execution), &execution.log);
        let mut words = String::new();
        for key in ["connector", "tool", "error", "params", "result", "consoleOutput"] {
            gather_words(&record[key], &mut words);
        }
        let (duration_ms, is_error) = (log.duration_ms as i64, log.status != CallStatus::Success);
        let row = rows::Execution {
            workspace,
            started_at: started_at.0,
            tool: log.tool.clone(),
            status: json::word_for(log.status),
            source: json::word_for(source),
            words,
            record: record.to_string(),
            id: execution.id,
            connector: execution.connector,
            run_id: execution.run_id,
        };
        Entry { row: (row, duration_ms, is_error) }
    }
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
                let text = json::to_text(scalar);
                *words += &text[..text.floor_char_boundary(end - words.len())].to_lowercase();
                words.push('\n');
            }
        }
    }
    gather(part, words, words.len() + SEARCHED_BYTES);
}

/// One call that somebody waits for. If they leave, it is logged all the same: it may have done something.
pub(crate) struct Recording {
    service: Arc<Service>,
    origin: Origin,
    target: Target,
    params: Value,
    redactor: Arc<Redactor>,
    started: Instant,
    heard: Arc<Mutex<Option<Entry>>>,
    is_done: bool,
}

impl Recording {
    pub fn begin(
        service: &Arc<Service>,
        origin: Origin,
        target: Target,
        params: Value,
        redactor: &Arc<Redactor>,
    ) -> Self {
        Self {
            service: service.clone(),
            origin,
            target,
            params,
            redactor: redactor.clone(),
            started: Instant::now(),
            heard: Arc::default(),
            is_done: false,
        }
    }

    pub fn sink(&self) -> CallSink {
        let (origin, heard) = (self.origin.clone(), self.heard.clone());
        Arc::new(move |log| *lock(&heard) = Some(origin.entry(log)))
    }

    /// No call was made, and none was tried.
    pub fn discard(mut self) {
        self.is_done = true;
    }

    /// Returns the log's id once it is stored. The error is logged if the executor never got to the call.
    pub async fn finish(mut self, kind: &str, message: &str) -> Result<String> {
        self.store(kind, message).await.map_err(Error::internal)?
    }

    /// In a task of its own, which goes on if the caller leaves now.
    fn store(&mut self, kind: &str, message: &str) -> tokio::task::JoinHandle<Result<String>> {
        self.is_done = true;
        let entry = lock(&self.heard).take().unwrap_or_else(|| {
            let error = CallError::new(kind, message);
            self.origin.entry(CallLog::unanswered(
                &self.target,
                &self.params,
                self.started.elapsed(),
                error,
                &self.redactor,
            ))
        });
        let service = self.service.clone();
        self.service.tasks.spawn(async move {
            let (id, mut sql) = (entry.row.0.id.clone(), service.store.write().await?);
            sql.add_executions(vec![entry.row]).await?;
            sql.commit().await?;
            Ok(id)
        })
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if !self.is_done && !self.service.stopping.is_cancelled() {
            self.store("Cancelled", "The caller left before the call had ended");
        }
    }
}
