//! Each capability that a server advertises works, and it advertises each list that it has.

use serde_json::{Value, json};
use toolvouch_core::model::catalog::{self, Catalog};
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::{json, words};

use super::ask::{Answer, describe};
use super::report::{EdgeReport, PROTOCOL};
use crate::inbox::METHOD_NOT_FOUND;
use crate::{Client, result_shape};

const CASE: &str = "its capabilities";
const INVALID_PARAMS: i64 = -32602;
const RESOURCE_NOT_FOUND: i64 = -32002;
const MAX_COMPLETIONS: usize = 100;
const MISSING_RESOURCE: &str = "toolvouch://no-such-resource";

impl Client {
    pub(super) async fn try_capabilities(&self, catalog: &Catalog, report: &mut EdgeReport) {
        let capabilities = &self.agreement.capabilities;
        let has_handshake = !self.revision().is_stateless();
        if self.advertises("logging") && has_handshake {
            self.try_log_levels(report).await;
        }
        if self.advertises("completions") {
            self.try_completion(catalog, report).await;
        }
        if self.advertises("resources") {
            self.try_reading(catalog, report).await;
        }
        if capabilities["resources"]["subscribe"] == true && has_handshake {
            let uri = first_uri(catalog).unwrap_or(MISSING_RESOURCE);
            for method in ["resources/subscribe", "resources/unsubscribe"] {
                let answer = self.ask(method, json!({ "uri": uri })).await;
                if !judge("resources.subscribe", method, &answer, is_missing_method, report) {
                    break;
                }
            }
        }
        if !has_handshake {
            self.try_listening(report).await;
        }
        if capabilities["tasks"]["list"].is_object() && has_handshake {
            let answer = self.ask("tasks/list", json!({})).await;
            judge("tasks.list", "tasks/list", &answer, is_missing_method, report);
        }
        if let Some(prompt) = catalog.prompts.items.iter().min_by_key(|one| required(one).count()) {
            let arguments: Value = required(prompt).map(|name| (name, "1")).collect();
            let params = json!({ "name": catalog::name(prompt), "arguments": arguments });
            self.try_content("prompts", "prompts/get", params, is_missing_method, report).await;
        }
    }

    pub(super) async fn try_undeclared_capabilities(&self, report: &mut EdgeReport) {
        for capability in ["tools", "prompts", "resources"] {
            if !self.advertises(capability)
                && let Answer::Result(page) =
                    self.ask(&format!("{capability}/list"), json!({})).await
                && let listed @ [_, ..] = json::items(&page[capability])
            {
                let count = words::count(listed.len(), capability.trim_end_matches('s'));
                let message =
                    format!("The server lists {count}, but does not advertise `{capability}`");
                report.add(CASE, PROTOCOL, [Violation::new(Rule::UNDECLARED_CAPABILITY, message)]);
            }
        }
    }

    /// A subscription that works never ends, so it gets as long as a few other requests take.
    async fn try_listening(&self, report: &mut EdgeReport) {
        const METHOD: &str = "subscriptions/listen";
        const ROUND_TRIPS: usize = 3;
        let capabilities = &self.agreement.capabilities;
        let mut lists = ["tools", "prompts", "resources"].into_iter();
        let Some(list) = lists.find(|list| capabilities[list]["listChanged"] == true) else {
            return;
        };
        let params = json!({ "notifications": { format!("{list}ListChanged"): true } });
        let others = async {
            for _ in 0..ROUND_TRIPS {
                self.failure_of_connection().await;
            }
        };
        tokio::select! {
            biased;
            answer = self.ask(METHOD, params) => {
                judge(&format!("{list}.listChanged"), METHOD, &answer, is_missing_method, report);
            }
            () = others => {}
        }
    }

    async fn try_log_levels(&self, report: &mut EdgeReport) {
        const METHOD: &str = "logging/setLevel";
        let usual = || self.ask(METHOD, json!({ "level": "info" }));
        if !judge("logging", METHOD, &usual().await, |_| true, report) {
            return;
        }
        let problem = match self.ask(METHOD, json!({ "level": "loudest" })).await {
            Answer::Result(_) => {
                usual().await;
                Some("accepts")
            }
            Answer::Missing(_) => Some("does not answer"),
            Answer::Error(_) | Answer::Inconclusive => None,
        };
        let seen = problem.map(|problem| {
            let message =
                format!("The server {problem} `{METHOD}` with the unknown level `loudest`");
            Violation::new(Rule::INVALID_LOG_LEVEL, message)
        });
        report.add("log levels", PROTOCOL, seen);
    }

