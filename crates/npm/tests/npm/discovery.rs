use serde_json::json;
use toolvouch_npm::{Call, Cleanup, Listing, Stage};

use crate::server::Server;
use crate::support::*;

#[tokio::test]
async fn the_tpmjs_field_names_the_tools_and_their_checks() {
    let machine = Machine::new();
    let package = machine.load(&source("notes")).await;
    let manifest = package.manifest();
    let found = describe(&package, &[]).await;
    assert_eq!(
        (&*manifest.name, &*manifest.version, manifest.category.as_deref()),
        ("notes", "1.0.0", Some("productivity"))
    );
    let variable = json!({ "name": "NOTES_FOLDER", "description": "Where they go", "required": false, "default": "inbox" });
    assert_eq!(json!(manifest.env), json!([variable]));
    assert_eq!(
        (names(&found), found.exports.join(" ")),
        ("addNote deleteNote".into(), "addNote deleteNote unlisted".into())
    );
    let [add, delete] = &found.tools[..] else { panic!("{found:?}") };
    assert_eq!(add.input_schema.as_ref().unwrap()["required"], json!(["text"]));
    assert_eq!(json!(add.health_check.test_params), json!({ "text": "check {{timestamp}}" }));
    let params = json!({ "force": true }).as_object().unwrap().clone();
    assert_eq!(
        add.health_check.cleanup,
        [Cleanup { tool: "deleteNote".into(), params, mapping: env(&[("id", "note.id")]) }]
    );
    assert_eq!(
        (delete.description.as_deref(), delete.health_check.skip_execution),
        (Some("Deletes a note"), true)
    );
}

#[tokio::test]
async fn a_failed_import_keeps_its_error_and_the_named_tools() {
    let machine = Machine::new();
    let package = machine.load(&source("failed-import")).await;
    let found = describe(&package, &[]).await;
    assert_eq!(
        (names(&found), found.tools[0].description.as_deref()),
        ("search".into(), Some("Searches"))
    );
    let message = found.import_error.unwrap().message;
    assert!(
        message.contains("a-dependency-that-was-never-declared") && !message.contains("cache"),
        "{message}"
    );
    assert_eq!(failure(&package, "search", json!({})).await.stage, Stage::Import);
}

const FACTORIES: &str = "Lookup brokenTool forAgents fromApiKey fromEnvMap fromKey fromProcessEnv fromValue later \
                         listed.only plain refusesWhenRun several.first several.second throwsWhenRun toolkit.kept \
                         withNothing withOptions deep extra/plain";

#[tokio::test]
async fn every_form_is_found_and_no_helper_is() {
    let machine = Machine::new();
    let package = machine.load(&source("factories")).await;
    let found = describe(&package, &[]).await;
    assert_eq!(names(&found), FACTORIES);
    for tool in &found.tools {
        let wants_key = tool.name.starts_with("from")
            || tool.name.starts_with("several")
            || tool.name == "Lookup";
        let expected = match &*tool.name {
            "brokenTool" => Some("a bug in the factory"),
            _ => wants_key.then_some("DEMO_API_KEY is required"),
        };
        assert_eq!(
            tool.failure.as_ref().map(|failure| &*failure.error.message),
            expected,
            "{}",
            tool.name
        );
        assert_eq!(tool.input_schema.is_some(), tool.name != "brokenTool", "{}", tool.name);
    }
    let keyless = [
        ("withNothing", "nothing"),
        ("withOptions", "options"),
        ("later", "later"),
        ("listed.only", "only"),
        ("toolkit.kept", "kept"),
        ("forAgents", "{}"),
        ("deep", "deep"),
        ("extra/plain", "the other plain"),
    ];
    for (tool, answer) in keyless {
        assert_eq!(value(&package, tool, json!({})).await, answer);
    }
    let unmade = failure(&package, "fromApiKey", json!({})).await;
    assert_eq!(
        (unmade.stage, &*unmade.error.message),
        (Stage::Creation, "DEMO_API_KEY is required")
    );
}

