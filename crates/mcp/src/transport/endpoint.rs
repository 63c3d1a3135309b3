//! Where a server is.

use toolvouch_core::suite;

use super::http::HttpTarget;
use super::process::Launch;

pub enum Endpoint {
    Stdio(Launch),
    Http(HttpTarget, suite::Transport),
}
