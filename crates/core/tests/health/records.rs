use serde_json::json;
use toolvouch_core::analysis::classify::{Category, Rules};
use toolvouch_core::analysis::health::Health::{Broken, Healthy, Unknown};
use toolvouch_core::analysis::health::{Effect, Observation, Record};
use toolvouch_core::model::outcome::{Arguments, Cause, Outcome, Stage};
use toolvouch_core::redact::Redactor;

use crate::facts::{one_rule, refused, succeeded, unanswered};

const MINUTE: u64 = 60_000;
const DAY: u64 = 1_440 * MINUTE;
const CRASH: &str = "x is not a function";

/// A success, or the first letter of a category (`k` for `checker`). A capital is the same while
/// loading.
fn seen(letter: char) -> Observation {
    let outcome = match letter.to_ascii_lowercase() {
        's' => succeeded(),
        'c' => refused("API key not provided"),
        'i' => refused("Invalid URL"),
        't' => refused("429 Too Many Requests"),
        'k' => unanswered(Cause::Checker, CRASH),
        _ => refused(CRASH),
    };
    let stage = if letter.is_uppercase() { Stage::Load } else { Stage::Execute };
    Observation::of(&Outcome { stage, ..outcome }, &Rules::default(), &Redactor::default()).unwrap()
}

/// The record after these observations, a minute apart, and the effect of the last.
fn after(letters: &str) -> (Record, Effect) {
    let mut record = Record::default();
    let effects = letters
        .chars()
        .zip(0..)
        .map(|(letter, minute)| record.observe(&seen(letter), minute * MINUTE));
    let effect = effects.fold(Effect::default(), |_, last| last);
    (record, effect)
}

#[test]
fn a_success_is_healthy() {
    let (record, effect) = after("bs");
    assert_eq!(
        (record.import_health, record.execution_health, record.shown()),
        (Healthy, Healthy, "healthy")
    );
    assert_eq!((record.health_check_error, record.last_success_at), (None, Some(MINUTE)));
    assert_eq!(record.last_error.unwrap().message, CRASH);
    assert_eq!(effect, Effect { status_changed: true, incident_ended: true, ..Effect::default() });
}

#[test]
fn config_and_input_are_healthy_but_add_no_confidence_and_end_no_incident() {
    for (letter, shown) in [('c', "needs configuration"), ('i', "refused the input")] {
        let (record, _) = after(&format!("{letter}"));
        assert_eq!(
            (record.execution_health, record.shown(), record.confidence),
            (Healthy, shown, 0.0)
        );
        assert_eq!((record.health_check_error, record.last_success_at), (None, None));
        assert_eq!(after(&format!("s{letter}{letter}")).0.confidence, after("s").0.confidence);
        let (record, effect) = after(&format!("b{letter}"));
        assert_eq!(
            (record.execution_health, record.incident_since, effect.incident_ended),
            (Healthy, Some(0), false)
        );
        assert!(!after(&format!("b{letter}b")).1.incident_opened);
    }
}

#[test]
fn a_crash_breaks_a_tool_that_has_not_proved_sound() {
    for letters in ["b", "sb", "ssssssssb", "ssssssssiib"] {
        let (record, effect) = after(letters);
        assert_eq!(
            (record.execution_health, record.health_check_error.as_deref()),
            (Broken, Some(CRASH))
        );
        assert_eq!(
            effect,
            Effect { status_changed: true, incident_opened: true, ..Effect::default() }
        );
    }
}

#[test]
fn a_sound_tool_takes_three_failures_in_a_row() {
    for failures in ["b", "bb"] {
        let (record, effect) = after(&format!("ssssssssss{failures}"));
        assert_eq!((record.execution_health, record.health_check_error), (Healthy, None));
        assert_eq!(effect, Effect { recheck_wanted: true, ..Effect::default() });
    }
    assert_eq!(after("ssssssssssbbb").0.execution_health, Broken);
}

#[test]
fn a_transient_failure_changes_nothing_until_three_span_five_minutes() {
    for (letters, health) in
        [("t", Unknown), ("st", Healthy), ("bt", Broken), ("sttttt", Healthy), ("tttsttt", Healthy)]
    {
        let (record, effect) = after(letters);
        assert_eq!(record.execution_health, health, "{letters}");
        assert_eq!(effect, Effect { recheck_wanted: true, ..Effect::default() });
    }
    let at = |minutes: &[u64]| {
        let transient = seen('t');
        Record::replay(minutes.iter().map(|minute| (&transient, minute * MINUTE))).execution_health
    };
    assert_eq!((at(&[0, 60]), at(&[0, 1, 5])), (Unknown, Broken));
}

