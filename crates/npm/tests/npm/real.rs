//! Five published packages, as `cargo xtask setup` installed them.

use serde_json::{Value, json};
use toolvouch_npm::Call;

use crate::server::Server;
use crate::support::*;

/// It lists `tools`, each with a schema. With no key and no network, `tool` throws or returns
/// `words`.
async fn check(name: &str, tools: &str, tool: &str, params: Value, words: &str) {
    let machine = Machine::new();
    let package = machine.load(&installed(name)).await;
    let found = describe(&package, &[]).await;
    let execution = run(&package, tool, params).await;
    assert_eq!(names(&found), tools, "{:?}", found.import_error);
    assert!(found.tools.iter().all(|tool| {
        tool.input_schema.as_ref().is_some_and(|schema| schema["properties"].is_object())
    }));
    let said =
        execution.result.map_or_else(|failure| failure.error.message, |value| value.to_string());
    assert!(said.contains(words), "{said}");
}

#[tokio::test]
async fn exa() {
    check(
        "@exalabs/ai-sdk",
        "webSearch",
        "webSearch",
        json!({ "query": "rust" }),
        "EXA_API_KEY is required",
    )
    .await;
}

#[tokio::test]
async fn tavily() {
    let tools = "tavilyCrawl tavilyExtract tavilyMap tavilySearch";
    check(
        "@tavily/ai-sdk",
        tools,
        "tavilySearch",
        json!({ "query": "rust" }),
        "network is disabled",
    )
    .await;
}

#[tokio::test]
async fn context7() {
    let params = json!({ "query": "hooks", "libraryName": "react" });
    check(
        "@upstash/context7-tools-ai-sdk",
        "queryDocs resolveLibraryId",
        "resolveLibraryId",
        params,
        "API key is required",
    )
    .await;
}

#[tokio::test]
async fn langchain_tavily() {
    let tools = "TavilyCrawl TavilyExtract TavilyGetResearch TavilyMap TavilyResearch TavilySearch";
    check(
        "@langchain/tavily",
        tools,
        "TavilySearch",
        json!({ "query": "rust" }),
        "Tavily API key not found",
    )
    .await;
}

#[tokio::test]
async fn supermemory() {
    let tools = "addMemoryTool documentAddTool documentDeleteTool documentListTool getProfileTool memoryForgetTool \
                 searchMemoriesTool supermemoryTools.searchMemories supermemoryTools.addMemory supermemoryTools.getProfile \
                 supermemoryTools.documentList supermemoryTools.documentDelete supermemoryTools.documentAdd \
                 supermemoryTools.memoryForget";
    check(
        "@supermemory/tools",
        tools,
        "addMemoryTool",
        json!({ "memory": "a fact" }),
        "SUPERMEMORY_API_KEY",
    )
    .await;
}

#[tokio::test]
async fn supermemory_runs_against_a_mock() {
    let api = Server::start().await;
    api.page("/v3/documents", 200, "application/json", r#"{ "id": "m1", "status": "queued" }"#);
    let env = env(&[("SUPERMEMORY_API_KEY", "k-123"), ("SUPERMEMORY_BASE_URL", &api.url)]);
    let params = json!({ "memory": "a fact" });
    let network = api.opened();
    for machine in Machine::both() {
        let package = machine.load(&installed("@supermemory/tools")).await;
        let execution = package
            .execute(Call { env: &env, network: &network, ..call("addMemoryTool", &params) })
            .await
            .unwrap();
        assert_eq!(
            execution.result.unwrap(),
            json!({ "success": true, "memory": { "id": "m1", "status": "queued" } })
        );
        assert!(
            api.state()
                .requests
                .pop()
                .unwrap()
                .starts_with(r#"POST /v3/documents Bearer k-123 {"content":"a fact""#)
        );
    }
}
