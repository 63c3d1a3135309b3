//! The result of looking at a page.

use serde::Deserialize;
use toolvouch_net::Exchange;
use url::Url;

/// What a tab shows.
#[derive(Debug, Default, Deserialize)]
pub struct Page {
    /// The URL, without its query string.
    pub url: String,
    pub status: Option<u16>,
    pub text: String,
    /// Why the egress guard turned down a request of the page's, if it did.
    pub refusal: Option<String>,
}

impl Page {
    pub(crate) fn at(url: &Url) -> Self {
        Self { url: Exchange::new("GET", url).url, ..Self::default() }
    }
}
