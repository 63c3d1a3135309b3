//! The page of each finding. The manual's `docs/findings` is the only copy of their text.

use crate::terminal::{BOLD, Page, paint};

const FILES: [&str; 5] = [
    include_str!("../../../docs/findings/runs.md"),
    include_str!("../../../docs/findings/protocol.md"),
    include_str!("../../../docs/findings/sign-in.md"),
    include_str!("../../../docs/findings/definitions.md"),
    include_str!("../../../docs/findings/probe.md"),
];
const LINE_WIDTH: usize = 100;

/// One `## ID` section: a paragraph, and then a list of `- **Label:** text`.
pub struct Explanation {
    pub markdown: &'static str,
}

impl Explanation {
    pub fn of(id: &str) -> Option<Self> {
        let mut sections = FILES.iter().flat_map(|file| file.split("\n## "));
        let section = sections.find_map(|section| section.strip_prefix(id)?.strip_prefix('\n'))?;
        Some(Self { markdown: section.trim() })
    }

    /// What the finding is.
    pub fn description(&self) -> String {
        unwrapped(self.markdown.split("\n- **").next().unwrap_or_default())
    }

    /// The first sentence.
    pub fn title(&self) -> String {
        let description = self.description();
        match description.split_once(". ") {
            Some((first, _)) => format!("{first}."),
            None => description,
        }
    }

    /// Each heading with its text.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, String)> {
        let items = self.markdown.split("\n- **").filter_map(|item| item.split_once(":** "));
        items.map(|(label, text)| (heading(label), unwrapped(text)))
    }

    /// For a terminal.
    pub fn render(&self, id: &str, severity: &str, fix: &str) -> String {
        let mut page = Page::default();
        page.line(0, &format!("{} ({severity})", paint(BOLD, id)));
        let what = [("What it is", self.description())];
        let (fixes, facts): (Vec<_>, Vec<_>) =
            self.parts().partition(|(heading, _)| heading.starts_with("In the"));
        let fix = [("How to fix it", fix.to_owned())];
        for (heading, text) in what.into_iter().chain(facts).chain(fix).chain(fixes) {
            page.line(0, "");
            page.line(0, &paint(BOLD, heading));
            wrapped(&text).iter().for_each(|line| page.line(2, line));
        }
        page.0
    }
}

fn heading(label: &'static str) -> &'static str {
    match label {
        "Breaks" => "Who it breaks",
        "TypeScript SDK" => "In the TypeScript SDK",
        "Python SDK" => "In the Python SDK",
        "Both SDKs" => "In the TypeScript SDK and the Python SDK",
        other => other,
    }
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < LINE_WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
