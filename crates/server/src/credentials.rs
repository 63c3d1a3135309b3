//! Finds a request's credential, and the workspace that it asks for.

use axum::http::header::{AUTHORIZATION, COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue};
use toolvouch_service::auth::sign_in::{Credential, SESSION_TTL};
use toolvouch_service::{Caller, Result, Role};

use crate::App;

pub const COOKIE_NAME: &str = "toolvouch_session";
pub const WORKSPACE_HEADER: &str = "x-toolvouch-workspace";
/// For links, which cannot have headers.
pub const WORKSPACE_PARAMETER: &str = "workspace";

/// It is refused unless it has one of `roles`.
pub async fn caller(app: &App, request: &Parts, roles: &[Role]) -> Result<Caller> {
    let credential = match request.headers.contains_key(AUTHORIZATION) {
        true => bearer(&request.headers).map(Credential::Token),
        false => cookie(app, &request.headers).map(Credential::Cookie),
    };
    let mut query = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    let in_header =
        request.headers.get(WORKSPACE_HEADER).map(|name| String::from_utf8_lossy(name.as_bytes()));
    let workspace =
        query.find(|(key, _)| key == WORKSPACE_PARAMETER).map(|(_, name)| name).or(in_header);
    let caller = match credential {
        None if roles.contains(&Role::Public) => {
            app.service.member_of_the_public(workspace.as_deref()).await?
        }
        credential => app.service.authenticate(credential, workspace.as_deref()).await?,
    };
    caller.require(roles).map(|()| caller)
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) =
        str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

fn cookie_name(app: &App) -> String {
    app.site.cookie_port.map_or(COOKIE_NAME.to_owned(), |port| format!("{COOKIE_NAME}_{port}"))
}

pub fn cookie<'a>(app: &App, headers: &'a HeaderMap) -> Option<&'a str> {
    let name = cookie_name(app);
    let mut pairs = headers
        .get_all(COOKIE)
        .iter()
        .flat_map(|header| str::from_utf8(header.as_bytes()))
        .flat_map(|header| header.split(';'));
    pairs.find_map(|pair| pair.trim().strip_prefix(&name)?.strip_prefix('='))
}

/// With no value, it removes the cookie. It is `Lax` so that a link in an alert opens signed in.
pub fn set_cookie(app: &App, value: Option<&str>) -> HeaderValue {
    let seconds = value.map_or(0, |_| SESSION_TTL.as_secs());
    let secure = if app.site.is_https() { "; Secure" } else { "" };
    let cookie = format!(
        "{}={}; Path=/; HttpOnly; SameSite=Lax; Max-Age={seconds}{secure}",
        cookie_name(app),
        value.unwrap_or_default()
    );
    cookie.try_into().expect("our cookies are plain text")
}