#[test]
fn our_own_fault_leaves_the_record_untouched() {
    for letters in ["", "s", "b", "tt"] {
        assert_eq!(after(&format!("{letters}k")), (after(letters).0, Effect::default()));
    }
}

#[test]
fn importing_has_a_health_of_its_own() {
    for (letters, expected) in [
        ("S", (Healthy, Unknown, "unknown")),
        ("B", (Broken, Unknown, "broken")),
        ("C", (Healthy, Healthy, "needs configuration")),
        ("T", (Unknown, Unknown, "unknown")),
        ("sB", (Broken, Healthy, "broken")),
        ("Bs", (Healthy, Healthy, "healthy")),
        ("bS", (Healthy, Broken, "broken")),
    ] {
        let (record, _) = after(letters);
        assert_eq!(
            (record.import_health, record.execution_health, record.shown()),
            expected,
            "{letters}"
        );
        assert_eq!(record.health_check_error.is_some(), expected.2 == "broken", "{letters}");
    }
    assert_eq!((after("SSS").0.confidence, after("SSS").0.last_success_at), (0.0, None));
}

#[test]
fn confidence_is_the_wilson_bound_of_the_last_hundred() {
    let confidence = |letters: String| after(&letters).0.confidence;
    assert_eq!(confidence("s".into()), 0.2065);
    assert_eq!(confidence("sb".repeat(50)), 0.4038);
    assert_eq!(confidence("b".repeat(30) + &"s".repeat(100)), 0.963);
}

#[test]
fn a_tool_that_keeps_changing_is_flaky_until_it_settles() {
    assert!(!after("sbbbs").0.flaky);
    assert!(after("sbsb").0.flaky);
    assert!(!after(&format!("sbsb{}", "s".repeat(20))).0.flaky);
}

#[test]
fn rechecks_back_off_from_minutes_to_daily_and_are_weekly_when_healthy() {
    let pauses = |letter, count| {
        let mut record = Record::default();
        let mut now = 0;
        let pause = |_| {
            record.observe(&seen(letter), now);
            let before = std::mem::replace(&mut now, record.next_check_at.unwrap());
            (now - before) / MINUTE
        };
        (0..count).map(pause).collect::<Vec<_>>()
    };
    assert_eq!(pauses('b', 12), [5, 5, 10, 20, 40, 80, 160, 320, 640, 1_280, 1_440, 1_440]);
    assert_eq!(pauses('t', 5), [1, 1, 2, 4, 5]);
    assert_eq!(pauses('s', 1), [7 * DAY / MINUTE]);
}

#[test]
fn a_record_that_is_stored_between_observations_equals_its_replay() {
    let observations: Vec<_> = "SsssssssssbtbbcBtttttttsik".chars().map(seen).collect();
    let timed = || observations.iter().zip((0..).map(|minute| minute * MINUTE));
    let mut stored = json!({});
    for (observation, at) in timed() {
        let mut record: Record = serde_json::from_str(&stored.to_string()).unwrap();
        record.observe(&serde_json::from_value(json!(observation)).unwrap(), at);
        stored = json!(record);
    }
    assert_eq!(stored, json!(Record::replay(timed())));
    assert_eq!(stored["executionHealth"], "HEALTHY");
    assert_eq!(
        stored["lastError"],
        json!({ "message": "Invalid URL", "category": "input", "rule": "invalid-url" })
    );
}

#[test]
fn a_new_rule_moves_a_stored_error_and_its_deletion_moves_it_back() {
    let outcome =
        Outcome { request_statuses: vec![Some(503)], ..refused("No tea for ada@example.com") };
    let stored = Observation::of(&outcome, &Rules::default(), &Redactor::default()).unwrap();
    assert!(!stored.error.as_ref().unwrap().message.contains("ada@"));
    let moved = stored.reclassified(&one_rule("no tea", Category::Broken));
    assert_eq!(Record::replay([(&moved, 0)]).execution_health, Broken);
    assert_eq!(moved.reclassified(&Rules::default()), stored);
    assert_eq!(seen('k').reclassified(&one_rule("function", Category::Broken)), seen('k'));
}

#[test]
fn arguments_that_we_rejected_are_no_observation() {
    let outcome = Outcome { arguments: Arguments::Rejected, ..refused("Invalid arguments") };
    assert_eq!(Observation::of(&outcome, &Rules::default(), &Redactor::default()), None);
}
