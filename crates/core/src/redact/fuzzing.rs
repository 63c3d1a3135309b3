//! The body of the fuzz target `redactor`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::Redactor;
use crate::{json, words};

/// Stands inside the secret and nowhere else, so any sight of it is a leak.
const CORE: &str = "ΩЖΞЮΨЯ";

/// `input` is four parts between `|`: what stands around the secret's core, and what stands around the secret.
/// No spelling of the secret may get through, and nothing may panic. Gives the plain spelling's text, redacted.
pub fn redact(input: &[u8]) -> String {
    let text = String::from_utf8_lossy(input).replace(|character| CORE.contains(character), "");
    let mut parts = text.splitn(4, '|');
    let [start, end, before, after] = [(); 4].map(|()| parts.next().unwrap_or_default());
    let secret = format!("{start}{CORE}{end}");
    let redactor = Redactor::default();
    redactor.add_secret(&secret);

    let (escaped, in_url) = (json::escape(&secret), words::percent_encode(&secret));
    let in_base64 = BASE64_STANDARD.encode(&secret);
    for spelling in [&secret, &escaped, &in_url, &in_base64] {
        let said = format!("{before}{spelling}{after}");
        let shown = redactor.text(&said);
        assert!(shown.chars().all(|character| !character.is_control() || "\n\t".contains(character)));
        let value = json!({ before: [{ &said: said }] });
        let outputs = [
            shown,
            redactor.excerpt(&said, before.len() + 3),
            redactor.json(&value).to_string(),
            redactor.reply(&value).to_string(),
            String::from_utf8_lossy(&redactor.replace_secrets(said.as_bytes(), "")).into_owned(),
        ];
        for output in outputs {
            assert!(!output.contains(|character| CORE.contains(character)), "{said:?} gave {output:?}");
            assert!(!output.contains(spelling) || text.contains(spelling), "{said:?} gave {output:?}");
        }
    }
    redactor.ending(&format!("{before}{secret}{after}"), usize::MAX, usize::MAX)
}

#[test]
fn the_seeds_lose_their_secrets() {
    let shown = redact(include_bytes!("../../../../fuzz/seeds/redactor/url"));
    assert_eq!(shown, "GET /cb?token=[redacted]&note=[redacted]&to=[redacted]");
    assert!(!redact(include_bytes!("../../../../fuzz/seeds/redactor/fields")).contains("tea"));
}
