//! Names of fields and settings that mean a credential.

use heck::ToSnakeCase;

/// These end no ordinary word, so they count inside one too: `PGPASSWORD`, `accesstoken`,
/// `JSESSIONID`.
const ENDINGS: &[&str] = &[
    "token",
    "password",
    "passwd",
    "passphrase",
    "secret",
    "apikey",
    "accesskey",
    "privatekey",
    "sessionid",
];
/// These count as whole words only: `possession` is no session.
const LAST_WORDS: &[&str] =
    &["authorization", "cookie", "credential", "credentials", "jwt", "bearer", "otp", "session"];
const LAST_PAIRS: &[(&str, &str)] = &[
    ("api", "key"),
    ("access", "key"),
    ("private", "key"),
    ("session", "id"),
    ("pass", "word"),
    ("pass", "phrase"),
];
/// Words before `token` in the name of a pagination cursor, which is not a credential.
const PAGING: &[&str] = &[
    "page",
    "nextpage",
    "next",
    "prev",
    "previous",
    "continuation",
    "pagination",
    "paging",
    "cursor",
    "starting",
    "progress",
];
/// These are allowed as arguments, but are redacted in evidence.
const HIDDEN_WORDS: &[&str] = &["pwd", "passwords", "secrets", "cookies", "secretkey"];
const HIDDEN_KEYS: &[&str] =
    &["api", "access", "private", "secret", "signing", "encryption", "master", "license"];
/// Too common as field names to hide, but a header or a variable with such a name is a secret.
const SETTING_WORDS: &[&str] =
    &["key", "keys", "pat", "pass", "auth", "dsn", "sig", "signature", "salt", "pepper"];
/// A setting that ends in one of these says where a secret is, or what kind.
const ABOUT_A_SECRET: &[&str] =
    &["url", "uri", "endpoint", "file", "path", "dir", "type", "name", "header", "method"];

/// The last two words of a name in any casing, without a trailing number.
fn final_stderr(name: &str) -> (String, String) {
    let snake = name.to_snake_case();
    let mut words =
        snake.trim_end_matches(|last: char| last.is_ascii_digit() || last == '_').rsplit('_');
    let mut next = || words.next().unwrap_or_default().to_owned();
    let last = next();
    (next(), last)
}

pub fn is_credential_name(name: &str) -> bool {
    let (before, last) = final_stderr(name);
    match last.strip_suffix("token") {
        Some("") => !PAGING.contains(&before.as_str()),
        Some(stem) => !PAGING.contains(&stem),
        None if before == "not" => false,
        None => {
            ENDINGS.iter().any(|ending| last.ends_with(ending))
                || LAST_WORDS.contains(&last.as_str())
                || LAST_PAIRS.contains(&(before.as_str(), last.as_str()))
        }
    }
}

/// Whether the value of a field with this name is redacted in evidence. Redacting does less harm
/// than rejecting, so this matches more names.
pub fn is_hidden_field(name: &str) -> bool {
    let (before, last) = final_stderr(name);
    match last.as_str() {
        "key" | "keys" => HIDDEN_KEYS.contains(&before.as_str()),
        "base" => before == "key",
        "tokens" => ["", "access", "refresh", "auth", "api"].contains(&before.as_str()),
        last => HIDDEN_WORDS.contains(&last) || is_credential_name(name),
    }
}

/// Whether the value of a header, variable, option or query parameter with this name is a secret in
/// use.
pub fn is_secret_setting(name: &str) -> bool {
    let (before, last) = final_stderr(name);
    // As in `GITHUB_TOKEN_RO` or `X-Token-V2`.
    let is_qualified = ["token", "secret", "password"].contains(&before.as_str())
        && !ABOUT_A_SECRET.contains(&last.as_str());
    name != "PWD"
        && (is_hidden_field(name) || is_qualified || SETTING_WORDS.contains(&last.as_str()))
}

pub fn is_id_name(name: &str) -> bool {
    final_stderr(name).1 == "id"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credential_names_in_any_casing() {
        let names = "token accessToken ACCESS_TOKEN access-token accesstoken password userPassword PGPASSWORD \
                     password2 passwd passphrase client_secret apiKey APIKey api_key X-API-Key apikey \
                     awsAccessKey private_key Authorization Set-Cookie credential credentials jwt idJWT bearer \
                     otp session sessionId sessionID SESSION_ID JSESSIONID Mcp-Session-Id user.password";
        for name in names.split_whitespace() {
            assert!(is_credential_name(name), "{name}");
        }
    }

    #[test]
    fn ordinary_names() {
        let names = "page_token nextToken next_page_token NextContinuationToken pagetoken max_tokens author \
                     session_title key id sort_key possession secretary token_count password_hint order_id \
                     not_secret";
        for name in names.split_whitespace() {
            assert!(!is_credential_name(name), "{name}");
        }
    }
}
