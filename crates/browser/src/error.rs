//! Why the browser could not do a job, and what to do about it.

use crate::Page;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("No Chromium or Chrome is on `PATH`")]
    Missing,
    #[error("`TOOLVOUCH_BROWSER` is `{0}`, which is not a program")]
    NotAProgram(String),
    #[error("The browser did not start: {0}")]
    Start(String),
    #[error("The browser stopped answering")]
    Gone,
    /// Frames appear and disappear, so this often only means that the caller should try again.
    #[error("The browser refused a command: {0}")]
    Command(String),
    #[error("`{0}` is not a valid CSS selector")]
    Selector(String),
    /// By the egress guard.
    #[error("{0}")]
    Refused(String),
    #[error("{url} did not load: {reason}")]
    Unreachable { url: String, reason: String },
    /// The page's text is not in the message, since it must be redacted before it is cut.
    #[error("Signing in stopped at {}: {why}", page.url)]
    LoginBlocker { why: LoginBlocker, page: Box<Page> },
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoginBlocker {
    #[error("the provider asked for the password again")]
    Rejected,
    #[error("the password is only for {0}, and this page would send it elsewhere")]
    OtherOrigin(String),
    #[error("the provider did not send the browser back in time")]
    NoWayOn,
}

impl Error {
    /// Whether this is a problem with the browser or its setup, and not with the site.
    pub fn is_ours(&self) -> bool {
        !matches!(self, Self::Unreachable { .. } | Self::LoginBlocker { .. })
    }

    /// The text of the page that it was stuck on.
    pub fn quote(&self) -> Option<&str> {
        match self {
            Self::LoginBlocker { page, .. } => Some(&page.text),
            _ => None,
        }
    }

    pub fn fix(&self) -> &'static str {
        match self {
            Self::Missing | Self::NotAProgram(_) | Self::Start(_) => {
                "Install Chromium or Chrome, or set `TOOLVOUCH_BROWSER` to the path of its executable."
            }
            Self::Gone | Self::Command(_) => {
                "Run it again, and check that the machine has enough free memory."
            }
            Self::Selector(_) => "Write a CSS selector, such as `#sign-in` or `button.account`.",
            Self::Refused(_) => {
                "On a server only its operator can allow it, with `serve --allow-net HOST` or in a `--suite` file."
            }
            Self::Unreachable { .. } => "Check the address, and that the site is up.",
            Self::LoginBlocker { why: LoginBlocker::Rejected, .. } => {
                "Check the account's username, and set its password at the service."
            }
            Self::LoginBlocker { why: LoginBlocker::OtherOrigin(_), .. } => {
                "Use an account that signs in at the provider itself, or one of `type: oauth`."
            }
            Self::LoginBlocker { why: LoginBlocker::NoWayOn, .. } => {
                "Check the username and the password. For a second factor or a CAPTCHA, use an account of `type: oauth`."
            }
        }
    }
}
