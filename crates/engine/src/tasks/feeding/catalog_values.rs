//! Takes values from a server's resources and completions.

use std::time::Duration;

use serde_json::{Map, Value};
use toolvouch_core::analysis::feeding::{self, Known, Pool, Source, names};
use toolvouch_core::json::{self, items};
use toolvouch_core::model::catalog::{self, Kind, Target};
use toolvouch_core::model::coverage;
use toolvouch_core::suite::{CallRequest, Completion};

use crate::session::Purpose;
use crate::session::Session;

const MAX_LISTED: usize = 50;
const MAX_READ: usize = 5;
const MAX_COMPLETED: usize = 20;
const COMPLETION_WAIT: Duration = Duration::from_secs(5);
const MAX_SUGGESTIONS: usize = 3;

pub async fn gather(session: &Session, pool: &mut Pool) {
    let text = |item: &Value, key: &str| session.redactor.text(&json::to_text(&item[key]));
    let templates: Vec<_> = session
        .catalog
        .resource_templates
        .items
        .iter()
        .map(|item| text(item, "uriTemplate"))
        .collect();
    let resources = session.catalog.resources.items.iter().take(MAX_LISTED);
    for resource in resources.clone() {
        pool.add(feeding::from_uri(&text(resource, "uri"), templates.iter().map(String::as_str)));
    }
    let may_be_data =
        |resource: &&Value| resource["mimeType"].as_str().is_none_or(|kind| kind.contains("json"));
    let readable: Vec<_> = resources.filter(may_be_data).take(MAX_READ).collect();
    for resource in readable {
        let target = Target { kind: Kind::Resource, name: json::to_text(&resource["uri"]) };
        let outcome = session.call(&CallRequest::new(target, Map::new()), Purpose::Normal).await;
        // One that hangs would cost a timeout each.
        let Ok(answer) = outcome.answer else { break };
        if !answer.is_refusal() {
            let values = feeding::from_answer(
                catalog::name(resource),
                &session.redactor.json(&answer.body()),
            );
            pool.add(values.into_iter().map(|known| Known {
                source: Source::Resource,
                path: None,
                ..known
            }));
        }
    }
    complete(session, &templates, pool).await;
}

async fn complete(session: &Session, templates: &[String], pool: &mut Pool) {
    let Some(client) = session.connector.mcp_client().filter(|client| client.offers_completions())
    else {
        return;
    };
    let mut arguments = Vec::new();
    for template in templates {
        let target = Target { kind: Kind::Resource, name: template.clone() };
        let context = names::words(template.split('{').next().unwrap_or_default()).pop();
        let variables = coverage::template_variables(template);
        arguments.extend(variables.map(|name| (target.clone(), name.to_owned(), context.clone())));
    }
    for prompt in &session.catalog.prompts.items {
        let target = Target { kind: Kind::Prompt, name: catalog::name(prompt).to_owned() };
        let names = items(&prompt["arguments"]).iter().map(catalog::name);
        arguments.extend(names.map(|name| (target.clone(), name.to_owned(), None)));
    }
    for (target, name, context) in arguments.into_iter().take(MAX_COMPLETED) {
        let completion = Completion { argument: name.clone(), value: String::new() };
        // `lint` reports completions that do not work.
        let Ok(answer) =
            client.complete(&target, &completion, &Map::new(), COMPLETION_WAIT).await.answer
        else {
            return;
        };
        let body = answer.body();
        pool.add(items(&body["values"]).iter().take(MAX_SUGGESTIONS).map(|value| Known {
            context: context.iter().cloned().collect(),
            ..Known::new(&name, session.redactor.json(value), Source::Completion)
        }));
    }
}