#[tokio::test]
async fn with_a_key_each_way_is_tried_and_no_helper_reaches_the_network() {
    let machine = Machine::new();
    let server = Server::start().await;
    let package = machine.load(&source("factories")).await;
    let env = env(&[("DEMO_URL", &server.url), ("DEMO_API_KEY", "k-123")]);
    let params = json!({});
    let found = package
        .describe(Listing { env: &env, exports: None, network: &server.opened() })
        .await
        .unwrap();
    assert_eq!((names(&found), server.state().connections), (FACTORIES.into(), 0));
    assert_eq!(found.tools.iter().filter(|tool| tool.failure.is_some()).count(), 1);
    for tool in "fromProcessEnv fromEnvMap fromApiKey fromKey fromValue throwsWhenRun refusesWhenRun Lookup several.first".split(' ') {
        let execution = package.execute(Call { env: &env, ..call(tool, &params) }).await.unwrap();
        assert_eq!(execution.result.unwrap(), json!({ "key": "k-123" }), "{tool}");
    }
    let once = Call { env: &env, is_config: &|_| false, ..call("throwsWhenRun", &params) };
    assert_eq!(package.execute(once).await.unwrap().result.unwrap_err().stage, Stage::Execution);
}

#[tokio::test]
async fn a_list_of_exports_limits_the_tools_and_reports_each_that_is_none() {
    let machine = Machine::new();
    let package = machine.load(&source("factories")).await;
    let exports = ["listed", "deep", "VERSION", "absent", "listed.absent"].map(String::from);
    let listing =
        Listing { env: &[], exports: Some(&exports), network: &toolvouch_npm::Network::Closed };
    let found = package.describe(listing).await.unwrap();
    assert_eq!(names(&found), "listed.only deep VERSION absent listed.absent");
    let expected =
        [None, None, Some(Stage::NotATool), Some(Stage::NotFound), Some(Stage::NotFound)];
    for (tool, stage) in found.tools.iter().zip(expected) {
        assert_eq!(tool.failure.as_ref().map(|failure| failure.stage), stage);
        assert_eq!(
            run(&package, &tool.name, json!({})).await.result.err().map(|failure| failure.stage),
            stage
        );
    }
}

#[tokio::test]
async fn commonjs_is_read_too() {
    let machine = Machine::new();
    let package = machine.load(&source("commonjs")).await;
    assert_eq!(names(&describe(&package, &[]).await), "twice");
    assert_eq!(value(&package, "twice", json!({ "n": 2 })).await, 4);
}

#[tokio::test]
async fn each_kind_of_schema_becomes_json_schema_and_fills_in_defaults() {
    let machine = Machine::new();
    let package = machine.load(&machine.copy("schemas")).await;
    let found = describe(&package, &[]).await;
    let schema = |name| {
        found.tools.iter().find(|tool| tool.name == name).unwrap().input_schema.clone().expect(name)
    };
    for name in ["zod3", "zod4", "zodMini", "aiSdk", "json"] {
        assert_eq!(schema(name)["required"], json!(["query"]), "{name}");
        assert_eq!(
            schema(name)["properties"]["query"]["description"],
            "What to look for",
            "{name}"
        );
    }
    assert_eq!(schema("zod3")["properties"], schema("zod4")["properties"]);
    assert_eq!(
        schema("recursive")["properties"]["children"],
        json!({ "type": "array", "items": {} })
    );
    assert_eq!(schema("endless")["properties"]["next"]["type"], "object");
    assert_eq!(schema("zod3").get("additionalProperties"), None);
    assert_eq!(schema("strict")["additionalProperties"], false);
    assert_eq!(schema("strict")["properties"]["count"]["minimum"], 1);
    assert!(found.console.is_empty(), "{:?}", found.console);
    for name in ["zod3", "zod4"] {
        assert_eq!(
            value(&package, name, json!({ "query": "ab" })).await,
            json!({ "query": "ab", "limit": 5 })
        );
        let refused = failure(&package, name, json!({ "query": 1 })).await;
        assert!(
            refused.stage == Stage::Arguments && refused.error.message.contains("query: "),
            "{refused:?}"
        );
    }
}

#[tokio::test]
async fn a_description_is_kept_only_when_it_had_no_env() {
    let machine = Machine::new();
    machine.write("loud/package.json", r#"{ "name": "loud", "main": "index.mjs" }"#);
    let code = "console.log('imported'); export const tool = { description: `${Deno.env.get('KEY')}`, execute() {} };";
    let package = machine.load(machine.write("loud/index.mjs", code).parent().unwrap()).await;
    let with_key = env(&[("KEY", "secret")]);
    let cases = [
        (&with_key[..], 1, "secret"),
        (&[], 1, "undefined"),
        (&[], 0, "undefined"),
        (&with_key, 1, "secret"),
    ];
    for (env, imports, description) in cases {
        let found = describe(&package, env).await;
        assert_eq!(
            (found.console.len(), found.tools[0].description.as_deref()),
            (imports, Some(description))
        );
    }
}
