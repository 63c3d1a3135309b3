//! Tools' health, for a terminal.

use toolvouch_core::analysis::health::{Health, Item};
use toolvouch_core::redact::Redacted;
use toolvouch_core::words;

use crate::style::Look;
use crate::terminal::{BOLD, DIM, Page, paint, style};

pub fn render(tools: &Redacted<Vec<Item>>, summary: &str) -> String {
    let mut page = Page::default();
    for of_one in tools.chunk_by(|a, b| a.connector == b.connector) {
        let version = of_one[0].package.npm_version.as_deref().unwrap_or_default();
        page.line(
            0,
            &format!(
                "{}  {}",
                paint(BOLD, of_one[0].connector.as_deref().unwrap_or_default()),
                paint(DIM, version)
            ),
        );
        for tool in of_one {
            let look = Look::of_health(tool);
            let health = format!(
                "import {}, execution {}",
                tool.import_health.name(),
                tool.execution_health.name()
            );
            page.line(
                2,
                &format!(
                    "{}  {}  {}",
                    paint(style(look.tone), &format!("{} {}", look.mark, tool.name)),
                    look.word,
                    paint(DIM, &health)
                ),
            );
            if let Some(error) = &tool.last_error {
                page.field(6, "error", &error.message.chars().take(400).collect::<String>());
                page.field(
                    6,
                    "why",
                    &format!("{}, by the rule {}", error.category.name(), error.rule),
                );
            }
            if let Some(reason) = &tool.not_called {
                page.field(6, "note", &format!("Not verified. {}.", reason.trim_end_matches('.')));
            }
        }
        page.line(0, "");
    }
    page.line(0, summary);
    if tools
        .iter()
        .any(|tool| tool.not_called.is_some() && tool.execution_health == Health::Unknown)
    {
        page.line(
            0,
            &paint(
                DIM,
                "If a tool only reads, mark it as read-only. --allow-writes calls all tools.",
            ),
        );
    }
    page.0
}

/// `unchecked` is how many connectors could not be run at all.
pub fn summary(tools: &Redacted<Vec<Item>>, unchecked: usize) -> String {
    let mut counts = Vec::<(&str, usize)>::new();
    for word in tools.iter().map(|tool| tool.status) {
        match counts.iter_mut().find(|(known, _)| *known == word) {
            Some((_, count)) => *count += 1,
            None => counts.push((word, 1)),
        }
    }
    let mut parts: Vec<_> = counts.iter().map(|(word, count)| format!("{word}: {count}")).collect();
    if let unproven @ 1.. = tools.iter().filter(|tool| tool.is_unproven()).count() {
        parts.push(format!("{} not verified", words::count(unproven, "tool")));
    }
    parts.extend(
        (unchecked > 0).then(|| format!("{} could not run", words::count(unchecked, "connector"))),
    );
    format!("{}. {}", words::count(tools.len(), "tool"), parts.join("; "))
}
