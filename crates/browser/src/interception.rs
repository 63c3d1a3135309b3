//! Allows or blocks each navigation during a login, before its request is sent.

use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::{Origin, Position, Url, form_urlencoded};

pub struct Interception {
    pub redirect_uri: Url,
    pub origin: Origin,
    pub password: SecretString,
    pub ending: Option<Ending>,
}

pub enum Ending {
    SentBack(Url),
    /// A form's `action`, or a redirect that keeps the body, named another origin.
    PasswordHeldBack,
}

impl Interception {
    /// The command that answers a `Fetch.requestPaused`.
    pub fn decide(&mut self, paused: &Value) -> (&'static str, Value) {
        let Some(ending) = self.ending_of(&paused["request"]) else {
            return ("Fetch.continueRequest", json!({ "requestId": paused["requestId"] }));
        };
        self.ending.get_or_insert(ending);
        ("Fetch.failRequest", json!({ "requestId": paused["requestId"], "errorReason": "Aborted" }))
    }

    fn ending_of(&self, request: &Value) -> Option<Ending> {
        let text = |key: &str| request[key].as_str().unwrap_or_default();
        let url = Url::parse(&format!("{}{}", text("url"), text("urlFragment"))).ok()?;
        if url[..Position::AfterPath] == self.redirect_uri[..Position::AfterPath] {
            return Some(Ending::SentBack(url));
        }
        let password = self.password.expose_secret();
        let mut fields =
            form_urlencoded::parse(text("postData").as_bytes()).chain(url.query_pairs());
        let carries_password = fields.any(|(_, value)| value == password)
            || text("postData").lines().any(|line| line == password);
        (carries_password && url.origin() != self.origin).then_some(Ending::PasswordHeldBack)
    }
}
