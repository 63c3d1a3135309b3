//! Requests to the token endpoint, and what each refusal means.

use toolvouch_core::json;
use toolvouch_core::model::outcome::CallFailure;

use super::authenticator::Authenticator;
use super::discovery::Provider;
use super::provider_client::RequestError;
use super::stored_grants::Grant;
use super::{failed, now};

pub(super) const OMIT_RESOURCE_FIX: &str = "Microsoft Entra ID takes the audience from the scopes. Give the account \
    `resource: none`, and `scopes` such as `api://APP-ID/.default`.";

pub(super) struct Denied {
    /// The provider's `error`.
    pub code: String,
    pub failure: CallFailure,
    /// The provider may have acted on the request all the same.
    pub may_have_been_processed: bool,
}

impl From<CallFailure> for Denied {
    fn from(failure: CallFailure) -> Self {
        Self { code: String::new(), failure, may_have_been_processed: false }
    }
}

impl From<RequestError> for Denied {
    fn from(error: RequestError) -> Self {
        Self { may_have_been_processed: error.may_have_arrived, ..error.failure.into() }
    }
}

impl Authenticator {
    /// Puts the tokens that it gets into `grant`.
    pub(super) async fn request_tokens(
        &self,
        provider: &Provider,
        grant: &mut Grant,
        grant_type: &str,
        mut form: Vec<(&str, String)>,
    ) -> Result<(), Denied> {
        let url = provider.endpoint("token_endpoint")?;
        let purpose = match grant_type {
            "refresh_token" => "refresh",
            "authorization_code" => "code exchange",
            _ => "token request",
        };
        form.insert(0, ("grant_type", grant_type.to_owned()));
        form.extend(grant.resource.clone().map(|resource| ("resource", resource)));
        let asked_at = now();
        let answer = self.post_as(&grant.client, provider, (purpose, &url), form).await?;
        let text = |key: &str| answer.json[key].as_str().filter(|text| !text.is_empty());
        let tokens = ["access_token", "refresh_token", "id_token"].into_iter().filter_map(text);
        tokens.for_each(|token| self.web.redactor.add_secret(token));
        let Some(access_token) = text("access_token").filter(|_| answer.status.is_success()) else {
            let code = text("error").unwrap_or_default();
            let fix = match text("error_description").is_some_and(rejects_resource) {
                true => OMIT_RESOURCE_FIX.to_owned(),
                false => fix_for(code, grant_type, grant),
            };
            // GitHub refuses with HTTP 200.
            let is_refused = matches!(answer.status.as_u16(), 400..500 | 503)
                || answer.status.is_success() && !code.is_empty();
            let failure = answer.failure(purpose, &url, fix);
            return Err(Denied {
                code: code.to_owned(),
                failure,
                may_have_been_processed: !is_refused,
            });
        };
        if let Some(kind) = text("token_type").filter(|kind| !kind.eq_ignore_ascii_case("bearer")) {
            let message = format!("The {purpose} gave a token whose type is not `Bearer`");
            let failure = failed(message, "Make the provider issue bearer tokens to this client.")
                .quoting(kind);
            return Err(Denied { may_have_been_processed: true, ..failure.into() });
        }
        let lifetime = json::to_text(&answer.json["expires_in"]).parse::<f64>().ok();
        grant.expires_at = lifetime.map(|seconds| asked_at.saturating_add(seconds as u64));
        grant.access_token = Some(access_token.into());
        grant.refresh_token = text("refresh_token").map(Into::into).or(grant.refresh_token.take());
        Ok(())
    }
}

/// Entra ID's errors for a `resource` parameter: AADSTS9010010, and the older AADSTS901002.
pub(super) fn rejects_resource(description: &str) -> bool {
    description.contains("AADSTS9010010") || description.contains("AADSTS901002:")
}

fn fix_for(code: &str, grant_type: &str, grant: &Grant) -> String {
    match (code, grant_type) {
        ("invalid_client" | "incorrect_client_credentials", _) => {
            "Check the account's `client_id`, and its `client_secret` or `private_key`, at the provider.".to_owned()
        }
        ("unauthorized_client" | "unsupported_grant_type", _) => {
            format!("Allow the grant type `{grant_type}` for this client, or give the account another `type`.")
        }
        ("invalid_scope", _) => {
            format!(
                "Allow the client the scopes `{}`, or correct the account's `scopes`.",
                grant.scopes.join(" ")
            )
        }
        ("invalid_target", _) => format!(
            "Register the resource `{}` with the provider, or set the account's `resource`. `resource: none` leaves it out.",
            grant.resource.as_deref().unwrap_or_default()
        ),
        ("invalid_grant", "password") => {
            "Check that the service has this username and password, and that the user is not locked.".to_owned()
        }
        ("invalid_grant", _) => "Sign in again. A code can be used only once, and only for a short time.".to_owned(),
        _ => "Check that this is the token endpoint, and look in the provider's log.".to_owned(),
    }
}
