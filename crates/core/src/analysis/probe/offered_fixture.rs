//! The fixture that reproduces a finding. It must fail while the bug exists, and pass after any
//! fix: a tool that crashed may then answer, or refuse.

use serde_json::{Value, json};

use super::plan::{Case, Scenario, UNANSWERED, failing_with};
use crate::analysis::classify::Rules;
use crate::model::finding::{Rule, Severity};
use crate::model::outcome::{Arguments, Outcome};
use crate::model::step::Status;
use crate::redact::Redactor;
use crate::{judge, suite};

pub struct OfferedFixture<'a> {
    pub case: &'a Case,
    /// The secrets that had made-up values.
    pub mock_keys: &'a [String],
    pub rules: &'a Rules,
    pub redactor: &'a Redactor,
}

impl OfferedFixture<'_> {
    /// None if no fixture can reproduce the finding. `outcome` is given if the answer itself is the
    /// problem, and not something observed with it or after it.
    pub fn fixture(&self, rule: Rule, outcome: Option<&Outcome>) -> Option<Value> {
        let mut call = self.call(rule);
        let Some(outcome) = outcome.filter(|_| rule != Rule::LEAKED_SECRET) else {
            // `check` finds these beside a fixture's expectations.
            return (rule.severity == Severity::Error).then(|| suite::escape_call(&call));
        };
        if !self.fails(&call, outcome) {
            let error = outcome.answer.as_ref().ok().filter(|answer| answer.is_refusal())?;
            call["expect"]["not_contains"] =
                judge::distinctive_words(&error.text(), self.redactor)?.into();
        }
        self.fails(&call, outcome).then(|| suite::escape_call(&call))
    }

    fn call(&self, rule: Rule) -> Value {
        let mut call = self.case.call.clone();
        let expect_error = match (self.case.scenario, rule) {
            (_, Rule::ACCEPTS_INVALID_INPUT | Rule::ERROR_AS_SUCCESS) => json!(true),
            (_, Rule::UNNAMED_SECRET | Rule::FALSE_SUCCESS) | (Scenario::UpstreamFault, _) => {
                json!("any")
            }
            _ => json!("optional"),
        };
        if !self.case.is_known_good {
            call["expect_error"] = expect_error;
        }
        if rule == Rule::UNNAMED_SECRET {
            call["expect"] = json!({ "contains": self.case.subject });
        }
        if rule == Rule::LEAKED_SECRET {
            call["expect"] = json!({ "no_secrets": true });
        }
        // Once it no longer fails first, the tool goes on to make its request.
        if let Some(mocks) = call.get_mut("mocks").and_then(Value::as_array_mut) {
            if rule != Rule::ACCEPTS_INVALID_INPUT && mocks.iter().all(|mock| mock["url"] != "*") {
                mocks.push(failing_with(UNANSWERED));
            }
            if !self.mock_keys.is_empty() {
                call["mock_keys"] = json!(self.mock_keys);
            }
        }
        call
    }

    /// Whether `check` would fail the call, if it went as it just did.
    fn fails(&self, call: &Value, outcome: &Outcome) -> bool {
        let mut outcome = outcome.clone();
        if outcome.arguments == Arguments::NoneNeeded {
            outcome.arguments = Arguments::Unchecked;
        }
        let judged = |fixture| judge::judge(&fixture, &outcome, self.rules, self.redactor).status;
        suite::read_call(call).map(judged) == Some(Status::Failed)
    }
}
