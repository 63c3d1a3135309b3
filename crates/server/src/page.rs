//! The small pages that a person sees while signing in, or while setting a test account up.

use askama::Template;
use axum::http::StatusCode;
use axum::http::header::REFERRER_POLICY;
use axum::response::{Html, IntoResponse, Response};

#[derive(Default, Template)]
#[template(path = "page.html")]
pub struct Page<'a> {
    pub title: &'a str,
    pub text: &'a str,
    pub password: Option<&'a str>,
    pub asks_for_admin: bool,
    /// The text and the path of a link into the console.
    pub link: Option<(&'a str, &'a str)>,
}

impl Page<'_> {
    pub fn with_status(&self, status: StatusCode) -> Response {
        // Under `no-referrer`, a browser would post the form with an `Origin` of `null`.
        (status, [(REFERRER_POLICY, "same-origin")], Html(self.to_string())).into_response()
    }
}

/// What to tell the person who has just given consent.
pub fn after_consent(account: &str, is_refreshable: bool) -> String {
    let rest = match is_refreshable {
        true => "Checks sign in automatically from now on.",
        false => {
            "The provider issued no refresh token, so consent is needed again when this token expires."
        }
    };
    format!("The test account {account} has consent. {rest}")
}
