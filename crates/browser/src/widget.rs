//! Looks for a sign-in form, as a visitor with no cookies would.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout_at};
use toolvouch_core::redact::Redactor;
use url::Url;

use crate::browser::{FINAL_POLL_TIMEOUT, POLL_INTERVAL, unless_stale};
use crate::closed_roots::ShadowControls;
use crate::frames::Frame;
use crate::{Browser, Error, Page};

pub struct FormSearch<'a> {
    pub url: &'a Url,
    /// The selector of what to click first.
    pub click: Option<&'a str>,
    /// The selector of the form, of something around it, or of one of its controls.
    pub selector: Option<&'a str>,
    pub within: Duration,
    /// What it would take out of the page's text is masked in the screenshot.
    pub redactor: &'a Redactor,
}

/// Ordered by how near it is to a form.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(tag = "is", rename_all = "camelCase")]
pub enum Form {
    /// The page never got far enough to be judged.
    Loading,
    NothingToClick,
    Absent,
    OutsideSelector,
    Hidden,
    NoWayToSubmit {
        field: String,
    },
    Visible {
        field: String,
        submit: String,
    },
}

pub struct FormSearchResult {
    pub form: Form,
    pub page: Page,
    /// A `data:` URL.
    pub screenshot: Option<String>,
}

impl Browser {
    pub async fn look_for_form(
        mut self,
        search: &FormSearch<'_>,
    ) -> Result<FormSearchResult, Error> {
        for frame in self.frames().await?.iter().take(1) {
            for selector in [search.click, search.selector].into_iter().flatten() {
                if !self.run::<bool>(frame, "isSelector", json!(selector)).await? {
                    return Err(Error::Selector(selector.to_owned()));
                }
            }
        }
        self.open(search.url, Instant::now() + search.within + FINAL_POLL_TIMEOUT).await?;
        let mut deadline = Instant::now() + search.within;
        let mut click = search.click;
        let mut form = Form::Loading;
        let window = loop {
            let had_to_click = click.is_some();
            let look = self.look(&mut click, search.selector);
            let Ok(look) =
                timeout_at(deadline.max(Instant::now()) + FINAL_POLL_TIMEOUT, look).await
            else {
                // A page that a script keeps busy gives neither its text nor a picture.
                return Ok(FormSearchResult {
                    form: Form::Loading,
                    page: Page::at(search.url),
                    screenshot: None,
                });
            };
            let (seen, window) = look?;
            let before = std::mem::replace(&mut form, seen);
            if had_to_click && click.is_none() {
                deadline = Instant::now() + search.within;
            }
            let is_settled = match form {
                // The form must be seen twice, since a script may hide it just after the page has
                // loaded.
                Form::Visible { .. } => matches!(before, Form::Visible { .. }),
                Form::Loading => Instant::now() >= deadline + FINAL_POLL_TIMEOUT,
                _ => Instant::now() >= deadline,
            };
            if is_settled {
                break window;
            }
            self.devtools.idle(POLL_INTERVAL).await?;
        };
        let page = self.describe(&window, search.url).await;
        Ok(FormSearchResult {
            form,
            page,
            screenshot: self.screenshot(&window, search.redactor).await,
        })
    }

    /// The nearest thing to a form, and the session of its window. `click` is taken once it is
    /// done.
    async fn look(
        &mut self,
        click: &mut Option<&str>,
        selector: Option<&str>,
    ) -> Result<(Form, String), Error> {
        let frames = self.frames().await?;
        let enclosed = self.enclosed_controls(&frames).await?;
        let mut best = (Form::Loading, self.tab.clone());
        for frame in &frames {
            let form = match *click {
                Some(target) => {
                    match unless_stale(self.click(frame, &frames, &enclosed, target).await)?
                        .flatten()
                    {
                        Some(true) => {
                            *click = None;
                            return Ok((Form::Absent, best.1));
                        }
                        missed => missed.map(|_| Form::NothingToClick),
                    }
                }
                None => unless_stale(self.form_in(frame, &frames, &enclosed, selector).await)?,
            };
            if let Some((form, top)) =
                form.filter(|form| *form > best.0).zip(frame.lineage(&frames).last())
            {
                best = (form, top.session.clone());
            }
            if matches!(best.0, Form::Visible { .. }) {
                break;
            }
        }
        Ok(best)
    }

    /// Whether it found something to click, or `None` if the frame is not ready for a visitor.
    async fn click(
        &mut self,
        frame: &Frame,
        all: &[Frame],
        enclosed: &ShadowControls,
        target: &str,
    ) -> Result<Option<bool>, Error> {
        if !self.is_shown(frame, all, None).await? {
            return Ok(None);
        }
        self.run_with(frame, "clickOn", json!(target), enclosed.of(frame)).await
    }

    async fn form_in(
        &mut self,
        frame: &Frame,
        all: &[Frame],
        enclosed: &ShadowControls,
        selector: Option<&str>,
    ) -> Result<Form, Error> {
        let is_in_match = selector.is_some() && self.is_shown(frame, all, selector).await?;
        let selector = json!(selector.filter(|_| !is_in_match));
        let form: Form = self.run_with(frame, "lookForForm", selector, enclosed.of(frame)).await?;
        Ok(if form > Form::Hidden && !self.is_shown(frame, all, None).await? {
            Form::Hidden
        } else {
            form
        })
    }
}
