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
        key("type", Shape::OneOf(TYPES), "How the account signs in."),
        key("token", Shape::Text, "The fixed token of a `bearer` account."),
        key("username", Shape::Text, "The username of a `password` account."),
        key(
            "password",
            Shape::Text,
            "The account's password. On a server, leave it out to use the generated one.",
        ),
        key(
            "grant",
            Shape::OneOf(GRANTS),
            "`password` sends it to the token endpoint, with no browser.",
        ),
        key(
            "scopes",
            Shape::OneOrListOf(&Shape::Text),
            "Scopes to request, in addition to those that the server requires.",
        ),
        key(
            "client_id",
            Shape::Text,
            "The ID of a client that is already registered with the provider.",
        ),
        key("client_secret", Shape::Text, "The client's secret."),
        key("private_key", Shape::Text, "The client's private key, as PEM, instead of a secret."),
        key("key_id", Shape::Text, "The key ID (`kid`) of that key at the provider."),
        key(
            "client_metadata_url",
            Shape::Text,
            "A client ID metadata document, for providers that support one.",
        ),
        key(
            "redirect_uri",
            Shape::Text,
            "The client's redirect URI, for `toolvouch login` and the browser.",
        ),
        key(
            "issuer",
            Shape::Text,
            "The provider's issuer URL. Default: the first one that the server names.",
        ),
        key("token_url", Shape::Text, "The token endpoint, if it cannot be discovered."),
        key(
            "resource",
            Shape::Text,
            "The resource to request a token for. Default: the one in the server's metadata. `none` omits it.",
        ),
        key(
            "extra_params",
            Shape::MapOf(&Shape::Text),
            "Extra parameters for the request that starts a grant.",
        ),
        key(
            "origins",
            Shape::OneOrListOf(&Shape::Text),
            "The origins of the servers that this account may be used for. Default: the first one that it is used for.",
        ),
    ],
};

pub static MINT: Section = Section {
    title: "`mint`",
    keys: &[
        key("url", Shape::Text, "The provider's endpoint that returns a token for a POST request."),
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
            "The URL of the provider's keys. Default: discovered at the origin of `url`.",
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
            "Other claims, each with the value that it must have.",
        ),
    ],
};
