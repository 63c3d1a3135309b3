//! Alerts by SMTP.

use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::transport::smtp::client::{Tls, TlsParameters};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_net::Guard;
use url::Url;

use super::message::Letter;

const MOST_RECIPIENTS: usize = 50;

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Security {
    #[default]
    Starttls,
    Tls,
    None,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Smtp {
    pub host: String,
    /// Default: 587, 465 or 25, by `security`.
    pub port: Option<u16>,
    #[serde(default)]
    pub security: Security,
    pub username: Option<String>,
    pub password: Option<String>,
}

impl Smtp {
    fn port(&self) -> u16 {
        self.port.unwrap_or(match self.security {
            Security::Starttls => 587,
            Security::Tls => 465,
            Security::None => 25,
        })
    }

    /// The guard judges URLs.
    fn as_url(&self) -> Result<Url, String> {
        let host = url::Host::parse(&self.host).map_err(|_| "`smtp.host` is no host")?;
        format!("http://{host}:{}", self.port()).parse().map_err(|_| "`smtp.host` is no host".to_owned())
    }
}

fn mailbox(address: &str) -> Result<Mailbox, String> {
    address.parse().map_err(|_| "`from` and each of `to` must be an email address".to_owned())
}

pub fn check(smtp: &Smtp, from: &str, to: &[String]) -> Result<(), String> {
    if !(1..=MOST_RECIPIENTS).contains(&to.len()) {
        return Err(format!("`to` must have from 1 to {MOST_RECIPIENTS} addresses"));
    }
    if smtp.username.is_some() != smtp.password.is_some() {
        return Err("`smtp.username` and `smtp.password` go together".to_owned());
    }
    smtp.as_url()?;
    to.iter().map(String::as_str).chain([from]).try_for_each(|address| mailbox(address).map(drop))
}

pub async fn send(
    guard: &Guard,
    smtp: &Smtp,
    (from, to): (&str, &[String]),
    id: &str,
    letter: &Letter,
) -> Result<(), String> {
    let from = mailbox(from)?;
    let message = Message::builder()
        .message_id(Some(format!("<{id}@{}>", from.email.domain())))
        .from(from)
        .header(ContentType::TEXT_PLAIN);
    let message = to
        .iter()
        .flat_map(|address| mailbox(address))
        .fold(message, |message, recipient| message.to(recipient));
    let message = message
        .subject(format!("[toolvouch] {}", letter.title))
        .body(letter.text.clone())
        .map_err(|error| error.to_string())?;
    let parameters = || TlsParameters::new(smtp.host.clone()).map_err(|error| error.to_string());
    let tls = match smtp.security {
        Security::Starttls => Tls::Required(parameters()?),
        Security::Tls => Tls::Wrapper(parameters()?),
        Security::None => Tls::None,
    };
    let mut failure = String::new();
    // Only the addresses that were judged are dialled. The certificate must still be the host's.
    for address in guard.judge(&smtp.as_url()?).await.map_err(|error| error.to_string())? {
        let mut transport = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(address.to_string())
            .port(smtp.port())
            .tls(tls.clone());
        if let Some((username, password)) = smtp.username.clone().zip(smtp.password.clone()) {
            transport = transport.credentials(Credentials::new(username, password));
        }
        match transport.build::<Tokio1Executor>().send(message.clone()).await {
            Ok(_) => return Ok(()),
            Err(error) => failure = error.to_string(),
        }
    }
    Err(failure)
}
