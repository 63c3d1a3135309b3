//! Recognises a credential by its name, its format, or its position in a value.

mod layout;
mod names;
mod randomness;
mod shapes;

pub use layout::{Layout, long_parts, secrets_in, url_credentials, urls_in};
pub use names::{is_credential_name, is_hidden_field, is_id_name, is_secret_setting};
pub use randomness::{is_plain_words, is_uuid, looks_random};
pub use shapes::find_keys;
