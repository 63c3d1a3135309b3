//! One status, of importing or of executing, and the recent history that it depends on.

use serde::{Deserialize, Serialize};

use super::status::{Health, MINUTE};
use crate::analysis::classify::Category;

/// A failure is forgiven after `SOUND` successes in the last `RECENT` observations.
const MIN_RECENT_SUCCESSES: usize = 9;
const RECENT: u32 = 10;
const TRANSIENTS_TO_BREAK: u32 = 3;
const TRANSIENT_SPAN: u64 = 5 * MINUTE;
/// One outage and its recovery are two changes.
const FLAKY_CHANGES: usize = 3;
const FLAKY_WINDOW: u32 = 20;
const CONFIDENCE_WINDOW: u32 = 100;
/// For a 95% interval.
const Z: f64 = 1.96;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Track {
    pub health: Health,
    /// The refusal that its `HEALTHY` rests on, if no success does.
    pub excuse: Option<Category>,
    pub incident_since: Option<u64>,
    /// The first of the failures in a row that it is in.
    pub doubted_since: Option<u64>,
    transients_in_a_row: u32,
    first_transient_at: u64,
    pub refusals_in_a_row: u32,
    successes: Window<RECENT>,
    changes: Window<FLAKY_WINDOW>,
    /// Leaves out refusals, which say nothing about the success rate.
    trials: Window<CONFIDENCE_WINDOW>,
}

impl Track {
    /// `None` is a success. Returns whether a recheck is wanted.
    pub fn observe(&mut self, category: Option<Category>, now: u64) -> bool {
        let (health, recheck_wanted) = match category {
            Some(Category::Checker) => return false,
            None | Some(Category::Config | Category::Input) => (Health::Healthy, false),
            Some(Category::Broken) if self.successes.count() >= MIN_RECENT_SUCCESSES => {
                (self.health, true)
            }
            Some(Category::Broken) => (Health::Broken, false),
            Some(Category::Transient) if self.is_persistent(now) => (Health::Broken, false),
            Some(Category::Transient) => (self.health, true),
        };
        if category != Some(Category::Transient) {
            self.transients_in_a_row = 0;
        }
        self.refusals_in_a_row = match category {
            Some(Category::Input) => self.refusals_in_a_row.saturating_add(1),
            _ => 0,
        };
        match category {
            None => {
                self.excuse = None;
                self.doubted_since = None;
                self.incident_since = None;
                self.trials.push(true);
            }
            Some(Category::Config | Category::Input) => {
                (self.excuse, self.doubted_since) = (category, None)
            }
            Some(_) => {
                self.doubted_since.get_or_insert(now);
                self.trials.push(false);
            }
        }
        if health == Health::Broken {
            self.incident_since.get_or_insert(now);
        }
        self.successes.push(category.is_none());
        self.changes.push(self.health != Health::Unknown && self.health != health);
        self.health = health;
        recheck_wanted
    }

    /// Counts a transient failure.
    fn is_persistent(&mut self, now: u64) -> bool {
        if self.transients_in_a_row == 0 {
            self.first_transient_at = now;
        }
        self.transients_in_a_row = self.transients_in_a_row.saturating_add(1);
        self.transients_in_a_row >= TRANSIENTS_TO_BREAK
            && now.saturating_sub(self.first_transient_at) >= TRANSIENT_SPAN
    }

    pub fn is_flaky(&self) -> bool {
        self.changes.count() >= FLAKY_CHANGES
    }

    /// The lower end of the Wilson score interval, to four places.
    pub fn confidence(&self) -> f64 {
        let successes = self.trials.count() as f64;
        let trials = self.trials.0.len() as f64;
        if successes == 0.0 {
            return 0.0;
        }
        let spread = Z * (successes * (trials - successes) / trials + Z * Z / 4.0).sqrt();
        ((successes + Z * Z / 2.0 - spread) / (trials + Z * Z) * 1e4).round() / 1e4
    }
}

/// The last yeses and noes, oldest first, as `1` and `0`: a record is written at every call, and
/// stays small.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Window<const LENGTH: u32>(String);

impl<const LENGTH: u32> Window<LENGTH> {
    fn push(&mut self, is_yes: bool) {
        self.0.push(if is_yes { '1' } else { '0' });
        while self.0.len() > LENGTH as usize {
            self.0.remove(0);
        }
    }

    fn count(&self) -> usize {
        self.0.matches('1').count()
    }
}

impl Health {
    /// The health of a tool with no history, after one error.
    pub fn after_first(category: Category) -> Self {
        let mut track = Track::default();
        track.observe(Some(category), 0);
        track.health
    }
}
