//! The body of the fuzz target `redactor`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::redactor::{MARK, Redactor};
use crate::words;

/// Stands inside the secret and nowhere else, so any sight of it is a leak.
const CORE: &str = "ΩЖΞЮΨЯ";

/// The first byte picks a spelling of the secret and a way out of the redactor. The rest is four
/// parts between `|`: what stands around the secret's core, and what stands around the secret.
/// Gives what came out.
pub fn redact(input: &[u8]) -> String {
    let Some((choice, input)) = input.split_first() else { return String::new() };
    let text = String::from_utf8_lossy(input).replace(|character| CORE.contains(character), "");
    let mut parts = text.splitn(4, '|');
    let [start, end, before, after] = [(); 4].map(|()| parts.next().unwrap_or_default());
    let secret = format!("{start}{CORE}{end}");
    let redactor = Redactor::default();
    redactor.add_secret(&secret);

    let spelling = match choice % 4 {
        0 => secret,
        1 => crate::json::escape(&secret),
        2 => words::percent_encode(&secret),
        _ => BASE64_STANDARD.encode(secret),
    };
    let stated = format!("{before}{spelling}{after}");
    let output = match choice / 4 % 6 {
        0 => redactor.text(&stated),
        1 => redactor.excerpt(&stated, before.len() + 3),
        2 => redactor.ending(&stated, 2, after.len() + 3),
        3 => redactor.json(&json!({ before: [{ &stated: stated }] })).to_string(),
        4 => redactor.reply(&stated.as_str().into()).to_string(),
        _ => {
            String::from_utf8_lossy(&redactor.replace_secrets(stated.as_bytes(), MARK)).into_owned()
        }
    };
    let leaks = output.contains(|character| CORE.contains(character)) || output.contains(&spelling);
    assert!(!leaks, "{stated:?} gave {output:?}");
    let is_for_a_terminal = choice / 4 % 6 < 3;
    assert!(
        !is_for_a_terminal
            || !output.contains(|raw: char| raw.is_control() && !"\n\t".contains(raw))
    );
    output
}

#[test]
fn the_seeds_lose_their_secrets() {
    let shown = redact(include_bytes!("../../../../fuzz/seeds/redactor/url"));
    assert_eq!(shown, "GET /cb?token=[redacted]&note=[redacted]&to=[redacted]");
    assert!(!redact(include_bytes!("../../../../fuzz/seeds/redactor/fields")).contains("tea"));
}
