//! Where a server is.

use toolvouch_core::suite;

use super::http::HttpTarget;
use super::launch::Launch;

pub enum Endpoint {
    Stdio(Launch),
    Http(HttpTarget, suite::Transport),
}
