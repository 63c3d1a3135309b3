//! Test results and console entries for a terminal.

use serde_json::Value;
use toolvouch_core::json::items;
use toolvouch_core::model::step::Status;
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::words::{self, escape_controls};

use crate::style::{Look, Tone, show_value};
use crate::terminal::{DIM, Page, paint, style};

const MAX_COLUMN_WIDTH: usize = 48;

impl Page {
    pub(crate) fn tests(&mut self, indentation: usize, rows: &Value) {
        for row in items(rows) {
            let status = if row["status"] == "passed" { Status::Passed } else { Status::Failed };
            let look = Look::of_status(status, Verdict::Passed);
            self.line(
                indentation,
                &format!(
                    "{} {}",
                    paint(style(look.tone), look.mark),
                    paint(anstyle::Style::new(), &text(&row["name"]))
                ),
            );
            if row.get("message").is_some() {
                self.line(indentation + 2, &paint(style(look.tone), &text(&row["message"])));
            }
            if row.get("expected").or(row.get("actual")).is_some() {
                self.side_by_side(
                    indentation + 2,
                    &show_value(row.get("expected")),
                    &show_value(row.get("actual")),
                );
            }
        }
    }

    fn side_by_side(&mut self, indentation: usize, expected: &str, actual: &str) {
        let left = wrap(expected);
        let right = wrap(actual);
        let width =
            left.iter().map(|line| line.chars().count()).max().unwrap_or(0).max("expected".len());
        self.line(indentation, &paint(DIM, &format!("│ {:<width$} │ actual", "expected")));
        for at in 0..left.len().max(right.len()) {
            let [left, right] =
                [&left, &right].map(|lines| lines.get(at).map_or("", String::as_str));
            let bar = paint(DIM, "│");
            let tone = if left == right { anstyle::Style::new() } else { style(Tone::Bad) };
            self.line(indentation, &format!("{bar} {left:<width$} {bar} {}", paint(tone, right)));
        }
    }

    /// Shows the last `maximum` entries, since the end is what tells how far the code got.
    pub(crate) fn console(&mut self, indentation: usize, entries: &[Value], maximum: usize) {
        let skipped = entries.len().saturating_sub(maximum);
        if skipped > 0 {
            self.line(
                indentation,
                &paint(
                    DIM,
                    &format!(
                        "… {} in the other reports",
                        words::count(skipped, "earlier console line")
                    ),
                ),
            );
        }
        for entry in &entries[skipped..] {
            let tone = match entry["level"].as_str() {
                Some("error") => style(Tone::Bad),
                Some("warn") => style(Tone::Blocked),
                _ => anstyle::Style::new(),
            };
            self.quotation(
                indentation,
                &text(&entry["level"]),
                &(text(&entry["message"]) + "\n"),
                |_| tone,
            );
        }
    }
}

pub(crate) fn text(value: &Value) -> String {
    escape_controls(value.as_str().unwrap_or_default())
}

fn wrap(text: &str) -> Vec<String> {
    let lines = text.lines().map(|line| line.chars().collect::<Vec<_>>());
    lines
        .flat_map(|line| line.chunks(MAX_COLUMN_WIDTH).map(String::from_iter).collect::<Vec<_>>())
        .collect()
}
