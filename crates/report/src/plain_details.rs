//! The lines of plain text that follow a failure's message in a test runner.

use toolvouch_core::model::step_report::Check;

use crate::{asks, style};

pub fn details<const N: usize>(parts: [(&str, Option<&str>); N]) -> String {
    parts.into_iter().filter_map(|(name, text)| Some(format!("{name}: {}\n", text?))).collect()
}

pub fn check_details(check: &Check) -> String {
    let call = check.ask.is_none().then(|| style::call_line(check));
    let answer = Some(check.excerpt.as_str()).filter(|excerpt| !excerpt.is_empty());
    let category = style::category(check);
    let details = details([
        ("Fix", check.fix.as_deref()),
        ("Category", category.as_deref()),
        ("Call", call.as_deref()),
        ("Answer", answer),
        ("Diff", check.diff.as_deref()),
    ]);
    asks::descriptions(check).iter().fold(details, |details, tool| {
        format!("{details}The {}: {}\n", asks::heading_of(tool), tool.description)
    })
}
