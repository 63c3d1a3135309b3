//! `wrong-media-type`: data that is not what its `mimeType` says.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;

use crate::json;
use crate::model::finding::{Rule, Violation};
use crate::model::outcome::Answer;

/// The names of a type, and the bytes at an offset that all data of that type has.
const SIGNATURES: &[(&[&str], usize, &[u8])] = &[
    (&["image/png", "image/apng"], 0, b"\x89PNG"),
    (&["image/jpeg", "image/jpg"], 0, b"\xff\xd8\xff"),
    (&["image/gif"], 0, b"GIF8"),
    (&["image/webp"], 8, b"WEBP"),
    (&["audio/wav", "audio/x-wav", "audio/wave", "audio/vnd.wave"], 8, b"WAVE"),
    (&["audio/ogg", "audio/opus", "video/ogg", "application/ogg"], 0, b"OggS"),
    (&["audio/flac", "audio/x-flac"], 0, b"fLaC"),
    (&["application/pdf"], 0, b"%PDF"),
];
const START_CHARACTERS: usize = 16;

pub fn find(answer: &Answer) -> Option<Violation> {
    let message = answer.blocks().into_iter().find_map(problem_of)?;
    Some(Violation::new(Rule::WRONG_MEDIA_TYPE, "returns media of the wrong type").quoting(message))
}

fn problem_of(block: &Value) -> Option<String> {
    let media = block.get("resource").unwrap_or(block);
    let declared = media["mimeType"].as_str()?.split(';').next()?.trim().to_lowercase();
    if let Some(kind @ ("image" | "audio")) = block["type"].as_str()
        && !declared.starts_with(kind)
    {
        return Some(format!("an `{kind}` block is declared as {declared}"));
    }
    if let Some(text) = media["text"].as_str() {
        let is_broken = declared == "application/json"
            && !json::is_container(text)
            && json::parse(text.as_bytes()).is_err();
        return is_broken.then(|| format!("it is declared as {declared}, and is not JSON"));
    }
    let encoded = media["data"].as_str().or(media["blob"].as_str())?;
    let start = encoded.get(..START_CHARACTERS).unwrap_or(encoded.trim_end_matches('='));
    let start = STANDARD_NO_PAD.decode(start).ok()?;
    let actual = SIGNATURES.iter().find(|(_, offset, bytes)| {
        start.get(*offset..).is_some_and(|rest| rest.starts_with(bytes))
    });
    let has_signature = SIGNATURES.iter().any(|(names, ..)| names.contains(&declared.as_str()));
    match actual {
        Some((names, ..)) if names.contains(&declared.as_str()) => None,
        Some((names, ..)) if declared != "application/octet-stream" => {
            Some(format!("it is declared as {declared}, and is {}", names[0]))
        }
        None if has_signature => Some(format!("it is declared as {declared}, and is not that")),
        _ => None,
    }
}
