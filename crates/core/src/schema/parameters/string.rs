//! Text of the right format, pattern and length.

use super::budget::Budget;
use super::hints;
use super::merge::Keywords;
use super::pattern::{self, MAX_LENGTH};

pub fn make(
    keywords: &Keywords<'_>,
    name: &str,
    variant: usize,
    budget: &Budget,
) -> Option<String> {
    let least = (keywords.most("minLength").unwrap_or(0.0) as usize).min(MAX_LENGTH);
    let most = keywords.least("maxLength").map_or(MAX_LENGTH, |most| most as usize);
    let hint = keywords.text("format").and_then(hints::format);
    let hint = hint.or_else(|| keywords.text("description").and_then(hints::described));
    let mut text = vary(hint.unwrap_or_else(|| hints::text(name)), variant);
    let lacking = least.saturating_sub(text.chars().count());
    text.extend(std::iter::repeat_n('x', lacking));
    let mut text: String = text.chars().take(most).collect();

    if let Some(wanted) =
        keywords.text("pattern").filter(|wanted| budget.matches(wanted, &text) != Some(true))
    {
        text = pattern::sample(wanted, least..=most, variant, budget).unwrap_or(text);
    }
    budget.spend_on_text(&text).map(|()| text)
}

/// Changes a final digit where there is one, which keeps a date or an id well formed.
fn vary(text: &str, variant: usize) -> String {
    match text.strip_suffix('1') {
        _ if variant == 0 => text.to_owned(),
        Some(start) if variant < 9 => format!("{start}{}", variant + 1),
        _ if text.contains('@') => format!("{variant}{text}"),
        _ if text.contains("://") => format!("{text}/{variant}"),
        _ => format!("{text}{variant}"),
    }
}
