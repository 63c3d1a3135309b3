//! Fills a provider's login and consent forms, until it sends the browser back.

use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, timeout};
use url::{Origin, Url};

use crate::browser::{FINAL_POLL_TIMEOUT, POLL_INTERVAL, unless_stale};
use crate::devtools::BROWSER;
use crate::interception::{Ending, Interception};
use crate::{Browser, Error, LoginBlocker};

/// More forms than this are a loop.
const MAX_FORMS: usize = 6;
/// A page may draw its form anew while it waits for the answer, so one look is not enough.
const LOOKS_BEFORE_REJECTED: usize = 10;

pub struct Login<'a> {
    /// The authorization URL.
    pub url: &'a Url,
    pub username: &'a str,
    pub password: &'a SecretString,
    /// The only one that the password is typed at.
    pub origin: &'a Origin,
    /// Nothing has to listen there: the request is never sent.
    pub redirect_uri: &'a Url,
    pub within: Duration,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum FormFields {
    Username,
    Password,
    Consent,
}

#[derive(Default)]
struct Progress {
    forms: usize,
    /// It is sent once, since wrong tries lock an account.
    is_password_sent: bool,
    asked_again: usize,
}

impl Browser {
    /// The URL that the provider sent the browser back to, with its `code` or its `error`.
    pub async fn log_in(mut self, login: &Login<'_>) -> Result<Url, Error> {
        self.devtools.interception = Some(Interception {
            redirect_uri: login.redirect_uri.clone(),
            origin: login.origin.clone(),
            password: login.password.clone(),
            ending: None,
        });
        let navigations = json!({ "patterns": [{ "resourceType": "Document" }] });
        self.devtools.call(BROWSER, "Fetch.enable", navigations).await?;

        let stopped =
            match self.open(login.url, Instant::now() + login.within + FINAL_POLL_TIMEOUT).await {
                Ok(()) => timeout(login.within, self.fill_forms(login))
                    .await
                    .unwrap_or(Ok(LoginBlocker::NoWayOn)),
                Err(error) => Err(error),
            };
        let why = match self.devtools.interception.as_mut().and_then(|watch| watch.ending.take()) {
            Some(Ending::SentBack(url)) => return Ok(url),
            Some(Ending::PasswordHeldBack) => {
                LoginBlocker::OtherOrigin(login.origin.ascii_serialization())
            }
            None => stopped?,
        };
        Err(Error::LoginBlocker {
            why,
            page: Box::new(self.describe(&self.tab.clone(), login.url).await),
        })
    }

    async fn fill_forms(&mut self, login: &Login<'_>) -> Result<LoginBlocker, Error> {
        let mut progress = Progress::default();
        while self.devtools.interception.as_ref().is_some_and(|watch| watch.ending.is_none()) {
            if let Some(why) = unless_stale(self.fill_next(login, &mut progress).await)?.flatten() {
                return Ok(why);
            }
            self.devtools.idle(POLL_INTERVAL).await?;
        }
        Ok(LoginBlocker::NoWayOn)
    }

    async fn fill_next(
        &mut self,
        login: &Login<'_>,
        progress: &mut Progress,
    ) -> Result<Option<LoginBlocker>, Error> {
        let origin = login.origin.ascii_serialization();
        let frames = self.frames().await?;
        let enclosed = self.enclosed_controls(&frames).await?;
        for frame in &frames {
            let is_at_origin =
                Url::parse(&frame.url).is_ok_and(|url| url.origin() == *login.origin);
            if !is_at_origin && frame.parent.is_some()
                || !self.is_shown(frame, &frames, None).await?
            {
                continue;
            }
            let asks: Option<FormFields> =
                self.run_with(frame, "whatIsAsked", json!(null), enclosed.of(frame)).await?;
            let Some(asks) = asks else { continue };
            if asks == FormFields::Password && !is_at_origin {
                return Ok(Some(LoginBlocker::OtherOrigin(origin)));
            }
            if asks == FormFields::Password && progress.is_password_sent {
                progress.asked_again += 1;
                return Ok((progress.asked_again >= LOOKS_BEFORE_REJECTED)
                    .then_some(LoginBlocker::Rejected));
            }
            if progress.forms == MAX_FORMS {
                return Ok(Some(LoginBlocker::NoWayOn));
            }
            let password = (asks == FormFields::Password).then(|| login.password.expose_secret());
            let answers = json!({ "asks": asks, "username": login.username, "password": password, "origin": origin });
            let answered =
                unless_stale(self.run_with(frame, "answer", answers, enclosed.of(frame)).await)?;
            // A frame that went away may have done so because its form was sent.
            if answered != Some(false) {
                progress.forms += 1;
                progress.is_password_sent |= asks == FormFields::Password;
            }
            break;
        }
        Ok(None)
    }
}
