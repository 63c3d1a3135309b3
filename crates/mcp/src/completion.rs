//! `completion/complete`.

use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::{Instant, timeout};
use toolvouch_core::model::catalog::{Kind, Target};
use toolvouch_core::model::outcome::Answer;
use toolvouch_core::suite::Completion;
use toolvouch_net::HeaderMap;

use crate::call::Called;
use crate::{Client, Error, result_shape};

const METHOD: &str = "completion/complete";

impl Client {
    pub fn offers_completions(&self) -> bool {
        self.agreement.capabilities.get("completions").is_some()
    }

    /// The answer's body is the result's `completion`. `context` are the target's other arguments.
    pub async fn complete(
        &self,
        target: &Target,
        completion: &Completion,
        context: &Map<String, Value>,
        limit: Duration,
    ) -> Called {
        let reference = match target.kind {
            Kind::Resource => json!({ "type": "ref/resource", "uri": target.name }),
            _ => json!({ "type": "ref/prompt", "name": target.name }),
        };
        let mut params = json!({ "ref": reference, "argument": { "name": completion.argument, "value": completion.value } });
        if !context.is_empty() {
            params["context"] = json!({ "arguments": context });
        }
        let started = Instant::now();
        let response = timeout(limit, self.request(METHOD, params, HeaderMap::new())).await;
        let mut observations = Vec::new();
        let answer = response
            .unwrap_or_else(|_| Err(self.link.transport.timed_out(limit)))
            .and_then(|response| {
                let result = match response {
                    Ok(result) => result,
                    Err(error) => return Ok(Answer::Error(error)),
                };
                observations = result_shape::validate(METHOD, &result, self.revision());
                match result["completion"]["values"].as_array() {
                    Some(values) if values.iter().all(Value::is_string) => {
                        Ok(Answer::of_body(result["completion"].clone()))
                    }
                    _ => Err(Error::Breach(format!(
                        "The result of `{METHOD}` has no list of texts in `completion.values`"
                    ))),
                }
            });
        Called { answer, duration: started.elapsed(), observations }
    }
}
