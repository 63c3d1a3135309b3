//! A set of short runs of bytes to search text for, ignoring ASCII case. Adding a run and searching
//! a byte each take constant time. An automaton would have to be rebuilt for every secret that a
//! run captures.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::ops::Range;

/// A run is looked up by this many of its first bytes, so none is shorter.
const PREFIX_BYTES: usize = 6;
const PREFIX_MASK: u64 = (1 << (8 * PREFIX_BYTES)) - 1;
/// Each length is one bit of a `u64`.
pub const MAX_RUN: usize = 63;
const FILTER_BITS: u32 = 18;

#[derive(Default)]
pub struct RunIndex {
    /// A bit for each prefix, which spares most bytes the lookup in `lengths`.
    filter: Vec<u64>,
    /// For each prefix, the lengths of the runs that start with it.
    lengths: HashMap<u64, u64>,
    hashes: HashSet<u64>,
}

impl RunIndex {
    /// Adds each run of `length` bytes in `text`, or all of it if it is shorter.
    pub fn add(&mut self, text: &str, length: usize) {
        let length = length.min(text.len()).clamp(PREFIX_BYTES, MAX_RUN);
        if self.filter.is_empty() {
            self.filter = vec![0; (1 << FILTER_BITS) / 64];
        }
        for run in text.to_ascii_lowercase().as_bytes().windows(length) {
            if self.hashes.insert(self.hash(run)) {
                let prefix =
                    run[..PREFIX_BYTES].iter().fold(0, |prefix, byte| shift_in(prefix, *byte));
                let (word, bit) = filter_slot(prefix);
                self.filter[word] |= bit;
                *self.lengths.entry(prefix).or_default() |= 1 << length;
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    /// In order, with runs that overlap made one.
    pub fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        if self.is_empty() {
            return found;
        }
        let mut prefix = 0;
        for (at, byte) in text.iter().enumerate() {
            prefix = shift_in(prefix, byte.to_ascii_lowercase());
            let (word, bit) = filter_slot(prefix);
            if self.filter[word] & bit != 0
                && let Some(start) = (at + 1).checked_sub(PREFIX_BYTES)
                && let Some(length) = self.longest_run(prefix, &text[start..])
            {
                match found.last_mut() {
                    Some(last) if start < last.end => last.end = last.end.max(start + length),
                    _ => found.push(start..start + length),
                }
            }
        }
        found
    }

    fn longest_run(&self, prefix: u64, rest: &[u8]) -> Option<usize> {
        let lengths = self.lengths.get(&prefix)?;
        let head = rest[..rest.len().min(lengths.ilog2() as usize)].to_ascii_lowercase();
        let mut candidates =
            (PREFIX_BYTES..=head.len()).rev().filter(|length| lengths >> length & 1 == 1);
        candidates.find(|length| self.hashes.contains(&self.hash(&head[..*length])))
    }

    fn hash(&self, run: &[u8]) -> u64 {
        self.hashes.hasher().hash_one(run)
    }
}

fn shift_in(prefix: u64, byte: u8) -> u64 {
    (prefix << 8 | byte as u64) & PREFIX_MASK
}

/// By Fibonacci hashing.
fn filter_slot(prefix: u64) -> (usize, u64) {
    let slot = prefix.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - FILTER_BITS);
    ((slot / 64) as usize, 1 << (slot % 64))
}
