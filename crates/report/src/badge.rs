//! Badges, as SVG. They contain no text from a user or a server.

use toolvouch_core::analysis::health::Item;
use toolvouch_core::model::verdict::Verdict;

use crate::style::{Look, Tone};

pub fn of_health(tool: &Item) -> String {
    let look = Look::of_health(tool);
    draw("health", look.word, look.tone)
}

pub fn of_verdict(verdict: Option<Verdict>) -> String {
    match verdict.map(Look::of_verdict) {
        Some(look) => draw("toolvouch", &look.word.to_lowercase(), look.tone),
        None => draw("toolvouch", "not checked", Tone::Quiet),
    }
}

fn draw(label: &str, word: &str, tone: Tone) -> String {
    const PADDING: usize = 6;
    let colour = match tone {
        Tone::Good => "#1a7f37",
        Tone::Bad => "#cf222e",
        Tone::Blocked => "#9a6700",
        Tone::Partial => "#0969da",
        Tone::Quiet => "#6e7781",
    };
    // The text is stretched to this, so that it fits in any font.
    let [left, right] = [label, word].map(|text| text.len() * 13 / 2);
    let middle = left + 2 * PADDING;
    let width = left + right + 4 * PADDING;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="{label}: {word}"><title>{label}: {word}</title><rect width="{width}" height="20" rx="3" fill="{colour}"/><path d="M3 0H{middle}V20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#424a53"/><g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11"><text x="{PADDING}" y="14" textLength="{left}">{label}</text><text x="{}" y="14" textLength="{right}">{word}</text></g></svg>"##,
        middle + PADDING
    )
}
