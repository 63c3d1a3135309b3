//! The keys of test accounts, of `mint` and of `identity`.

use super::section::{Section, Shape, key};

pub const TYPES: &[&str] = &["bearer", "client_credentials", "oauth", "password"];
pub const GRANTS: &[&str] = &["authorization_code", "password"];
/// Their values are always credentials.
pub const SECRET_KEYS: &[&str] = &["token", "client_secret", "private_key", "password"];
/// The parameters that the flow itself sets, or that have a key of their own.
#[rustfmt::skip]
pub const RESERVED_PARAMS: &[&str] = &[
    "response_type", "client_id", "redirect_uri", "state", "code_challenge", "code_challenge_method", "scope",
    "resource", "grant_type", "username", "password", "client_secret", "client_assertion", "client_assertion_type",
];

pub static ACCOUNT: Section = Section {
    title: "a test account",
    keys: &[
        key("type", Shape::OneOf(TYPES), "How it signs in."),
        key("token", Shape::Text, "The fixed token of a `bearer` account."),
        key("username", Shape::Text, "Whom a `password` account signs in as."),
        key(
            "password",
            Shape::Text,
            "Its password. On a server, leave it out to use the generated one.",
        ),
        key(
            "grant",
            Shape::OneOf(GRANTS),
            "`password` sends it to the token endpoint, with no browser.",
        ),
        key(
            "scopes",
            Shape::OneOrListOf(&Shape::Text),
            "Scopes to ask for, beside those that the server demands.",
        ),
        key("client_id", Shape::Text, "A client that is registered with the provider already."),
        key("client_secret", Shape::Text, "That client's secret."),
        key("private_key", Shape::Text, "That client's key, as PEM, in place of a secret."),
        key("key_id", Shape::Text, "The `kid` under which the provider knows that key."),
        key(
            "client_metadata_url",
            Shape::Text,
            "A client ID metadata document, for providers that take one.",
        ),
        key(
            "redirect_uri",
            Shape::Text,
            "The client's redirect URI, for `toolvouch login` and the browser.",
        ),
        key("issuer", Shape::Text, "The provider. Default: the first that the server names."),
        key("token_url", Shape::Text, "The token endpoint, where it cannot be discovered."),
        key(
            "resource",
            Shape::Text,
            "What to ask a token for. Default: what the server calls itself. `none` leaves it out.",
        ),
        key(
            "extra_params",
            Shape::MapOf(&Shape::Text),
            "More parameters for the request that starts a grant.",
        ),
        key(
            "origins",
            Shape::OneOrListOf(&Shape::Text),
            "The servers that it is for. Default: the first it is used for.",
        ),
    ],
};

pub static MINT: Section = Section {
    title: "`mint`",
    keys: &[
        key("url", Shape::Text, "The provider's own endpoint, which gives a token for a POST."),
        key("headers", Shape::MapOf(&Shape::Text), "The request's headers."),
        key(
            "body",
            Shape::MapOf(&Shape::Any),
            "The request's body: JSON, or a form if `Content-Type` says so.",
        ),
        key(
            "token_path",
            Shape::Text,
            "A JSONPath to the token in the answer. Default: `$.access_token`.",
        ),
        key(
            "jwks_url",
            Shape::Text,
            "The provider's keys. Default: discovered at the origin of `url`.",
        ),
    ],
};

pub static IDENTITY: Section = Section {
    title: "`identity`",
    keys: &[
        key("subject", Shape::Text, "The `sub` that the provider's token must have."),
        key(
            "claims",
            Shape::MapOf(&Shape::Any),
            "Further claims, each with the value that it must have.",
        ),
    ],
};
