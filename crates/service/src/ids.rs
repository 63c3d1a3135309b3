//! Ids, hashes and random credentials.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

/// Ids sort by the time at which they were made.
pub fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

/// The prefix lets the redactor, and other people's scanners, know it by its shape.
pub fn new_credential() -> String {
    format!("tvk_{}", random_token())
}

pub fn random_token() -> String {
    URL_SAFE_NO_PAD.encode(random_bytes())
}

pub fn random_bytes() -> [u8; 32] {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

/// Credentials are random and long, so a fast hash is enough.
pub fn hash(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(text))
}
