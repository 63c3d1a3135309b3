//! The client that the official conformance suite runs. It is the product's own: it detects the
//! revision, lists, and then calls whatever the scenario's server offers.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_core::json::items;
use toolvouch_core::model::catalog::{self, Catalog, Kind, Target};
use toolvouch_core::schema::validator::OutputSchema;
use toolvouch_core::suite::Transport;
use toolvouch_mcp::{Call, Client, Endpoint, HttpTarget, Options};
use toolvouch_net::{HeaderMap, HttpClient};

mod account;

const WAIT_TIMEOUT: Duration = Duration::from_secs(20);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let url = std::env::args().next_back().ok_or("no URL")?.parse()?;
    let context: Value =
        std::env::var("MCP_CONFORMANCE_CONTEXT").as_deref().unwrap_or("{}").parse()?;
    let authenticator = account::for_scenario(&url, &context);
    let client = HttpClient::new(&url, None)?;
    let target =
        HttpTarget { client, url, headers: HeaderMap::new(), authenticator: authenticator.clone() };
    let endpoint = Endpoint::Http(target, Transport::Auto);
    let connection_log = Arc::default();
    let options = Options::new(None, WAIT_TIMEOUT);
    let client = match authenticator {
        Some(authenticator) => authenticator.connect(&endpoint, options, &connection_log).await,
        None => Client::connect(&endpoint, options, &connection_log).await,
    };
    let client = client.map_err(|error| format!("{error:?}"))?;
    let listing = client.list(WAIT_TIMEOUT).await;
    if let Some(failure) = listing.failure {
        return Err(format!("{failure:?}").into());
    }

    for tool in &listing.catalog.tools.items {
        // Compiling is where a `$ref` could be fetched, which one scenario watches for.
        OutputSchema::compile(catalog::name(tool), &tool["inputSchema"]);
    }
    for (target, arguments) in calls(&listing.catalog, &context) {
        let called = client.call(Call {
            definition: listing.catalog.tools.get(&target.name),
            target: &target,
            arguments: arguments.as_object().ok_or("the arguments are no object")?,
            handler: Some(Arc::new(AcceptDefaults)),
            timeout: WAIT_TIMEOUT,
        });
        called.await.answer.map_err(|error| format!("{}: {error:?}", target.name))?;
    }
    client.close().await;
    Ok(())
}

struct AcceptDefaults;

impl toolvouch_mcp::RequestHandler for AcceptDefaults {
    fn elicit<'a>(&'a self, _: &'a Value) -> futures_util::future::BoxFuture<'a, Option<Value>> {
        Box::pin(async { Some(json!({})) })
    }
}

fn calls(catalog: &Catalog, context: &Value) -> Vec<(Target, Value)> {
    let target =
        |kind, name: &Value| Target { kind, name: name.as_str().unwrap_or_default().to_owned() };
    if let prescribed @ [_, ..] = items(&context["toolCalls"]) {
        return prescribed
            .iter()
            .map(|call| (target(Kind::Tool, &call["name"]), call["arguments"].clone()))
            .collect();
    }
    let tools = catalog
        .tools
        .items
        .iter()
        .map(|tool| (target(Kind::Tool, &tool["name"]), arguments_for(&tool["inputSchema"])));
    let prompts = catalog
        .prompts
        .items
        .iter()
        .map(|prompt| (target(Kind::Prompt, &prompt["name"]), json!({})));
    let resources = catalog
        .resources
        .items
        .iter()
        .map(|resource| (target(Kind::Resource, &resource["uri"]), json!({})));
    tools.chain(prompts).chain(resources).collect()
}

fn arguments_for(schema: &Value) -> Value {
    let required = items(&schema["required"]).iter().filter_map(Value::as_str);
    required
        .map(|name| {
            (
                name,
                if schema["properties"][name]["type"] == "number" {
                    json!(2)
                } else {
                    json!("text")
                },
            )
        })
        .collect()
}
