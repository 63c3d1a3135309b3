use proptest::prelude::*;
use toolvouch_core::analysis::classify::{self, Category, Rules};

/// Each message with its `category rule`.
fn cases() -> Vec<(&'static str, String)> {
    let mut heading = "";
    let mut cases = Vec::new();
    for line in include_str!("wording.txt").lines() {
        match line.strip_prefix("  ") {
            Some(message) => cases.push((heading, message.replace("\\n", "\n"))),
            None => heading = line,
        }
    }
    cases
}

fn decided(message: &str) -> String {
    let found = classify::message(message, &Rules::default());
    format!("{} {}", found.category.name(), found.rule)
}

#[test]
fn each_message_lands_on_its_rule() {
    let wrong: Vec<_> = cases()
        .into_iter()
        .filter(|(expected, message)| decided(message) != *expected)
        .map(|(expected, message)| format!("{message}: {}, not {expected}", decided(&message)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_rule_has_a_case_and_an_id_of_its_own() {
    let cases = cases();
    let ids = classify::wording_rule_ids().collect::<Vec<_>>();
    for id in &ids {
        assert!(
            cases.iter().any(|(heading, _)| heading.ends_with(&format!(" {id}"))),
            "{id} has no case"
        );
        assert_eq!(ids.iter().filter(|other| *other == id).count(), 1, "{id}");
    }
}

#[test]
fn a_crash_is_told_from_an_unrecognised_error_and_from_a_lost_dependency() {
    let flags = |message| {
        let found = classify::message(message, &Rules::default());
        (found.is_recognised(), found.is_crash)
    };
    assert_eq!(flags("x is not a function"), (true, true));
    assert_eq!(flags("Network request failed"), (true, false));
    assert_eq!(flags("The teapot sighed"), (false, false));
    assert_eq!(flags(""), (false, false));
}

#[test]
fn the_end_of_a_huge_message_is_read() {
    for filler in ["é ".repeat(300_000), "é".repeat(2_000_001)] {
        assert_eq!(decided(&format!("{filler} socket hang up")), "transient connection-lost");
    }
}

#[test]
fn only_the_ends_of_a_long_message_are_read() {
    // Each of these words begins many phrases, which makes it the costliest text to read.
    let filler = "no api not ".repeat(50_000);
    assert_eq!(decided(&format!("socket hang up {filler}")), "transient connection-lost");
    assert_eq!(decided(&format!("{filler} socket hang up {filler}")), "broken unrecognised");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5_000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_text_is_ever_our_own_fault(message in r#"(\PC|[ '"’/\\:._\n]|n't|Aa|C:\\|http://){0,40}"#) {
        prop_assert_ne!(classify::message(&message, &Rules::default()).category, Category::Checker);
        prop_assert!(classify::fingerprint(&message).len() <= 300);
    }
}
