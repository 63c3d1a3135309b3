//! When a connector's runs amount to an incident, and when it is over.

use serde::{Deserialize, Serialize};

const RECENT: usize = 10;
/// This many separate failures among the recent runs are no blips.
const FAILURES_THAT_ALTERNATE: usize = 3;
const PASSES_TO_END: usize = 2;
/// Two passes in a row are part of many a connector's alternating.
const PASSES_TO_END_ALTERNATING: usize = 4;

/// What is remembered of a connector's monitored runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IncidentState {
    /// Whether each one succeeded, oldest first.
    recent: Vec<bool>,
    /// During an incident, how many passes in a row end it.
    passes_to_end: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    None,
    /// One run settles nothing, so another is wanted promptly.
    Confirm,
    Fails,
    Alternates,
    Recovers,
}

impl IncidentState {
    pub fn observe(&mut self, went_well: bool) -> Transition {
        self.recent.push(went_well);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT));
        let in_a_row =
            self.recent.iter().rev().take_while(|earlier| **earlier == went_well).count();
        let failures = self.recent.chunk_by(|a, b| a == b).filter(|similar| !similar[0]).count();
        match (self.passes_to_end, went_well) {
            (Some(needed), true) if in_a_row >= needed => {
                *self = Self::default();
                Transition::Recovers
            }
            (Some(PASSES_TO_END), true) => Transition::Confirm,
            (Some(_), _) | (None, true) => Transition::None,
            (None, false) if in_a_row >= 2 => {
                self.passes_to_end = Some(PASSES_TO_END);
                Transition::Fails
            }
            (None, false) if failures >= FAILURES_THAT_ALTERNATE => {
                self.passes_to_end = Some(PASSES_TO_END_ALTERNATING);
                Transition::Alternates
            }
            (None, false) => Transition::Confirm,
        }
    }

    /// An incident is open, or the last run awaits its confirmation.
    pub fn is_failing(&self) -> bool {
        self.passes_to_end.is_some() || self.recent.last() == Some(&false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_history_gives_its_turns() {
        let cases = [
            ("PPFPPP", "..c..."),
            ("PFFFFPP", ".cF..cR"),
            ("FFPFPFPP", "cFc.c.cR"),
            ("FPFPFPFPFPFPFP", "c.c.A........."),
            ("FPPFPPFPPFPPFPPPP", "c..c..A.........R"),
            ("FPPPPPFPPPPPFPPPPP", "c.....c.....c....."),
            ("FFPPFP", "cFcRc."),
        ];
        for (runs, expected) in cases {
            let mut watch = IncidentState::default();
            let turns = runs.chars().map(|run| match watch.observe(run == 'P') {
                Transition::None => '.',
                Transition::Confirm => 'c',
                Transition::Fails => 'F',
                Transition::Alternates => 'A',
                Transition::Recovers => 'R',
            });
            assert_eq!(turns.collect::<String>(), expected, "{runs}");
        }
    }
}
