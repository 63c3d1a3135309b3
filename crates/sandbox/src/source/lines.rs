//! Converts between byte offsets and lines and columns, which the parser, source maps and the
//! engine each count differently.

use oxc::syntax::identifier::{is_identifier_part, is_identifier_start};

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    /// As editors and the engine see lines.
    pub fn new(text: &'a str) -> Self {
        Self::ended_by(text, &['\n'])
    }

    pub fn as_in_source_maps(text: &'a str) -> Self {
        Self::ended_by(text, &['\n', '\r', '\u{2028}', '\u{2029}'])
    }

    fn ended_by(text: &'a str, ends: &[char]) -> Self {
        let breaks = text.match_indices(ends).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Self {
            text,
            starts: [0].into_iter().chain(breaks.map(|(at, end)| at + end.len())).collect(),
        }
    }

    /// For people: from 1, with columns in characters.
    pub fn position(&self, offset: usize) -> (u32, u32) {
        let (line, before) = self.split(offset);
        (line + 1, before.chars().count() as u32 + 1)
    }

    /// From 0, with columns in UTF-16 units.
    pub fn utf16_position(&self, offset: usize) -> (u32, u32) {
        let (line, before) = self.split(offset);
        (line, before.encode_utf16().count() as u32)
    }

    pub fn offset_of_utf16(&self, line: u32, column: u32) -> Option<usize> {
        let start = *self.starts.get(line as usize)?;
        let mut units = 0;
        let (within, _) = self.text[start..].char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > column as usize
        })?;
        Some(start + within)
    }

    /// V8 counts as source maps do, but from 1.
    pub fn offset_of_v8(&self, line: usize, column: usize) -> Option<usize> {
        let from_zero = |number: usize| u32::try_from(number.checked_sub(1)?).ok();
        self.offset_of_utf16(from_zero(line)?, from_zero(column)?)
    }

    /// QuickJS counts from 1, with columns in bytes.
    pub fn offset_of_quickjs(&self, line: usize, column: usize) -> Option<usize> {
        let start = *self.starts.get(line.checked_sub(1)?)?;
        let end = self.starts.get(line).map_or(self.text.len(), |next| next - 1);
        let offset = start.saturating_add(column.saturating_sub(1)).min(end);
        // On the first line the engine counts one short, except where it points at a variable.
        Some(if line == 1 && !self.starts_a_name(offset) { end.min(offset + 1) } else { offset })
    }

    fn starts_a_name(&self, offset: usize) -> bool {
        self.text.split_at_checked(offset).is_some_and(|(before, after)| {
            after.starts_with(is_identifier_start) && !before.ends_with(is_identifier_part)
        })
    }

    /// The line from 0, and its text before the offset.
    fn split(&self, offset: usize) -> (u32, &str) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        (line as u32, &self.text[self.starts[line]..offset])
    }
}
