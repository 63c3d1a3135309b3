//! A token that nobody issued must get HTTP 401.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_net::header::AUTHORIZATION;
use toolvouch_net::{HeaderMap, HeaderValue, StatusCode};

use super::documents::Documents;
use crate::edge_cases::raw_http::{Opening, RawHttp, Reply};
use crate::edge_cases::report::{EdgeReport, TRANSPORT};
use crate::oauth::now;

const CASE: &str = "made-up tokens";
const HOUR: u64 = 3600;

/// `anonymous` is the status with which the server refuses a request that has no token.
pub(super) async fn try_made_up(
    http: &RawHttp<'_>,
    opening: Opening,
    anonymous: Option<StatusCode>,
    documents: &Documents,
    report: &mut EdgeReport,
) {
    let tokens = [
        ("a made-up token", "toolvouch-made-up-token".to_owned()),
        ("an expired JWT with a made-up signature", jwt(documents, now() - HOUR)),
        ("a JWT with a made-up signature", jwt(documents, now() + HOUR)),
    ];
    for (name, token) in tokens {
        let Ok(value) = HeaderValue::try_from(format!("Bearer {token}")) else { continue };
        let reply = http.visit(opening, HeaderMap::from_iter([(AUTHORIZATION, value)]), true).await;
        let Some(reply) = reply.filter(|reply| !reply.is_inconclusive()) else {
            return report.skip(CASE);
        };
        let seen = judge(name, reply, anonymous, report.refuses_sessions);
        let is_new = |seen: &Violation| report.violations.iter().all(|old| old.rule != seen.rule);
        let seen = seen.filter(is_new);
        report.add(CASE, TRANSPORT, seen);
    }
}

fn judge(
    token: &str,
    reply: Reply,
    anonymous: Option<StatusCode>,
    refuses_sessions: bool,
) -> Option<Violation> {
    if reply.is_served() {
        let message = format!("The server refuses a request with no token, but accepts {token}");
        return anonymous.map(|_| Violation::new(Rule::ACCEPTS_ANY_TOKEN, message));
    }
    // The challenge's own finding covers a status that any stranger gets.
    let is_as_anonymous = Some(reply.status) == anonymous && !reply.status.is_server_error();
    let may_be_the_limit = refuses_sessions && anonymous.is_none();
    if reply.status == StatusCode::UNAUTHORIZED || is_as_anonymous || may_be_the_limit {
        return None;
    }
    let message =
        format!("The server answers {token} with HTTP {}, not 401", reply.status.as_u16());
    let quote = Some(reply.body).filter(|body| !body.trim().is_empty());
    Some(Violation { quote, ..Violation::new(Rule::BAD_TOKEN_STATUS, message) })
}

/// Its issuer and audience are right, so only a check of its signature or its time can refuse it.
/// It names no real user and has no scope.
fn jwt(documents: &Documents, expiry: u64) -> String {
    let claims = json!({
        "iss": documents.providers.first().map_or("", |(issuer, _)| issuer),
        "aud": documents.resource.as_ref().and_then(|metadata| metadata["resource"].as_str()).unwrap_or_default(),
        "sub": "toolvouch-made-up-user",
        "iat": expiry - 2 * HOUR,
        "exp": expiry,
    });
    let encode = |part: &Value| URL_SAFE_NO_PAD.encode(part.to_string());
    let header = encode(&json!({ "alg": "RS256", "typ": "JWT" }));
    format!("{header}.{}.{}", encode(&claims), URL_SAFE_NO_PAD.encode([1; 256]))
}
