//! A client as its provider knows it.

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Client {
    pub id: String,
    /// Set if we registered it ourselves. Any other client's secret stays with the account.
    pub registered_for: Option<String>,
    #[serde(serialize_with = "expose")]
    pub secret: Option<SecretString>,
    pub method: Option<String>,
}

pub(super) fn expose<S: Serializer>(
    secret: &Option<SecretString>,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    secret.as_ref().map(ExposeSecret::expose_secret).serialize(serializer)
}
