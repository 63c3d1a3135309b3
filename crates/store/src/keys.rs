//! The keys of sealed data: XChaCha20-Poly1305, with a random nonce before each ciphertext.

use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

const NONCE_BYTES: usize = 24;

pub struct Keyring {
    current: Key,
    /// They only decrypt.
    others: Vec<Key>,
}

struct Key {
    id: String,
    cipher: XChaCha20Poly1305,
}

impl Key {
    fn new(text: &SecretString) -> Self {
        let derive = |purpose: &str| -> [u8; 32] {
            Sha256::new().chain_update(purpose).chain_update(text.expose_secret()).finalize().into()
        };
        let id =
            derive("toolvouch key id:")[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        Self { id, cipher: XChaCha20Poly1305::new(&derive("toolvouch key:").into()) }
    }
}

impl Keyring {
    pub fn new(current: &SecretString, others: &[SecretString]) -> Self {
        Self { current: Key::new(current), others: others.iter().map(Key::new).collect() }
    }

    /// The id of this key in the rows that it encrypts.
    pub fn id_of(key: &SecretString) -> String {
        Key::new(key).id
    }

    pub fn current_id(&self) -> &str {
        &self.current.id
    }

    /// It decrypts only with the same `row`, so it cannot be moved to another.
    pub fn encrypt(&self, row: &str, plain: &str) -> Vec<u8> {
        let mut nonce = [0; NONCE_BYTES];
        getrandom::fill(&mut nonce).expect("the system has a source of randomness");
        let payload = Payload { msg: plain.as_bytes(), aad: row.as_bytes() };
        let sealed = self
            .current
            .cipher
            .encrypt(&nonce.into(), payload)
            .expect("values are far below the cipher's limit");
        [&nonce[..], &sealed].concat()
    }

    pub fn decrypt(&self, key_id: &str, row: &str, ciphertext: &[u8]) -> Result<SecretString> {
        let key = [&self.current].into_iter().chain(&self.others).find(|key| key.id == key_id);
        let key = key.ok_or_else(|| Error::UnknownKey(key_id.to_owned()))?;
        let (nonce, sealed) =
            ciphertext.split_first_chunk::<NONCE_BYTES>().ok_or(Error::Tampered)?;
        let plain =
            key.cipher.decrypt(&XNonce::from(*nonce), Payload { msg: sealed, aad: row.as_bytes() });
        plain
            .ok()
            .and_then(|plain| String::from_utf8(plain).ok())
            .map(Into::into)
            .ok_or(Error::Tampered)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ciphertext_opens_only_in_its_row_and_under_its_key() {
        let old = Keyring::new(&"the old key".into(), &[]);
        let sealed = old.encrypt("row", "value");
        let rotated = Keyring::new(&"the new key".into(), &["the old key".into()]);
        assert_eq!(
            rotated.decrypt(old.current_id(), "row", &sealed).unwrap().expose_secret(),
            "value"
        );
        assert!(matches!(
            old.decrypt(old.current_id(), "other row", &sealed),
            Err(Error::Tampered)
        ));
        assert!(matches!(
            old.decrypt(rotated.current_id(), "row", &sealed),
            Err(Error::UnknownKey(_))
        ));
        assert_ne!(old.encrypt("row", "value"), sealed);
    }
}
