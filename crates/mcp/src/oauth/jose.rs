//! JSON Web Tokens: signing a client's assertion, and verifying a provider's signature.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use ring::rand::{SecureRandom, SystemRandom};
use ring::signature::{
    self as algorithms, EcdsaKeyPair, Ed25519KeyPair, RsaKeyPair, RsaPublicKeyComponents,
    UnparsedPublicKey, VerificationAlgorithm,
};
use rustls_pki_types::PrivateKeyDer;
use rustls_pki_types::pem::PemObject;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use super::{Result, failed, now};

const ASSERTION_SECONDS: u64 = 120;
pub const VERIFIABLE: [&str; 10] =
    ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "EdDSA", "Ed25519"];

/// SHA-256, as PKCE writes it.
pub fn digest(text: &str) -> String {
    BASE64.encode(ring::digest::digest(&ring::digest::SHA256, text.as_bytes()))
}

pub fn random() -> String {
    let mut bytes = [0; 32];
    SystemRandom::new().fill(&mut bytes).expect("the system has a source of randomness");
    BASE64.encode(bytes)
}

pub struct SigningKey {
    pub(super) pem: SecretString,
    id: Option<String>,
    algorithm: &'static str,
    pair: Pair,
}

enum Pair {
    Rsa(RsaKeyPair),
    Ecdsa(EcdsaKeyPair),
    Ed25519(Ed25519KeyPair),
}

impl SigningKey {
    /// RSA, P-256, P-384 or Ed25519, in PKCS #8. An RSA key may also be in PKCS #1.
    pub fn parse(pem: SecretString, id: Option<String>) -> Option<Self> {
        // A key in a variable often has its line breaks spelled out.
        let der =
            PrivateKeyDer::from_pem_slice(pem.expose_secret().replace("\\n", "\n").as_bytes())
                .ok()?;
        let der = der.secret_der();
        let ecdsa = |name, curve| {
            Some((
                name,
                Pair::Ecdsa(EcdsaKeyPair::from_pkcs8(curve, der, &SystemRandom::new()).ok()?),
            ))
        };
        let rsa = RsaKeyPair::from_pkcs8(der).or_else(|_| RsaKeyPair::from_der(der)).ok();
        let (algorithm, pair) = (rsa.map(|pair| ("RS256", Pair::Rsa(pair))))
            .or_else(|| ecdsa("ES256", &algorithms::ECDSA_P256_SHA256_FIXED_SIGNING))
            .or_else(|| ecdsa("ES384", &algorithms::ECDSA_P384_SHA384_FIXED_SIGNING))
            .or_else(|| {
                Some((
                    "EdDSA",
                    Pair::Ed25519(Ed25519KeyPair::from_pkcs8_maybe_unchecked(der).ok()?),
                ))
            })?;
        Some(Self { pem, id, algorithm, pair })
    }

    /// RFC 7523.
    pub(super) fn assert(&self, client: &str, audience: &str) -> Result<String> {
        let mut header = json!({ "alg": self.algorithm, "typ": "JWT" });
        if let Some(id) = &self.id {
            header["kid"] = id.as_str().into();
        }
        let at = now();
        let id = random();
        let claims = json!({ "iss": client, "sub": client, "aud": audience, "jti": id, "iat": at, "exp": at + ASSERTION_SECONDS });
        let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
        let message = signed.as_bytes();
        let random = &SystemRandom::new();
        let signature = match &self.pair {
            Pair::Rsa(pair) => {
                let mut signature = vec![0; pair.public().modulus_len()];
                pair.sign(&algorithms::RSA_PKCS1_SHA256, random, message, &mut signature)
                    .map(|()| signature)
            }
            Pair::Ecdsa(pair) => {
                pair.sign(random, message).map(|signature| signature.as_ref().to_vec())
            }
            Pair::Ed25519(pair) => Ok(pair.sign(message).as_ref().to_vec()),
        };
        let signature =
            signature.map_err(|_| failed("The private key cannot sign", "Make a new key."))?;
        Ok(format!("{signed}.{}", BASE64.encode(signature)))
    }
}

pub struct Jwt<'a> {
    pub header: Value,
    /// Not to be believed until it is verified.
    pub claims: Value,
    signed: &'a str,
    signature: Vec<u8>,
}

impl<'a> Jwt<'a> {
    pub fn parse(token: &'a str) -> Option<Self> {
        let (signed, signature) = token.rsplit_once('.')?;
        let (header, claims) = signed.split_once('.')?;
        let object = |part| {
            toolvouch_core::json::parse(&BASE64.decode(part).ok()?).ok().filter(Value::is_object)
        };
        let signature = BASE64.decode(signature).unwrap_or_default();
        Some(Self { header: object(header)?, claims: object(claims)?, signed, signature })
    }

    pub fn algorithm(&self) -> &str {
        self.header["alg"].as_str().unwrap_or_default()
    }

    /// `key` is a JWK.
    pub fn is_signed_by(&self, key: &Value) -> bool {
        let part =
            |name: &str| BASE64.decode(key[name].as_str().unwrap_or_default()).unwrap_or_default();
        let message = self.signed.as_bytes();
        let signature = &self.signature;
        let rsa = |padding| {
            RsaPublicKeyComponents { n: part("n"), e: part("e") }
                .verify(padding, message, signature)
        };
        let point = || [vec![4], part("x"), part("y")].concat();
        let curve = |curve: &'static dyn VerificationAlgorithm, key: Vec<u8>| {
            UnparsedPublicKey::new(curve, key).verify(message, signature)
        };
        let verified = match self.algorithm() {
            "RS256" => rsa(&algorithms::RSA_PKCS1_2048_8192_SHA256),
            "RS384" => rsa(&algorithms::RSA_PKCS1_2048_8192_SHA384),
            "RS512" => rsa(&algorithms::RSA_PKCS1_2048_8192_SHA512),
            "PS256" => rsa(&algorithms::RSA_PSS_2048_8192_SHA256),
            "PS384" => rsa(&algorithms::RSA_PSS_2048_8192_SHA384),
            "PS512" => rsa(&algorithms::RSA_PSS_2048_8192_SHA512),
            "ES256" => curve(&algorithms::ECDSA_P256_SHA256_FIXED, point()),
            "ES384" => curve(&algorithms::ECDSA_P384_SHA384_FIXED, point()),
            "EdDSA" | "Ed25519" => curve(&algorithms::ED25519, part("x")),
            _ => return false,
        };
        verified.is_ok() && key["use"] != "enc"
    }
}
