//! What the edge cases showed.

use toolvouch_core::model::finding::Violation;

pub(super) const TRANSPORT: &str = "/transport";
pub(super) const PROTOCOL: &str = "/protocolVersion";

#[derive(Default)]
pub struct EdgeReport {
    /// The name of each case that could be judged.
    pub tried: Vec<&'static str>,
    pub violations: Vec<Violation>,
    pub notes: Vec<String>,
    /// An HTTP server opens no session beside this one, and may open none after it.
    pub refuses_sessions: bool,
}

impl EdgeReport {
    pub(super) fn add(
        &mut self,
        case: &'static str,
        pointer: &str,
        violations: impl IntoIterator<Item = Violation>,
    ) {
        if !self.tried.contains(&case) {
            self.tried.push(case);
        }
        self.violations.extend(violations.into_iter().map(|seen| seen.at(pointer)));
    }

    pub(super) fn skip(&mut self, case: &str) {
        self.note(format!(
            "Could not check {case}: the server gave no answer that shows whether it is right"
        ));
    }

    pub(super) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// A rule that was broken in an earlier revision is not reported again.
    pub fn merge(&mut self, mut later: Self) {
        later.tried.retain(|case| !self.tried.contains(case));
        later.violations.retain(|seen| self.violations.iter().all(|old| old.rule != seen.rule));
        self.tried.extend(later.tried);
        self.violations.extend(later.violations);
        later.notes.into_iter().for_each(|note| self.note(note));
    }
}
