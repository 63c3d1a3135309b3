//! Which of a connector's capabilities its fixtures call.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::catalog::{Catalog, Kind, Target};
use super::finding::{Rule, Violation};
use crate::words;

const MAX_NAMED: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    pub covered: usize,
    pub total: usize,
    /// The first 200 capabilities that no fixture calls.
    pub uncovered: Vec<Target>,
}

impl Coverage {
    pub fn of<'a>(catalog: &Catalog, called: impl IntoIterator<Item = &'a Target>) -> Self {
        let called: HashSet<_> = called.into_iter().collect();
        let uris: Vec<_> = called.iter().filter(|target| target.kind == Kind::Resource).collect();
        let is_covered = |target: &Target| {
            called.contains(target)
                || target.kind == Kind::Resource
                    && target.name.contains('{')
                    && uris.iter().any(|uri| {
                        words::fits_pattern(
                            &uri.name,
                            &fill_template(&target.name, |_| "*".to_owned()),
                        )
                    })
        };
        let mut uncovered: Vec<_> = catalog.targets().map(|(target, _)| target).collect();
        let total = uncovered.len();
        uncovered.retain(|target| !is_covered(target));
        let covered = total - uncovered.len();
        uncovered.truncate(MAX_NAMED);
        Self { covered, total, uncovered }
    }

    /// Rounded down, so that only whole coverage is 100. With nothing to cover, nothing is covered.
    pub fn percent(&self) -> usize {
        (self.covered * 100).checked_div(self.total).unwrap_or(0)
    }

    pub fn describe(&self) -> String {
        let noun = if self.total == 1 { "capability" } else { "capabilities" };
        format!("Fixtures cover {} of {} {noun} ({}%)", self.covered, self.total, self.percent())
    }

    pub fn check_minimum(&self, min_percent: u8) -> Option<Violation> {
        let message = || format!("{}, and `--min-coverage` is {min_percent}%", self.describe());
        (self.percent() < min_percent.into()).then(|| Violation::new(Rule::LOW_COVERAGE, message()))
    }
}

/// A URI template with a value in the place of each `{expression}`.
pub fn fill_template(template: &str, value_of: impl Fn(&str) -> String) -> String {
    let mut parts = template.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |filled, part| match part.split_once('}') {
        Some((expression, rest)) => filled + &value_of(expression) + rest,
        None => filled + "{" + part,
    })
}

/// The variables that a URI template needs. Those of its query are optional.
pub fn template_variables(template: &str) -> impl Iterator<Item = &str> {
    let expressions = template.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.0));
    expressions
        .filter(|expression| !expression.starts_with(['?', '&']))
        .map(|expression| expression.trim_matches(['+', '*', '#']))
}
