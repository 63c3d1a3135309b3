//! `--filter`: a part of a connector's fixtures.

use std::collections::HashSet;

use super::Fixture;

/// Keeps the fixtures whose label or target holds `text`, in any case, and those whose captures they use.
pub fn keep_matching(fixtures: &mut Vec<Fixture>, text: &str) {
    let text = text.to_lowercase();
    let mut needed = HashSet::new();
    fixtures.reverse();
    fixtures.retain(|fixture| {
        let matches =
            [fixture.label(), &fixture.target.name].iter().any(|name| name.to_lowercase().contains(&text));
        let supplied = fixture.captures.iter().filter(|capture| needed.remove(&capture.name)).count();
        let is_kept = matches || supplied > 0;
        if is_kept {
            needed.extend(fixture.needs.iter().cloned());
        }
        is_kept
    });
    fixtures.reverse();
}
