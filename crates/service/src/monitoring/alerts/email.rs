//! Alerts by SMTP.

use std::net::SocketAddr;
use std::time::Duration;

use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::Error as SmtpError;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};
use lettre::{Address, Message};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_net::Guard;
use url::Url;

use super::message::AlertContent;
use crate::ids::hash;

const MAX_RECIPIENTS: usize = 50;
/// Short enough to leave time for the host's next address.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);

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
        let host = url::Host::parse(&self.host).map_err(|_| "`smtp.host` is not a valid host")?;
        format!("http://{host}:{}", self.port())
            .parse()
            .map_err(|_| "`smtp.host` is not a valid host".to_owned())
    }
}

fn mailbox(address: &str) -> Result<Mailbox, String> {
    address.parse().map_err(|_| "`from` and each of `to` must be an email address".to_owned())
}

pub fn check(smtp: &Smtp, from: &str, to: &[String]) -> Result<(), String> {
    if !(1..=MAX_RECIPIENTS).contains(&to.len()) {
        return Err(format!("`to` must have from 1 to {MAX_RECIPIENTS} addresses"));
    }
    if smtp.username.is_some() != smtp.password.is_some() {
        return Err("`smtp.username` and `smtp.password` must be set together".to_owned());
    }
    smtp.as_url()?;
    to.iter().map(String::as_str).chain([from]).try_for_each(|address| mailbox(address).map(drop))
}

pub struct Email<'a> {
    pub from: &'a str,
    pub to: &'a [String],
    /// The [`Receipt::accepted`] of earlier attempts. Those addresses do not get it again.
    pub delivered_to: &'a [String],
    pub id: &'a str,
    pub letter: &'a AlertContent,
    /// What links to this server start with.
    pub public_url: &'a str,
}

/// What the mail server said of each recipient.
#[derive(Default)]
pub struct Receipt {
    /// A hash of each address, since a channel's settings are stored only encrypted.
    pub accepted: Vec<String>,
    pub refusals: Vec<String>,
    /// Some refusal was temporary.
    pub is_worth_retrying: bool,
}

impl Email<'_> {
    fn message(&self, from: Mailbox) -> Result<Vec<u8>, String> {
        let id = format!("<{}@{}>", self.id, from.email.domain());
        let mut message =
            Message::builder().message_id(Some(id)).from(from).header(ContentType::TEXT_PLAIN);
        for address in self.to {
            message = mailbox(address)
                .into_iter()
                .fold(message, |message, recipient| message.to(recipient));
        }
        let message = message
            .subject(format!("[toolvouch] {}", self.letter.title))
            .body(self.letter.text.clone());
        Ok(message.map_err(|error| error.to_string())?.formatted())
    }

    /// Relays refuse a greeting with an address or a bare name, so it is the server's public name, or the sender's domain.
    fn greeting_name(&self, sender: &Address) -> ClientId {
        let public_url = Url::parse(self.public_url).ok();
        let public_name =
            public_url.as_ref().and_then(Url::domain).filter(|name| name.contains('.'));
        let sender_domain = url::Host::parse(sender.domain())
            .map_or(sender.domain().to_owned(), |host| host.to_string());
        ClientId::Domain(public_name.map_or(sender_domain, str::to_owned))
    }
}

/// An error means that nobody got it in this attempt.
pub async fn send(guard: &Guard, smtp: &Smtp, email: &Email<'_>) -> Result<Receipt, String> {
    let from = mailbox(email.from)?;
    let message = email.message(from.clone())?;
    let name = email.greeting_name(&from.email);
    let mut failure = String::new();
    // Only the addresses that were judged are dialled. The certificate must still be the host's.
    for address in guard.judge(&smtp.as_url()?).await.map_err(|error| error.to_string())? {
        match connect(smtp, SocketAddr::new(address, smtp.port()), &name).await {
            Err(error) => failure = error.to_string(),
            Ok(mut connection) => {
                let receipt = transfer(&mut connection, email, from.email, &message).await;
                connection.abort().await;
                return receipt.map_err(|error| error.to_string());
            }
        }
    }
    Err(failure)
}

async fn connect(
    smtp: &Smtp,
    address: SocketAddr,
    name: &ClientId,
) -> Result<AsyncSmtpConnection, SmtpError> {
    let tls = || TlsParameters::new(smtp.host.clone());
    let wrapper = matches!(smtp.security, Security::Tls).then(tls).transpose()?;
    let mut connection =
        AsyncSmtpConnection::connect_tokio1(address, Some(CONNECT_TIMEOUT), name, wrapper, None)
            .await?;
    if matches!(smtp.security, Security::Starttls) {
        connection.starttls(tls()?, name).await?;
    }
    if let Some((username, password)) = smtp.username.clone().zip(smtp.password.clone()) {
        connection.auth(DEFAULT_MECHANISMS, &Credentials::new(username, password)).await?;
    }
    Ok(connection)
}

/// The library's own `send` gives up at the first recipient that is refused.
async fn transfer(
    connection: &mut AsyncSmtpConnection,
    email: &Email<'_>,
    sender: Address,
    message: &[u8],
) -> Result<Receipt, SmtpError> {
    let extensions = [
        (Extension::SmtpUtfEight, MailParameter::SmtpUtfEight),
        (Extension::EightBitMime, MailParameter::Body(MailBodyParameter::EightBitMime)),
    ];
    let parameters = extensions
        .into_iter()
        .filter(|(extension, _)| {
            !message.is_ascii() && connection.server_info().supports_feature(*extension)
        })
        .map(|(_, parameter)| parameter)
        .collect();
    connection.command(Mail::new(Some(sender), parameters)).await?;

    let mut receipt = Receipt::default();
    for (address, number) in email.to.iter().zip(1..) {
        let digest = hash(&format!("{}/{address}", email.id));
        let Some(recipient) =
            mailbox(address).ok().filter(|_| !email.delivered_to.contains(&digest))
        else {
            continue;
        };
        match connection.command(Rcpt::new(recipient.email, Vec::new())).await {
            Ok(_) => receipt.accepted.push(digest),
            Err(error) if error.status().is_some() => {
                receipt.is_worth_retrying |= error.is_transient();
                // By its number, since addresses are redacted from errors.
                receipt
                    .refusals
                    .push(format!("Recipient {number} of {} was refused: {error}", email.to.len()));
            }
            Err(error) => return Err(error),
        }
    }
    if !receipt.accepted.is_empty() {
        connection.command(Data).await?;
        connection.message(message).await?;
    }
    Ok(receipt)
}
