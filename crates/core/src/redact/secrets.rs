//! Finds the secrets in use, and long runs of them, in the spellings that servers echo them in.

use std::collections::HashSet;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use super::escapes;
use super::patterns::{is_base64, run, run_back};
use super::run_index::{MAX_RUN, RunIndex};
use crate::credentials::{Layout, is_plain_words};
use crate::{json, words};

const MIN_SECRET: usize = 6;
/// A shorter piece of a key is what a service shows to name it, such as `sk-proj-`.
const MIN_RUN: usize = 12;
/// Ordinary text shares longer runs with a secret that is made of words.
const MIN_RUN_OF_WORDS: usize = 16;

#[derive(Default)]
pub struct Secrets {
    plain: RunIndex,
    base64: RunIndex,
    /// No run shorter than this is found, unless it is a whole secret.
    min_run: usize,
}

impl Secrets {
    pub fn with_min_run(min_run: usize) -> Self {
        Self { min_run, ..Self::default() }
    }

    pub fn add(&mut self, value: &str) {
        // Otherwise a run could start inside the scheme, and take the end of any word before the
        // token.
        let value = ["Bearer ", "Basic "]
            .iter()
            .find_map(|scheme| value.strip_prefix(scheme))
            .unwrap_or(value);
        let layout = Layout::of(value.trim());
        if layout.has_public_parts {
            self.add_runs(value, MAX_RUN);
        } else {
            self.add_opaque(value);
            // A key file's lines are each printed on their own, and a pasted token often has a
            // stray space.
            value
                .lines()
                .map(str::trim)
                .filter(|line| *line != value)
                .for_each(|line| self.add_opaque(line));
        }
        layout.secrets.iter().for_each(|part| self.add_opaque(part));
    }

    pub fn add_whole(&mut self, value: &str) {
        self.add_runs(value, MAX_RUN);
        value.lines().map(str::trim).for_each(|line| self.add_runs(line, MAX_RUN));
    }

    fn add_opaque(&mut self, secret: &str) {
        let length = if is_plain_words(secret) { MIN_RUN_OF_WORDS } else { MIN_RUN };
        self.add_runs(secret, length.max(self.min_run));
    }

    /// Each run of `length` bytes, or the whole secret if it is shorter.
    fn add_runs(&mut self, secret: &str, length: usize) {
        if secret.chars().count() < MIN_SECRET {
            return;
        }
        let hex: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
        self.plain.add(&hex, 2 * length);
        for form in written_forms(secret) {
            self.plain.add(&form, length);
            base64_forms(&form).iter().for_each(|encoded| self.base64.add(encoded, length * 4 / 3));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.plain.is_empty()
    }

    pub fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        if self.is_empty() {
            return Vec::new();
        }
        escapes::search_across_lines(text, &|text| {
            let mut found = self.plain.find(text);
            let mut done = 0;
            for hit in self.base64.find(text) {
                if hit.end > done {
                    // The characters at each edge mix the secret's bits with their neighbours'.
                    let before = run_back(&text[..hit.start], is_base64);
                    done = hit.end + run(&text[hit.end..], |byte| is_base64(byte) || byte == b'=');
                    found.push(hit.start - before..done);
                }
            }
            found
        })
    }
}

/// Unescaping finds the escaped ones too, unless a stray `%` or `\` just before the secret throws
/// it off.
fn written_forms(secret: &str) -> HashSet<String> {
    let url = words::percent_encode(secret);
    let mut forms = HashSet::from([
        secret.to_owned(),
        secret.replace(' ', "+"),
        json::escape(secret),
        url.replace("%20", "+"),
        url,
    ]);
    // The index ignores the case of ASCII letters only.
    if !secret.is_ascii() {
        forms.extend([secret.to_uppercase(), secret.to_lowercase()]);
    }
    forms
}

/// The characters that the secret alone decides, at each of the three places that it can start in a
/// group.
fn base64_forms(secret: &str) -> HashSet<String> {
    let forms = (0..3).flat_map(|offset: usize| {
        let shifted = [&[0; 2][..offset], secret.as_bytes()].concat();
        let decided = (offset * 8).div_ceil(6)..shifted.len() * 8 / 6;
        [STANDARD_NO_PAD.encode(&shifted), URL_SAFE_NO_PAD.encode(&shifted)]
            .map(|text| text[decided.clone()].to_owned())
    });
    forms.collect()
}
