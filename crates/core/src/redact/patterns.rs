//! Finds email addresses, also in base64, passwords in URLs, and bearer and basic credentials.

use std::ops::Range;

use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD_NO_PAD};
use base64::{Engine, alphabet};

pub fn find(text: &[u8]) -> Vec<Range<usize>> {
    let addresses = memchr::memchr_iter(b'@', text).filter_map(|at| email(text, at));
    let passwords =
        memchr::memmem::find_iter(text, "://").filter_map(|at| url_password(text, at + 3));
    let credentials = memchr::memchr_iter(b' ', text).filter_map(|at| scheme_credential(text, at));
    addresses.chain(passwords).chain(credentials).chain(base64_with_email(text)).collect()
}

pub(super) fn run(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|byte| belongs(**byte)).count()
}

pub(super) fn run_back(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().rev().take_while(|byte| belongs(**byte)).count()
}

/// In either alphabet.
pub(super) fn is_base64(byte: u8) -> bool {
    matches!(byte, b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' | b'-' | b'_')
}

fn is_letter_or_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

fn email(text: &[u8], at: usize) -> Option<Range<usize>> {
    let local = &text[at
        - run_back(&text[..at], |byte| is_letter_or_digit(byte) || b"._%+-'".contains(&byte))
        ..at];
    let start = at - local.len() + run(local, |byte| byte == b'\'');
    let rest = &text[at + 1..];
    let domain = &rest[..run(rest, |byte| is_letter_or_digit(byte) || b".-".contains(&byte))];
    let domain = &domain[..domain.len() - run_back(domain, |byte| b".-".contains(&byte))];

    let mut labels = domain.split(|byte| *byte == b'.');
    let is_number = |label: &[u8]| label.iter().all(u8::is_ascii_digit);
    let is_version = labels.clone().take(2).all(is_number);
    let is_top_level = |label: &[u8]| label.len() >= 2 && !label[0].is_ascii_digit();
    let has_top_level = labels.next().is_some() && labels.any(is_top_level);
    (start < at && has_top_level && !is_version).then_some(start..at + 1 + domain.len())
}

/// Each run of base64 that holds an address.
fn base64_with_email(text: &[u8]) -> Vec<Range<usize>> {
    const MIN_RUN: usize = 8;
    let mut found = Vec::new();
    let mut at = 0;
    // Wherever an `@` falls in a group, one of these letters encodes a part of it.
    while let Some(next) = text[at..].iter().position(|byte| matches!(byte, b'A'..=b'D' | b'Q')) {
        let start = at + next - run_back(&text[..at + next], is_base64);
        at += next + run(&text[at + next..], is_base64);
        if at - start >= MIN_RUN && encodes_email(&text[start..at]) {
            found.push(start..at + run(&text[at..], |byte| byte == b'='));
        }
    }
    found
}

fn encodes_email(encoded: &[u8]) -> bool {
    /// Random bytes, such as a picture's, spell a shorter one by chance.
    const MIN_AMONG_BINARY: usize = 12;
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let standard = encoded.iter().map(|byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => *other,
    });
    let standard: Vec<_> = standard.collect();
    // A prefix, or the path before it, is made of the same characters, so a group can start
    // anywhere.
    (0..4).any(|skipped| {
        let groups = &standard[skipped..];
        let whole = groups.len() - usize::from(groups.len() % 4 == 1);
        let decoded = LENIENT.decode(&groups[..whole]).unwrap_or_default();
        let is_text = str::from_utf8(&decoded).is_ok();
        memchr::memchr_iter(b'@', &decoded).any(|at| {
            if is_text {
                return email(&decoded, at).is_some();
            }
            let is_address_byte = |byte: u8| byte != b'@' && byte.is_ascii_graphic();
            let before = run_back(&decoded[..at], is_address_byte);
            let after = run(&decoded[at + 1..], is_address_byte);
            email(&decoded[at - before..=at + after], before)
                .is_some_and(|found| found.len() >= MIN_AMONG_BINARY)
        })
    })
}

/// `start` is just past `://`.
fn url_password(text: &[u8], start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let authority =
        &rest[..run(rest, |byte| !byte.is_ascii_whitespace() && !b"/\"<>".contains(&byte))];
    let user = &authority[..memchr::memrchr(b'@', authority)?];
    Some(start + memchr::memchr(b':', user)? + 1..start + user.len())
}

/// Words that follow "Bearer" in prose and in challenges.
const NOT_TOKENS: &[&str] = &[
    "token",
    "tokens",
    "auth",
    "authentication",
    "authorization",
    "credential",
    "credentials",
    "header",
    "scheme",
    "prefix",
    "format",
    "access",
    "required",
    "realm",
    "error",
    "scope",
    "resource_metadata",
];

fn scheme_credential(text: &[u8], space: usize) -> Option<Range<usize>> {
    let follows = |scheme: &[u8]| {
        space >= scheme.len() && text[space - scheme.len()..space].eq_ignore_ascii_case(scheme)
    };
    let is_bearer = follows(b"bearer");
    if !is_bearer && !follows(b"basic") {
        return None;
    }
    let start = space + run(&text[space..], |byte| byte == b' ');
    let rest = &text[start..];
    let token =
        &rest[..run(rest, |byte| byte.is_ascii_alphanumeric() || b"-._~+/|".contains(&byte))];
    let token = &token[..token.len() - run_back(token, |byte| byte == b'.')];
    let is_credential = match is_bearer {
        true => {
            token.len() >= 4
                && !NOT_TOKENS.iter().any(|word| token.eq_ignore_ascii_case(word.as_bytes()))
        }
        false => STANDARD_NO_PAD
            .decode(token)
            .is_ok_and(|pair| pair.contains(&b':') && str::from_utf8(&pair).is_ok()),
    };
    is_credential
        .then(|| start..start + token.len() + run(&rest[token.len()..], |byte| byte == b'='))
}
