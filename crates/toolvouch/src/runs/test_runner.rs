//! `check` for another test runner: it lists the tests, and then runs those that the runner chose.

use std::collections::{HashMap, HashSet};

use serde_json::json;
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::TestCase;

use super::selection::Selection;
use crate::error::Error;
use crate::output;

/// A test's id is its position in this list.
pub fn list(selection: &Selection) -> Result<u8, Error> {
    let redactor = Redactor::default();
    let mut uses = HashMap::<String, usize>::new();
    let mut tests = Vec::new();
    for connector in selection.jobs.iter().map(|job| &job.connector) {
        for case in TestCase::all_of(connector) {
            let mut name = redactor.text(&format!("{}: {}", connector.name, case.label));
            let count = uses.entry(name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                name += &format!(" #{count}");
            }
            tests.push(json!({ "id": tests.len(), "name": name, "location": case.location }));
        }
    }
    if tests.is_empty() {
        let reason = selection.empty_reason.as_deref().unwrap_or("there are no connectors");
        output::note_untrusted(&format!("There is nothing to check: {reason}.\n"));
        return Ok(Verdict::NothingChecked.exit_code());
    }
    output::print_json(&json!({ "tests": tests })).map(|()| 0)
}

/// Leaves only what the tests with these ids need, or everything if there are no ids. Gives each
/// remaining connector's tests, with their ids.
pub fn choose(
    selection: &mut Selection,
    ids: &[usize],
) -> Result<Vec<Vec<(usize, TestCase)>>, Error> {
    let wanted: HashSet<_> = ids.iter().collect();
    let is_wanted = |id: usize| wanted.is_empty() || wanted.contains(&id);
    let mut chosen = Vec::new();
    let mut total = 0;
    selection.jobs.retain_mut(|job| {
        let first = total;
        total += TestCase::all_of(&job.connector).len();
        let kept = match wanted.is_empty() {
            true => (0..total - first).collect(),
            false => TestCase::keep(&mut job.connector, |at| is_wanted(first + at)),
        };
        let cases = kept.iter().map(|at| first + at).zip(TestCase::all_of(&job.connector));
        chosen.extend((!kept.is_empty()).then(|| cases.filter(|(id, _)| is_wanted(*id)).collect()));
        !kept.is_empty()
    });
    match ids.iter().find(|id| **id >= total) {
        Some(id) => Err(Error::usage(
            format!("No test has the id {id}"),
            "Take the ids from `--list-tests`, with the same suite and flags.",
        )),
        None => Ok(chosen),
    }
}
