//! The values that a description gives as examples, and that an error offers.

use std::sync::LazyLock;

use regex::Regex;

const MAX_TEXT_BYTES: usize = 2_000;
const MAX_VALUES: usize = 3;

/// As in "such as INV-1001", "local ('local') or all ('all')" and "one of: red, green".
pub fn examples(description: &str) -> Vec<String> {
    static LEAD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b(e\.g\.?|for example|examples?|such as|like|one of)[\s,:(-]+")
            .expect("it is valid")
    });
    let description = &description[..description.floor_char_boundary(MAX_TEXT_BYTES)];
    let after = LEAD.find(description).map(|lead| &description[lead.end()..]);
    let mut found = after.map(listed).unwrap_or_default();
    found.extend(quoted(description));
    first_few(found)
}

/// What the tool's own description gives for one parameter, as in `city: e.g. "Oslo"` or
/// `find(city="Oslo")`.
pub fn in_tool_description(description: &str, parameter: &str) -> Vec<String> {
    let description = &description[..description.floor_char_boundary(4 * MAX_TEXT_BYTES)];
    let mentions = description.match_indices(parameter).filter_map(|(start, _)| {
        let is_whole =
            !description[..start].ends_with(|last: char| last.is_alphanumeric() || last == '_');
        let rest = description[start + parameter.len()..].lines().next()?;
        let rest = rest.trim_start_matches(['"', '\'', '`']);
        (is_whole && (rest.starts_with([':', '=']) || rest.starts_with(" ("))).then_some(rest)
    });
    first_few(
        mentions.take(MAX_VALUES).flat_map(|rest| examples(rest).into_iter().take(1)).collect(),
    )
}

/// As in "Available sheets: Orders, Notes" and "Did you mean 'orders'?".
pub fn offered(error: &str) -> Vec<String> {
    static LEAD: LazyLock<Regex> = LazyLock::new(|| {
        let kinds =
            r"(available|valid|supported|allowed|known|existing)[\w ]{0,30}?(:| are| include)";
        Regex::new(&format!(r"(?i)\b({kinds}|one of|did you mean|e\.g\.|such as)[\s,:\[(-]*"))
            .expect("it is valid")
    });
    let error = &error[..error.floor_char_boundary(MAX_TEXT_BYTES)];
    first_few(LEAD.find(error).map(|lead| listed(&error[lead.end()..])).unwrap_or_default())
}

/// The items of the list that `text` starts with.
fn listed(text: &str) -> Vec<String> {
    if text.starts_with(['"', '\'', '`', '\\']) {
        return quoted(&text.replace("\\\"", "\""));
    }
    let end = [". ", ")", "]", "\n", ";"].iter().filter_map(|end| text.find(end)).min();
    let items =
        text[..end.unwrap_or(text.len())].split([',', '|']).flat_map(|item| item.split(" or "));
    let items = items.map(|item| item.trim().trim_end_matches(['.', '?', '"', '}']));
    items.filter(|item| !item.is_empty() && !item.contains(' ')).map(str::to_owned).collect()
}

fn quoted(text: &str) -> Vec<String> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""([^"\n]{1,100})"|\B'([^'\n]{1,100})'\B|`([^`"'\n]{1,100})`"#)
            .expect("it is valid")
    });
    let inner = |found: regex::Captures<'_>| {
        Some(found.iter().skip(1).flatten().next()?.as_str().to_owned())
    };
    QUOTED.captures_iter(text).filter_map(inner).collect()
}

fn first_few(all: Vec<String>) -> Vec<String> {
    let mut few = Vec::new();
    for value in all {
        if few.len() < MAX_VALUES && !few.contains(&value) {
            few.push(value);
        }
    }
    few
}
