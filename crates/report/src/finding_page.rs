//! A finding's page, for a terminal.

use crate::explanation::Explanation;
use crate::terminal::{BOLD, Page, paint};

const LINE_WIDTH: usize = 100;

pub fn render(id: &str, severity: &str, fix: &str) -> Option<String> {
    let explanation = Explanation::of(id)?;
    let mut page = Page::default();
    page.line(0, &format!("{} ({severity})", paint(BOLD, id)));
    let what = [("What it is", explanation.description())];
    let (fixes, facts): (Vec<_>, Vec<_>) =
        explanation.parts().partition(|(heading, _)| heading.starts_with("In the"));
    let fix = [("How to fix it", fix.to_owned())];
    for (heading, text) in what.into_iter().chain(facts).chain(fix).chain(fixes) {
        page.line(0, "");
        page.line(0, &paint(BOLD, heading));
        wrapped(&text).iter().for_each(|line| page.line(2, line));
    }
    Some(page.0)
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
