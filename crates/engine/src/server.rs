//! Calls to an MCP server, each held against the tool's own definition.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use serde_json::Value;
use toolvouch_core::model::catalog::{Catalog, Kind};
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::outcome::{Answer, Outcome};
use toolvouch_core::model::revision::Revision;
use toolvouch_core::schema::validator::OutputSchema;
use toolvouch_core::suite::Fixture;
use toolvouch_core::words;
use toolvouch_mcp::{Call, Client, NextAnswer};

use crate::javascript::JavaScript;
use crate::schemas::{self, LazySchema};

/// About 25,000 tokens, which is where widely used clients cut a tool's result.
const LARGE_RESULT_BYTES: usize = 100_000;

pub struct Server {
    pub client: Client,
    output_schemas: Mutex<HashMap<String, Arc<LazySchema>>>,
}

impl Server {
    pub fn new(client: Client) -> Self {
        Self { client, output_schemas: Mutex::default() }
    }

    pub async fn call(
        &self,
        javascript: &JavaScript,
        catalog: &Catalog,
        fixture: &Fixture,
        timeout: Duration,
    ) -> Outcome {
        let target = &fixture.target;
        let definition = catalog.tools.get(&target.name).filter(|_| target.kind == Kind::Tool);
        let times_asked = Arc::new(AtomicUsize::new(0));
        let answers = (!fixture.respond.is_empty()).then(|| {
            let responses = fixture.respond.clone();
            let times_asked = times_asked.clone();
            Arc::new(move || responses.get(times_asked.fetch_add(1, Ordering::Relaxed)).cloned())
                as NextAnswer
        });
        let called = self
            .client
            .call(Call { target, arguments: &fixture.args, definition, answers, timeout })
            .await;

        let mut observations = called.observations;
        if let Ok(answer) = &called.answer {
            if let Some(tool) = definition.filter(|_| !answer.is_refusal()) {
                observations
                    .extend(self.hold_against_schema(javascript, &target.name, tool, answer).await);
                observations.extend(weigh(&target.name, answer));
            }
            if times_asked.load(Ordering::Relaxed) < fixture.respond.len() {
                let message = format!(
                    "`{}` did not ask for all the input that its fixture has in `respond`",
                    target.name
                );
                observations.push(Violation::new(Rule::UNUSED_RESPONSE, message));
            }
        }
        Outcome { observations, ..Outcome::new(called.duration, called.answer.map_err(Into::into)) }
    }

    async fn hold_against_schema(
        &self,
        javascript: &JavaScript,
        name: &str,
        tool: &Value,
        answer: &Answer,
    ) -> Option<Violation> {
        let has_schemas = self.client.revision() >= Revision::V2025_06_18;
        let declared =
            tool.get("outputSchema").filter(|schema| has_schemas && schema.is_object())?;
        let compiled = || {
            let mut schemas = self.output_schemas.lock().unwrap_or_else(PoisonError::into_inner);
            let compiled = schemas.entry(name.to_owned()).or_insert_with(|| {
                let name = name.to_owned();
                let declared = declared.clone();
                Arc::new(LazyLock::new(Box::new(move || OutputSchema::compile(&name, &declared))))
            });
            compiled.clone()
        };
        schemas::hold_result(javascript, name, declared, compiled, answer.structured()).await
    }
}

fn weigh(tool: &str, answer: &Answer) -> Option<Violation> {
    let text_bytes: usize = answer.texts().iter().map(|text| text.len()).sum();
    let bytes =
        text_bytes.max(answer.structured().map_or(0, |structured| structured.to_string().len()));
    (bytes > LARGE_RESULT_BYTES).then(|| {
        let message = format!(
            "The tool `{tool}` returned {bytes} bytes of text, about {} tokens",
            words::tokens(bytes)
        );
        Violation::new(Rule::LARGE_RESULT, message)
    })
}
