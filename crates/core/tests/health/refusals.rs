use toolvouch_core::analysis::classify::{Category, Rules};
use toolvouch_core::judge;
use toolvouch_core::model::step::Status;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{CallRequest, Fixture};

use crate::facts::{one_rule, refused};

fn expecting_error(contains: &str) -> Fixture {
    let mut fixture = Fixture::new(CallRequest::tool("brew", Default::default()));
    fixture.expect_error = toolvouch_core::suite::ExpectError::Refusal;
    fixture.expect.contains.extend(Some(contains.to_owned()).filter(|text| !text.is_empty()));
    fixture
}

#[test]
fn only_the_words_that_show_a_fault_ask_for_it() {
    let crash = "TypeError: Cannot read properties of undefined (reading 'city')";
    for (message, contains, status) in [
        (crash, "", Status::Failed),
        (crash, "city", Status::Failed),
        (crash, "Error", Status::Failed),
        (crash, "TypeError", Status::Passed),
        (crash, "Cannot read", Status::Passed),
        ("SHOP_API_KEY is required to look up a city", "city", Status::Failed),
        ("SHOP_API_KEY is required to look up a city", "SHOP_API_KEY", Status::Passed),
        ("SHOP_API_KEY is required", "required", Status::Failed),
        ("Invalid API key", "Invalid", Status::Failed),
        ("Invalid API key", "API key", Status::Passed),
        ("429 Too Many Requests", "429", Status::Passed),
        ("Network request failed", "", Status::Failed),
        ("The teapot sighed", "", Status::CouldNotRun),
        ("The teapot sighed", "sighed", Status::Passed),
        ("Unknown city", "", Status::Passed),
    ] {
        let fixture = expecting_error(contains);
        let rules = Rules::default();
        let check = judge::judge(&fixture, &refused(message), &rules, &Redactor::default());
        assert_eq!(check.status, status, "{message} with {contains:?}");
        assert_eq!(check.category.is_some(), status != Status::Passed);
        assert_eq!(
            judge::is_as_declared(&fixture, &refused(message), &rules),
            status == Status::Passed
        );
    }
}

#[test]
fn an_operators_rule_changes_what_counts_as_a_refusal() {
    let rules = one_rule("sighed", Category::Transient);
    let fixture = expecting_error("");
    let outcome = refused("The teapot sighed");
    let check = judge::judge(&fixture, &outcome, &rules, &Redactor::default());
    assert_eq!((check.status, check.rule.as_deref()), (Status::Failed, Some("ours")));
    assert!(judge::is_worth_retrying(&fixture, &outcome, &rules));
    assert!(!judge::is_worth_retrying(&expecting_error("sighed"), &outcome, &rules));
}
