//! Text that matches a regular expression.

use std::ops::RangeInclusive;

use regex_syntax::hir::{Class, Hir, HirKind};

use super::budget::Budget;

const MAX_PATTERN_LENGTH: usize = 2_000;
const PREFERRED: &str = "abcdefgh12345678ABCDEFGH0";

pub fn sample(
    pattern: &str,
    lengths: RangeInclusive<usize>,
    variant: usize,
    budget: &Budget,
) -> Option<String> {
    budget.spend(pattern.len()).filter(|()| pattern.len() <= MAX_PATTERN_LENGTH)?;
    let tree = regex_syntax::parse(&without_look_around(pattern)).ok()?;
    let write = |spare| {
        let mut writer = Writer { text: String::new(), spare, variant, budget };
        writer.write(&tree).map(|()| writer.text)
    };
    let shortest = write(0)?;
    // Empty text may match, but tools refuse it.
    let minimum = (*lengths.start()).max(1).min(*lengths.end());
    let mut text = write(minimum.saturating_sub(shortest.chars().count()))?;
    if !pattern.ends_with('$') {
        text.extend(std::iter::repeat_n('x', minimum.saturating_sub(text.chars().count())));
    }
    Some(text)
}

/// Look-around mostly forbids odd cases, which plain text avoids anyway.
fn without_look_around(pattern: &str) -> String {
    let mut stored = String::new();
    let mut depth = 0;
    let mut is_escaped = false;
    let mut is_in_class = false;
    for (at, character) in pattern.char_indices() {
        let is_plain = !is_escaped && !is_in_class;
        let opens_look =
            ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|start| pattern[at..].starts_with(start));
        match character {
            '(' if is_plain && (depth > 0 || opens_look) => depth += 1,
            ')' if is_plain && depth > 0 => depth -= 1,
            _ if depth == 0 => stored.push(character),
            _ => {}
        }
        if !is_escaped {
            is_in_class = character == '[' || is_in_class && character != ']';
        }
        is_escaped = !is_escaped && character == '\\';
    }
    stored
}

struct Writer<'a> {
    text: String,
    /// How many characters to add to the shortest match.
    spare: usize,
    variant: usize,
    budget: &'a Budget,
}

impl Writer<'_> {
    fn write(&mut self, tree: &Hir) -> Option<()> {
        self.budget.spend(1).filter(|()| self.text.len() <= MAX_LENGTH)?;
        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text.push_str(std::str::from_utf8(&literal.0).ok()?),
            HirKind::Class(Class::Unicode(class)) => {
                let has = |wanted: &char| {
                    class.iter().any(|range| (range.start()..=range.end()).contains(wanted))
                };
                let usual =
                    PREFERRED.chars().filter(has).cycle().nth(self.variant % PREFERRED.len());
                self.text.push(
                    usual
                        .or_else(|| ('!'..='~').find(has))
                        .or(class.iter().next().map(|range| range.start()))?,
                );
            }
            HirKind::Class(Class::Bytes(class)) => {
                self.text.push(class.iter().next()?.start().into())
            }
            HirKind::Capture(group) => self.write(&group.sub)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.write(part))?,
            HirKind::Alternation(choices) => {
                self.write(choices.get(self.variant.checked_rem(choices.len())?)?)?
            }
            HirKind::Repetition(repeated) => {
                (0..repeated.min).try_for_each(|_| self.write(&repeated.sub))?;
                for _ in repeated.min..repeated.max.unwrap_or(u32::MAX) {
                    if self.spare == 0 {
                        break;
                    }
                    let before = self.text.len();
                    let spare = std::mem::take(&mut self.spare);
                    self.write(&repeated.sub)?;
                    self.spare = spare.saturating_sub(self.text[before..].chars().count().max(1));
                }
            }
        }
        Some(())
    }
}

pub const MAX_LENGTH: usize = 10_000;
