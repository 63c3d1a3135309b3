//! What counts as a credential: by the name that it goes under, or by its shape.

mod names;
mod shapes;

pub use names::{is_credential_name, is_hidden_field, is_secret_setting};
pub use shapes::find_keys;
