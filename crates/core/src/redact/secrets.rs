//! Finds the secrets in use, in the spellings that servers echo them in.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use secrecy::{ExposeSecret, SecretString};

use crate::{json, words};

const SHORTEST_SECRET: usize = 6;

#[derive(Default)]
pub struct Secrets {
    values: Vec<SecretString>,
    /// Built on first use, so that adding many secrets builds it once.
    searcher: OnceLock<Searcher>,
}

struct Searcher {
    spellings: AhoCorasick,
    /// The spellings from this index on are base64.
    first_base64: usize,
}

impl Secrets {
    pub fn add(&mut self, value: &str) {
        // A key file's lines are each printed on their own, and a pasted token often has a stray space.
        let parts = [value].into_iter().chain(value.lines().map(str::trim));
        for part in parts.filter(|part| part.chars().count() >= SHORTEST_SECRET) {
            self.values.push(part.into());
            self.searcher.take();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        if self.values.is_empty() {
            return Vec::new();
        }
        let searcher = self.searcher.get_or_init(|| Searcher::new(&self.values));
        let mut found = Vec::new();
        let mut base64_done = 0;
        for hit in searcher.spellings.find_overlapping_iter(text) {
            if hit.pattern().as_usize() < searcher.first_base64 {
                found.push(hit.range());
            } else if hit.end() > base64_done {
                // The characters at each edge mix the secret's bits with their neighbours', so the whole run goes.
                let before = text[..hit.start()].iter().rev().take_while(|byte| is_base64(**byte)).count();
                let after =
                    text[hit.end()..].iter().take_while(|byte| is_base64(**byte) || **byte == b'=').count();
                base64_done = hit.end() + after;
                found.push(hit.start() - before..base64_done);
            }
        }
        found
    }
}

impl Searcher {
    fn new(values: &[SecretString]) -> Self {
        let written: HashSet<_> =
            values.iter().flat_map(|value| written_forms(value.expose_secret())).collect();
        let hex = values.iter().flat_map(|value| hex_forms(value.expose_secret()));
        let plain: Vec<_> = written.iter().cloned().chain(hex).collect();
        let base64: HashSet<_> = written.iter().flat_map(|form| base64_forms(form)).collect();
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA));
        let spellings =
            builder.build(plain.iter().chain(&base64)).expect("secrets are far below the automaton's limit");
        Self { spellings, first_base64: plain.len() }
    }
}

/// Unescaping finds these too, unless a stray `%` or `\` just before the secret throws it off.
fn written_forms(secret: &str) -> [String; 5] {
    let url = words::percent_encode(secret);
    [secret.to_owned(), secret.replace(' ', "+"), json::escape(secret), url.replace("%20", "+"), url]
}

fn hex_forms(secret: &str) -> [String; 2] {
    let lower: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
    [lower.to_uppercase(), lower]
}

/// The characters that the secret alone decides, at each of the three places that it can start in a group.
fn base64_forms(secret: &str) -> impl Iterator<Item = String> {
    (0..3).flat_map(move |offset: usize| {
        let shifted = [&[0; 2][..offset], secret.as_bytes()].concat();
        let decided = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
        [STANDARD_NO_PAD.encode(&shifted), URL_SAFE_NO_PAD.encode(&shifted)]
            .map(|text| text[decided.clone()].to_owned())
    })
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}
