mod http_chat;
mod matrix;
mod screenshot;
mod slack;
mod widget;

use serde_json::{Value, json};

use crate::harness::Project;

pub const FORM: &str =
    "<form><label>Email <input name=email></label><button>Sign in</button></form>";
/// For what must happen: only a fault takes this long.
pub const PATIENT: &str = "60s";
/// For what must not.
pub const BRIEF: &str = "500ms";

fn suite(shop: Value) -> Project {
    Project::new().file("toolvouch.yaml", json!({ "connectors": { "shop": shop } }).to_string())
}
