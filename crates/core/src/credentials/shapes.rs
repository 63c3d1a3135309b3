//! Keys that can be recognised by their shape, such as a known prefix.

use std::ops::Range;
use std::sync::LazyLock;

use Shape::{Ambiguous, AwsKeyId, Jwt, Prefixed, PrivateKey, Webhook};
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use memchr::memmem;

#[derive(Clone, Copy)]
enum Shape {
    Jwt,
    PrivateKey,
    /// At least this many key characters follow.
    Prefixed(usize),
    /// The same, but the prefix also occurs in words and slugs, so the rest must look random.
    Ambiguous(usize),
    /// Sixteen capitals and digits follow.
    AwsKeyId,
    /// The rest of a path follows, which lets anybody post.
    Webhook,
}

#[rustfmt::skip]
const SHAPES: &[(&str, Shape)] = &[
    ("eyJ", Jwt), ("-----BEGIN ", PrivateKey), ("AKIA", AwsKeyId), ("ASIA", AwsKeyId),
    // Our own tokens
    ("tvk_", Prefixed(30)),
    ("hooks.slack.com/services/", Webhook), ("discord.com/api/webhooks/", Webhook),
    // Model providers
    ("sk-", Ambiguous(20)), ("sk-ant-", Prefixed(16)), ("sk-proj-", Prefixed(16)), ("gsk_", Ambiguous(30)),
    ("xai-", Ambiguous(30)), ("pplx-", Ambiguous(30)), ("hf_", Ambiguous(30)), ("r8_", Ambiguous(30)),
    ("tvly-", Prefixed(16)),
    // Payments and shops
    ("sk_live_", Prefixed(10)), ("sk_test_", Ambiguous(10)), ("rk_live_", Prefixed(10)), ("rk_test_", Ambiguous(10)),
    ("whsec_", Prefixed(16)), ("shpat_", Prefixed(20)), ("shpss_", Prefixed(20)),
    // Code hosts and registries
    ("ghp_", Prefixed(20)), ("gho_", Prefixed(20)), ("ghu_", Prefixed(20)), ("ghs_", Ambiguous(20)),
    ("ghr_", Prefixed(20)), ("github_pat_", Prefixed(20)), ("glpat-", Prefixed(16)), ("npm_", Ambiguous(30)),
    ("pypi-AgE", Prefixed(30)),
    // Chat, cloud and other services
    ("xoxb-", Prefixed(10)), ("xoxp-", Prefixed(10)), ("xoxa-", Prefixed(10)), ("xoxr-", Prefixed(10)),
    ("xoxs-", Prefixed(10)), ("xapp-1-", Prefixed(10)), ("AIza", Prefixed(30)), ("ya29.", Prefixed(20)),
    ("GOCSPX-", Prefixed(20)), ("SG.", Ambiguous(20)), ("lin_api_", Prefixed(20)), ("ntn_", Ambiguous(30)),
    ("dop_v1_", Prefixed(30)),
];

static PREFIXES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    // A DFA would search faster, but every run would pay for building it.
    let mut builder = AhoCorasick::builder();
    builder.kind(Some(AhoCorasickKind::ContiguousNFA));
    builder.build(SHAPES.iter().map(|(prefix, _)| prefix)).expect("the table is small")
});

/// Where `text` holds a JWT, a private key or a well-known API key.
pub fn find_keys(text: &[u8]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    // Without this, `eyJeyJeyJ...` would be read once for each prefix in it.
    let mut no_jwt_before = 0;
    for hit in PREFIXES.find_overlapping_iter(text) {
        let rest = &text[hit.end()..];
        let shape = SHAPES[hit.pattern()].1;
        // A key that runs on into another one is found whole only if the second is read as well.
        let is_covered =
            found.last().is_some_and(|last| hit.start() < last.end) && !matches!(shape, PrivateKey);
        let length = match shape {
            _ if is_covered => None,
            Jwt if hit.start() < no_jwt_before => None,
            Jwt => {
                no_jwt_before = hit.end() + run(rest, is_key_byte);
                jwt_length(rest)
            }
            PrivateKey if found.last().is_some_and(|last| hit.end() < last.end) => None,
            PrivateKey => private_key_length(rest),
            AwsKeyId => {
                let id = run(&rest[..rest.len().min(16)], |byte| {
                    byte.is_ascii_uppercase() || byte.is_ascii_digit()
                });
                (id == 16).then(|| dotted_length(rest))
            }
            Webhook => Some(run(rest, |byte| is_key_byte(byte) || byte == b'/'))
                .filter(|length| *length >= 16),
            Prefixed(minimum) => (head(rest).len() >= minimum).then(|| dotted_length(rest)),
            Ambiguous(minimum) => {
                let starts_a_word =
                    !text[..hit.start()].last().is_some_and(u8::is_ascii_alphabetic);
                (starts_a_word && head(rest).len() >= minimum && looks_random(head(rest)))
                    .then(|| dotted_length(rest))
            }
        };
        found.extend(length.map(|length| hit.start()..hit.end() + length));
    }
    found
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn run(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|byte| !belongs(*byte)).unwrap_or(text.len())
}

/// Enough of a key to judge it by.
fn head(rest: &[u8]) -> &[u8] {
    &rest[..run(&rest[..rest.len().min(128)], is_key_byte)]
}

/// Key characters with any dots between them, but not a sentence's full stop.
fn dotted_length(rest: &[u8]) -> usize {
    let length = run(rest, |byte| is_key_byte(byte) || byte == b'.');
    rest[..length].iter().rposition(|byte| *byte != b'.').map_or(0, |last| last + 1)
}

fn looks_random(key: &[u8]) -> bool {
    let has_long_part =
        key.split(|byte| !byte.is_ascii_alphanumeric()).any(|part| part.len() >= 16);
    let has = |class: fn(&u8) -> bool| key.iter().any(class);
    has_long_part
        || has(u8::is_ascii_digit) && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase)
}

/// Base64 JSON with no dot after it is a common paging cursor, and stays readable.
fn jwt_length(rest: &[u8]) -> Option<usize> {
    let header = run(rest, is_key_byte);
    let after_header = rest[header..].strip_prefix(b".")?;
    let has_third_part = after_header.get(run(after_header, is_key_byte)) == Some(&b'.');
    (header >= 4 && (has_third_part || after_header.starts_with(b"eyJ")))
        .then(|| dotted_length(rest))
}

/// Up to the end of the `-----END` line, or of the text if that was cut off.
fn private_key_length(rest: &[u8]) -> Option<usize> {
    memmem::find(&rest[..rest.len().min(40)], b"PRIVATE KEY")?;
    let end = memmem::find(rest, b"-----END ").and_then(|footer| {
        let label = footer + "-----END ".len();
        Some(label + memmem::find(&rest[label..], b"-----")? + "-----".len())
    });
    Some(end.unwrap_or(rest.len()))
}
