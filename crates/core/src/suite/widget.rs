//! Reads `fixtures.widgets`.

use std::time::Duration;

use url::Url;

use super::fixtures::keys;
use super::inline_credentials;
use super::reader::{Reader, parse_duration};
use crate::document::Entry;

const DEFAULT_WITHIN: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct SignInForm {
    /// With none, it is the login page of the account's provider.
    pub url: Option<Url>,
    pub click: Option<String>,
    pub selector: Option<String>,
    pub within: Duration,
}

pub fn read(reader: &mut Reader<'_>, widgets: &Entry) -> Option<SignInForm> {
    const FIX: &str = "Write `sign_in_form: { url: ... }`, or `sign_in_form: true` for the provider's login page.";
    reader.section(&widgets.value, &keys::WIDGETS);
    if widgets.value.is_nothing() || widgets.value.entries().is_some_and(<[_]>::is_empty) {
        reader.problem(
            &widgets.key_span,
            "An empty `widgets` cannot fail, so it proves nothing",
            FIX,
        );
    }
    let entry = widgets.value.entry("sign_in_form")?;
    let node = &entry.value;
    if node.entries().is_some() {
        reader.section(node, &keys::SIGN_IN_FORM);
        reader.require(entry, &["url"]);
    } else if node.to_json() != true {
        reader.problem(&entry.key_span, "`sign_in_form` names no page", FIX);
    }
    if let Some(url) = node
        .get("url")
        .filter(|url| url.text().is_some_and(inline_credentials::contains_credential))
    {
        reader.conceal(url);
    }
    Some(SignInForm {
        url: reader.value(node.entry("url"), parse_page),
        click: reader.filled_text(node.entry("click")),
        selector: reader.filled_text(node.entry("selector")),
        within: reader.value(node.entry("within"), parse_duration).unwrap_or(DEFAULT_WITHIN),
    })
}

fn parse_page(text: &str) -> Result<Url, String> {
    if text.contains("${") {
        Err("Write the URL itself: variables are not expanded in fixtures.".to_owned())
    } else if inline_credentials::contains_credential(text) {
        Err("Remove the credential from it. Fixtures end up in reports, and a visitor has none."
            .to_owned())
    } else {
        super::http::parse_url(text.trim())
    }
}
