//! `--filter`: a part of a connector's fixtures.

use std::collections::HashSet;

use super::connector::ConnectorConfig;

/// Keeps the fixtures whose label or target contains `text`, ignoring case, and the earlier ones
/// that share their captures: what "was removed" depends on the delete as much as on the create. A
/// further check is matched by the name of its step.
pub fn keep_matching(connector: &mut ConnectorConfig, text: &str) {
    let declared = connector.fixtures.len() + connector.further.len();
    let fixtures = &mut connector.fixtures;
    let text = text.to_lowercase();
    connector.further.retain(|further| further.step().name().contains(&text));
    let mut needed = HashSet::new();
    fixtures.reverse();
    fixtures.retain(|fixture| {
        let matches = [fixture.label(), &fixture.request.target.name]
            .iter()
            .any(|name| name.to_lowercase().contains(&text));
        let supplied =
            fixture.captures.iter().filter(|capture| needed.remove(&capture.name)).count();
        let is_kept =
            matches || supplied > 0 || fixture.needs.iter().any(|name| needed.contains(name));
        if is_kept {
            needed.extend(fixture.needs.iter().cloned());
        }
        is_kept
    });
    fixtures.reverse();
    connector.filtered_out = declared - fixtures.len() - connector.further.len();
}
