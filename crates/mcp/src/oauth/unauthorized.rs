//! Reads a server's 401 or 403, and explains one that signing in cannot cure.

use secrecy::ExposeSecret;
use toolvouch_core::json;
use toolvouch_core::model::outcome::CallFailure;
use toolvouch_net::StatusCode;

use super::access_token::AccessToken;
use super::challenge::Challenge;
use super::failed;
use super::jose::Jwt;

pub struct Refusal<'a> {
    pub status: StatusCode,
    pub challenge: Challenge,
    pub body: &'a str,
}

impl Refusal<'_> {
    pub fn is_for_scope(&self) -> bool {
        self.challenge.get("error") == Some("insufficient_scope")
    }

    pub fn explain(&self, account: &str, current: &AccessToken) -> CallFailure {
        let refused = format!("refused it with HTTP {}", self.status);
        let issued =
            format!("The provider issued a token for `{account}`, but the server {refused}");
        let (message, fix) = match &current.issue {
            None => (
                format!("The account `{account}` has a fixed token, and the server {refused}"),
                "Renew its `token`, and check that it was issued for this server with the scopes that it needs.".to_owned(),
            ),
            Some(issue) if self.is_for_scope() => (
                format!(
                    "{issued}. The server requires the scopes `{}`, and `{}` were requested",
                    self.challenge.scopes().join(" "),
                    issue.grant.scopes.join(" ")
                ),
                "Allow the client and the test user those scopes at the provider.".to_owned(),
            ),
            Some(_) if self.status == StatusCode::FORBIDDEN => {
                (issued, "Give the test account permission to do this at the service.".to_owned())
            }
            Some(issue) => {
                let asked = issue.grant.resource.as_deref().unwrap_or_default();
                let claims = Jwt::parse(current.token.expose_secret())
                    .map(|jwt| jwt.claims)
                    .unwrap_or_default();
                let audience = match &claims["aud"] {
                    serde_json::Value::Null => String::new(),
                    audience => format!(", and its audience is `{}`", json::to_text(audience)),
                };
                let twin = asked.strip_suffix('/').map_or(format!("{asked}/"), str::to_owned);
                (
                    format!("{issued}. The token was requested for the resource `{asked}`{audience}"),
                    format!("Check the exact audience and issuer that the server expects: `{asked}` is not `{twin}`. The server's metadata should name its audience as `resource`; the account's `resource` overrides that."),
                )
            }
        };
        let failure = match self.challenge.get("error_description").unwrap_or(self.body).trim() {
            "" => failed(message, fix),
            text => failed(format!("{message}. The server says"), fix).quoting(text),
        };
        CallFailure { http_status: Some(self.status.as_u16()), ..failure }
    }
}

#[cfg(test)]
mod tests {
    use super::Challenge;

    #[test]
    fn parameters_are_read_quoted_or_bare() {
        let challenge = Challenge::parse(
            r#"Basic realm="a", Bearer error_description="no \"scope=x\", sorry", Scope = "a b",error=invalid_token"#,
        );
        assert_eq!(challenge.scopes(), ["a", "b"]);
        assert_eq!(challenge.get("error"), Some("invalid_token"));
        assert_eq!(challenge.get("error_description"), Some(r#"no "scope=x", sorry"#));
        assert_eq!(Challenge::parse("Bearer scope=\"open").scopes(), ["open"]);
    }
}
