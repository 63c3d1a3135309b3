//! The links of test accounts: consent, the provider's callback, and a password's one showing.
//! Someone who is not signed in as an admin gets a form that asks for a token.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, RawQuery, Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use toolvouch_service::accounts::consent::{self, BeginConsent};
use toolvouch_service::accounts::password;
use toolvouch_service::auth::access::Manage;
use toolvouch_service::auth::sign_in::Credential;
use toolvouch_service::{Access, Code, Error, Permission, Result};

use crate::credentials::{self, WORKSPACE_PARAMETER};
use crate::page::{Page, after_consent};
use crate::{App, replies};

const FORM_BYTES: usize = 4_096;
const FORM_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(10);

type Shared = State<Arc<App>>;

pub fn router() -> Router<Arc<App>> {
    let consent =
        async |app, name, request| give_consent(app, name, request).await.unwrap_or_else(refusal);
    let password =
        async |app, code, request| show_password(app, code, request).await.unwrap_or_else(refusal);
    // Previews fetch links, and must not use this one up.
    let offer = async || {
        let text = "This generates a new password for a test account, and shows it once. The old password is no longer used.";
        Page { title: "A new password", text, asks_for_admin: true, ..Page::default() }
            .with_status(StatusCode::OK)
    };
    Router::new()
        .route("/consent/{name}", get(consent).post(consent))
        .route("/new-password/{code}", get(offer).post(password))
        .route(
            "/oauth/callback",
            get(async |app, query| take_callback(app, query).await.unwrap_or_else(refusal)),
        )
}

fn parameter(encoded: &[u8], name: &str) -> Option<String> {
    let mut pairs = url::form_urlencoded::parse(encoded);
    pairs.find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.into_owned())
}

fn refusal(error: Error) -> Response {
    let asks_for_admin = matches!(error.code, Code::Unauthenticated | Code::Forbidden);
    let (title, fix) = match asks_for_admin {
        true => ("This needs an admin", ""),
        false => ("The request failed", error.fix.as_deref().unwrap_or_default()),
    };
    let text = &format!("{}. {fix}", error.message);
    let link = (!asks_for_admin).then_some(("Open the console", "/"));
    Page { title, text, asks_for_admin, link, password: None }
        .with_status(replies::status_of(error.code))
}

async fn admin(app: &App, request: Request) -> Result<Access<Manage>> {
    let (request, body) = request.into_parts();
    let mut token = None;
    if request.method == Method::POST {
        let form = tokio::time::timeout(FORM_TIMEOUT, axum::body::to_bytes(body, FORM_BYTES)).await;
        let form = form.ok().and_then(|form| form.ok());
        token = parameter(
            &form.ok_or_else(|| Error::new(Code::BadRequest, "The form cannot be read"))?,
            "token",
        );
    }
    let workspace =
        parameter(request.uri.query().unwrap_or_default().as_bytes(), WORKSPACE_PARAMETER);
    let caller = match token {
        Some(token) => {
            app.service
                .authenticate(Some(Credential::Token(token.trim())), workspace.as_deref())
                .await?
        }
        None => credentials::caller(app, &request, Manage::ROLES).await?,
    };
    caller.allowed()
}

async fn give_consent(
    State(app): Shared,
    Path(name): Path<String>,
    request: Request,
) -> Result<Response> {
    // Otherwise any page could send an admin on, and bind whoever their browser is signed in as at
    // the provider.
    let is_from_elsewhere = request
        .headers()
        .get("sec-fetch-site")
        .is_some_and(|site| site != "same-origin" && site != "none");
    if is_from_elsewhere {
        let text = &format!(
            "Next, sign in at the provider as the test user. Checks that use the account {name} will then act as that user."
        );
        let page = Page { title: "Give consent", text, asks_for_admin: true, ..Page::default() };
        return Ok(page.with_status(StatusCode::OK));
    }
    let connector = parameter(request.uri().query().unwrap_or_default().as_bytes(), "connector");
    let provider =
        consent::begin(admin(&app, request).await?, BeginConsent { name, connector }).await?;
    Ok(Redirect::to(&provider.url).into_response())
}

async fn take_callback(State(app): Shared, RawQuery(query): RawQuery) -> Result<Response> {
    let query = query.unwrap_or_default();
    let state = parameter(query.as_bytes(), "state").unwrap_or_default();
    let consented = app.service.finish_consent(&state, &query).await?;
    let text = &after_consent(&consented.account, consented.is_refreshable);
    let path = format!("/connections?{WORKSPACE_PARAMETER}={}", consented.workspace);
    let link = Some(("Return to the console", path.as_str()));
    Ok(Page { title: "Signed in", text, link, ..Page::default() }.with_status(StatusCode::OK))
}

async fn show_password(
    State(app): Shared,
    Path(code): Path<String>,
    request: Request,
) -> Result<Response> {
    let new = password::follow_link(admin(&app, request).await?, &code).await?;
    let text =
        &format!("Set this for {} at the service now. It is never shown again.", new.username);
    let page =
        Page { title: "A new password", text, password: Some(&new.password), ..Page::default() };
    Ok(page.with_status(StatusCode::OK))
}
