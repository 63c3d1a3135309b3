//! A tool's health record, which is a function of its observations.

use serde::{Deserialize, Serialize};

use super::observation::{Observation, ObservedError};
use super::status::{DAY, Health, MINUTE, WEEK};
use super::track::Track;
use crate::analysis::classify::Category;
use crate::model::outcome::Stage;

const REFUSALS_BEFORE_RECHECK: u32 = 5;

/// Times are milliseconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Record {
    pub import_health: Health,
    pub execution_health: Health,
    /// The error that keeps it `BROKEN`.
    pub health_check_error: Option<String>,
    pub last_health_check: Option<u64>,
    pub last_error: Option<ObservedError>,
    pub last_success_at: Option<u64>,
    pub flaky: bool,
    /// From 0 to 1: a lower bound on the recent success rate of its executions.
    pub confidence: f64,
    /// Since when it has been `BROKEN` with no success. A refusal changes the status, but not this.
    pub incident_since: Option<u64>,
    /// `None` until the first observation.
    pub next_check_at: Option<u64>,
    memory: Memory,
}

/// What the next observation is weighed against.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Memory {
    import: Track,
    execution: Track,
    import_error: Option<String>,
    execution_error: Option<String>,
}

/// What the caller must do after an observation is recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    /// `import_health` or `execution_health` changed.
    pub status_changed: bool,
    /// The failure settled nothing: check again at `next_check_at`.
    pub recheck_wanted: bool,
    /// The tool keeps refusing its callers, so it should be tried with arguments that are known to
    /// be good.
    pub keeps_refusing: bool,
    pub incident_opened: bool,
    pub incident_ended: bool,
}

impl Record {
    /// The observations go oldest first, each with its time.
    pub fn replay<'a>(observations: impl IntoIterator<Item = (&'a Observation, u64)>) -> Self {
        let mut record = Self::default();
        for (observation, at) in observations {
            record.observe(observation, at);
        }
        record
    }

    pub fn observe(&mut self, observation: &Observation, now_ms: u64) -> Effect {
        let category = observation.error.as_ref().map(|error| error.category);
        if category == Some(Category::Checker) {
            return Effect::default();
        }
        // The clocks of two nodes may disagree.
        let now = now_ms.max(self.last_health_check.unwrap_or(0));
        let before = (self.import_health, self.execution_health, self.incident_since.is_some());
        let recheck_wanted = self.memory.observe(observation, now);

        let Memory { import, execution, import_error, execution_error } = &self.memory;
        self.import_health = import.health;
        self.execution_health = execution.health;
        self.health_check_error = import_error.clone().or_else(|| execution_error.clone());
        self.flaky = import.is_flaky() || execution.is_flaky();
        self.confidence = execution.confidence();
        self.incident_since =
            [import.incident_since, execution.incident_since].into_iter().flatten().min();
        self.last_health_check = Some(now);
        match &observation.error {
            Some(error) => self.last_error = Some(error.clone()),
            None if observation.stage == Stage::Execute => self.last_success_at = Some(now),
            None => {}
        }
        self.next_check_at = Some(now.saturating_add(self.pause(now)));
        Effect {
            status_changed: (before.0, before.1) != (self.import_health, self.execution_health),
            recheck_wanted,
            keeps_refusing: category == Some(Category::Input)
                && self.memory.execution.refusals_in_a_row == REFUSALS_BEFORE_RECHECK,
            incident_opened: !before.2 && self.incident_since.is_some(),
            incident_ended: before.2 && self.incident_since.is_none(),
        }
    }

    /// The worse of the two, where a tool that only imports is not yet known to work.
    pub fn health(&self) -> Health {
        if self.import_health == Health::Broken { Health::Broken } else { self.execution_health }
    }

    /// The status in words, for people.
    pub fn shown(&self) -> &'static str {
        match (self.health(), self.memory.execution.excuse) {
            (Health::Unknown, _) => "unknown",
            (Health::Broken, _) => "broken",
            (Health::Healthy, Some(Category::Config)) => "needs configuration",
            (Health::Healthy, Some(_)) => "refused the input",
            (Health::Healthy, None) => "healthy",
        }
    }

    /// As long as the trouble has lasted: that doubles with each recheck, however often users call
    /// between.
    fn pause(&self, now: u64) -> u64 {
        let doubts = [self.memory.import.doubted_since, self.memory.execution.doubted_since];
        match (self.incident_since, doubts.into_iter().flatten().min()) {
            (Some(since), _) => now.saturating_sub(since).clamp(5 * MINUTE, DAY),
            (None, Some(since)) => now.saturating_sub(since).clamp(MINUTE, DAY),
            (None, None) => WEEK,
        }
    }
}

impl Memory {
    /// Returns whether a recheck is wanted.
    fn observe(&mut self, observation: &Observation, now: u64) -> bool {
        let category = observation.error.as_ref().map(|error| error.category);
        let has_answered = matches!(category, None | Some(Category::Config | Category::Input));
        let (track, error) = match observation.stage {
            Stage::Load if category.is_none() || !has_answered => {
                (&mut self.import, &mut self.import_error)
            }
            // Only a tool that has loaded can answer, or ask for a key.
            _ => {
                if has_answered {
                    self.import.observe(None, now);
                    self.import_error = None;
                }
                (&mut self.execution, &mut self.execution_error)
            }
        };
        let recheck_wanted = track.observe(category, now);
        let message = observation.error.as_ref().map(|error| error.message.clone());
        *error = message.filter(|_| track.health == Health::Broken);
        recheck_wanted
    }
}