    async fn try_completion(&self, catalog: &Catalog, report: &mut EdgeReport) {
        const METHOD: &str = "completion/complete";
        let Some((reference, name)) = completable(catalog) else {
            // With nothing to complete, only a missing method is wrong.
            let reference = json!({ "type": "ref/resource", "uri": MISSING_RESOURCE });
            let params = json!({ "ref": reference, "argument": { "name": "id", "value": "" } });
            let answer = self.ask(METHOD, params).await;
            judge("completions", METHOD, &answer, is_missing_method, report);
            return;
        };
        let params = json!({ "ref": reference, "argument": { "name": name, "value": "" } });
        let answer = self.ask(METHOD, params).await;
        judge("completions", METHOD, &answer, |code| code != INVALID_PARAMS, report);
        let Answer::Result(result) = answer else { return };
        let problem = match result["completion"]["values"].as_array() {
            None => Some("is not a list"),
            Some(values) if !values.iter().all(Value::is_string) => Some("must hold only text"),
            Some(values) => (values.len() > MAX_COMPLETIONS).then_some("has more than 100 items"),
        };
        let seen = problem.map(|problem| {
            let message = format!("In the result of `{METHOD}`, /completion/values {problem}");
            Violation::new(Rule::INVALID_RESULT, message)
        });
        report.add("completion", PROTOCOL, seen);
    }

    async fn try_reading(&self, catalog: &Catalog, report: &mut EdgeReport) {
        const METHOD: &str = "resources/read";
        if let Some(uri) = first_uri(catalog) {
            let is_broken = |code| matches!(code, METHOD_NOT_FOUND | RESOURCE_NOT_FOUND);
            self.try_content("resources", METHOD, json!({ "uri": uri }), is_broken, report).await;
        }
        if self.revision().is_stateless()
            && let Answer::Result(result) =
                self.ask(METHOD, json!({ "uri": MISSING_RESOURCE })).await
            && result["contents"].as_array().is_some_and(Vec::is_empty)
        {
            let message = "The server answers a request for an unknown resource with no contents, and not with an error";
            report.add(CASE, "/resources", [Violation::new(Rule::UNKNOWN_RESOURCE, message)]);
        }
    }

    /// Content may be slow or large, so a missing answer counts only if the server has ended.
    async fn try_content(
        &self,
        capability: &str,
        method: &str,
        params: Value,
        is_broken: fn(i64) -> bool,
        report: &mut EdgeReport,
    ) {
        let answer = match self.ask(method, params).await {
            Answer::Missing(_) if self.is_usable() => Answer::Inconclusive,
            answer => answer,
        };
        judge(capability, method, &answer, is_broken, report);
        if let Answer::Result(result) = answer
            && result["resultType"] != "input_required"
        {
            let seen = result_shape::validate(method, &result, self.revision());
            report.add(CASE, &format!("/{capability}"), seen);
        }
    }
}

fn is_missing_method(code: i64) -> bool {
    code == METHOD_NOT_FOUND
}

/// Returns whether the answer is a result. `is_broken` tells by its code whether an error is wrong.
fn judge(
    capability: &str,
    method: &str,
    answer: &Answer,
    is_broken: fn(i64) -> bool,
    report: &mut EdgeReport,
) -> bool {
    let problem = match answer {
        Answer::Result(_) => None,
        Answer::Error(error) => {
            is_broken(error["code"].as_i64().unwrap_or_default()).then(|| describe(error))
        }
        Answer::Missing(why) => Some(why.clone()),
        Answer::Inconclusive => {
            report.skip(&format!("`{method}`"));
            return false;
        }
    };
    let message = format!("The server advertises `{capability}`, but `{method}` fails");
    let seen = problem.map(|why| Violation::new(Rule::BROKEN_CAPABILITY, message).quoting(why));
    report.add(CASE, PROTOCOL, seen);
    matches!(answer, Answer::Result(_))
}

fn first_uri(catalog: &Catalog) -> Option<&str> {
    let mut uris = catalog.resources.items.iter().filter_map(|resource| resource["uri"].as_str());
    // A client fetches a web address by itself, and a template is a finding of its own.
    uris.find(|uri| !uri.starts_with("http") && !uri.contains('{'))
}

fn required(prompt: &Value) -> impl Iterator<Item = &str> {
    let arguments = json::items(&prompt["arguments"]).iter();
    arguments.filter(|argument| argument["required"] == true).map(catalog::name)
}

/// A reference to a prompt or a template, and the name of one of its arguments.
fn completable(catalog: &Catalog) -> Option<(Value, &str)> {
    let of_prompt = catalog.prompts.items.iter().find_map(|prompt| {
        let name = prompt["arguments"][0]["name"].as_str()?;
        Some((json!({ "type": "ref/prompt", "name": prompt["name"] }), name))
    });
    let of_template = catalog.resource_templates.items.iter().find_map(|template| {
        let uri = template["uriTemplate"].as_str()?;
        let expression =
            uri.split_once('{')?.1.trim_start_matches(['+', '#', '.', '/', ';', '?', '&']);
        let name = expression.split(['}', ',', '*', ':']).next()?;
        Some((json!({ "type": "ref/resource", "uri": uri }), name))
    });
    of_prompt.or(of_template)
}
