//! A `password` account's way through its provider's pages.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use toolvouch_browser::Browser;
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_mcp::oauth::{Login, UserAgent};
use toolvouch_net::Guard;
use url::Url;

const WAIT_TIMEOUT: Duration = Duration::from_secs(45);

pub struct BrowserLogin {
    pub login: Login,
    pub guard: Option<Arc<Guard>>,
}

impl UserAgent for BrowserLogin {
    fn login(&self) -> Option<&Login> {
        Some(&self.login)
    }

    fn authorize<'a>(
        &'a self,
        url: &'a Url,
        redirect_uri: &'a Url,
    ) -> BoxFuture<'a, Result<Url, CallFailure>> {
        Box::pin(async move {
            let Login { username, password } = &self.login;
            let origin = &url.origin();
            let login = toolvouch_browser::Login {
                url,
                username,
                password,
                origin,
                redirect_uri,
                within: WAIT_TIMEOUT,
            };
            let ended = async { Browser::start(self.guard.clone()).await?.log_in(&login).await };
            ended.await.map_err(|error| {
                let cause = if error.is_ours() { Cause::Checker } else { Cause::Unauthorized };
                match error.quote().filter(|text| !text.is_empty()) {
                    Some(text) => {
                        CallFailure::new(cause, format!("{error}. The page reads"), error.fix())
                            .quoting(text)
                    }
                    None => CallFailure::new(cause, error.to_string(), error.fix()),
                }
            })
        })
    }
}
