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
use url::Url;

use super::channel_type::{ChannelType, Configured, Outgoing, Receipt, invalid};
use crate::Service;
use crate::ids::hash;
use crate::node::links::link;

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

    /// The egress guard checks URLs, not host names.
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

fn validate(Email { smtp, from, to }: &Email) -> Result<(), String> {
    if !(1..=MAX_RECIPIENTS).contains(&to.len()) {
        return Err(format!("`to` must have from 1 to {MAX_RECIPIENTS} addresses"));
    }
    if smtp.username.is_some() != smtp.password.is_some() {
        return Err("`smtp.username` and `smtp.password` must be set together".to_owned());
    }
    smtp.as_url()?;
    to.iter().chain([from]).try_for_each(|address| mailbox(address).map(drop))
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Email {
    smtp: Smtp,
    from: String,
    to: Vec<String>,
}

impl ChannelType for Email {
    type Settings = Self;

    fn configure(channel: Self, _: Option<Self>) -> crate::Result<Configured<Self>> {
        validate(&channel).map_err(|cause| invalid(&cause, "Correct it."))?;
        Ok(Configured { host: channel.smtp.host.clone(), channel, generated_secret: None })
    }

    async fn send(&self, alert: &Outgoing<'_>) -> Result<Receipt, String> {
        let smtp = &self.smtp;
        let public_url = public_url(alert.service).await.map_err(|error| error.message)?;
        let from = mailbox(&self.from)?;
        let message = self.message(alert, from.clone())?;
        let name = greeting_name(&public_url, &from.email);
        let mut failure = String::new();
        // Connect only to the addresses that the guard allowed. The certificate must still match
        // the host.
        for address in
            alert.guard.judge(&smtp.as_url()?).await.map_err(|error| error.to_string())?
        {
            match connect(smtp, SocketAddr::new(address, smtp.port()), &name).await {
                Err(error) => failure = error.to_string(),
                Ok(mut connection) => {
                    let receipt =
                        transfer(&mut connection, self, alert, from.email, &message).await;
                    connection.abort().await;
                    return receipt.map_err(|error| error.to_string());
                }
            }
        }
        Err(failure)
    }

    fn set_recipients(&mut self, addresses: Vec<String>) -> bool {
        self.to = addresses;
        true
    }
}

impl Email {
    fn message(&self, alert: &Outgoing<'_>, from: Mailbox) -> Result<Vec<u8>, String> {
        let id = format!("<{}@{}>", alert.id, from.email.domain());
        let mut message =
            Message::builder().message_id(Some(id)).from(from).header(ContentType::TEXT_PLAIN);
        for address in &self.to {
            message = mailbox(address)
                .into_iter()
                .fold(message, |message, recipient| message.to(recipient));
        }
        let message = message
            .subject(format!("[toolvouch] {}", alert.content.title))
            .body(alert.content.text.clone());
        Ok(message.map_err(|error| error.to_string())?.formatted())
    }
}

/// Relays refuse a greeting with an address or a bare name, so it is the server's public name, or
/// the sender's domain.
fn greeting_name(public_url: &str, sender: &Address) -> ClientId {
    let public_url = Url::parse(public_url).ok();
    let public_name = public_url.as_ref().and_then(Url::domain).filter(|name| name.contains('.'));
    let sender_domain = url::Host::parse(sender.domain())
        .map_or(sender.domain().to_owned(), |host| host.to_string());
    ClientId::Domain(public_name.map_or(sender_domain, str::to_owned))
}

async fn public_url(service: &Service) -> crate::Result<String> {
    link(&mut service.store.read().await?, "").await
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
    email: &Email,
    alert: &Outgoing<'_>,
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
        let digest = hash(&format!("{}/{address}", alert.id));
        let Some(recipient) =
            mailbox(address).ok().filter(|_| !alert.delivered_to.contains(&digest))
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
