use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use toolvouch_core::credentials::{looks_random, secrets_in};
use toolvouch_core::redact::Redactor;

/// Stands inside each planted secret. No surrounding text has it, so any sight of it is a leak.
const CORE: &str = "QZXJ7KWV";

type Encoding = fn(&str) -> String;

fn json_escaped(text: &str) -> String {
    let quoted = json!(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// The escapings that leave `CORE` readable, so that a leak through them shows.
fn escaping() -> impl Strategy<Value = Encoding> {
    let escapings: Vec<Encoding> = vec![
        str::to_owned,
        json_escaped,
        |text| json_escaped(text).replace('/', "\\/"),
        |text| {
            text.encode_utf16()
                .map(|unit| {
                    if unit < 128 && (unit as u8).is_ascii_alphanumeric() {
                        char::from(unit as u8).to_string()
                    } else {
                        format!("\\u{unit:04X}")
                    }
                })
                .collect()
        },
        |text| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string(),
        |text| {
            text.bytes()
                .map(|byte| {
                    if byte.is_ascii_alphanumeric() {
                        char::from(byte).to_string()
                    } else {
                        format!("%{byte:02x}")
                    }
                })
                .collect()
        },
        |text| {
            text.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('"', "&quot;")
                .replace('\'', "&#39;")
        },
    ];
    select(escapings)
}

fn secret() -> impl Strategy<Value = String> {
    ("[ -~éß🔑\n]{0,8}", "[ -~éß🔑\n]{0,8}")
        .prop_map(|(before, after)| format!("{before}{CORE}{after}"))
}

fn surroundings() -> impl Strategy<Value = (String, String)> {
    ("[ -@a-z\\\\{}\\[\\]\n\u{1b}ø]{0,40}", "[ -@a-z\\\\{}\\[\\]\n\u{1b}ø]{0,40}")
}

/// Credentials that no one has told the redactor about.
fn unknown_credential() -> impl Strategy<Value = String> {
    let name = select(vec![
        "password",
        "accessToken",
        "X-Api-Key",
        "client_secret",
        "SESSION_ID",
        "Authorization",
        "secret_key",
        "api_keys",
    ]);
    (name, "[a-zA-Z0-9]{16,24}", secret(), 0..21).prop_map(|(name, random, any, form)| match form {
        0 => format!("eyJhbGciOiJIUzI1NiJ9.eyJ{CORE}{random}.{CORE}"),
        1 => format!("Bearer {CORE}{random}"),
        2 => format!("sk-{CORE}{random}"),
        3 => format!("ghp_{random}{CORE}"),
        4 => format!("{CORE}.{random}+tag@mail.example.org"),
        5 => format!("postgres://admin:{CORE}{random}@db/shop"),
        6 => format!("https://shop.example/cb?x=1&{name}={CORE}{random}&y=2"),
        7 => json!({ "a": [{ name: any }] }).to_string(),
        8 => format!("{:#}", json!({ name: { "inner": [any] } })),
        9 => format!("{{'{name}': '{CORE} {random}'}}"),
        10 => format!("\n{name}: {random} {CORE}\n"),
        11 => format!("<{name}>{CORE}</{name}>"),
        12 => format!("run --{name} {CORE}{random}"),
        13 => json!([{ "name": name, "value": any }]).to_string(),
        14 => format!("\n{name}: |\n  {random}\n  {CORE}\n"),
        15 => format!("<{name}><![CDATA[{CORE}]]></{name}>"),
        16 => format!("[('{name}', '{CORE}')]"),
        17 => format!("\x1b[36m{name}\x1b[0m\x1b[2m=\x1b[0m{CORE}"),
        18 => format!("[ {{ name: '{name}', value: '{CORE} {random}' }} ]"),
        19 => format!("\n- name: {name}\n  value: {CORE}{random}\n"),
        _ => format!(
            "-----BEGIN RSA PRIVATE KEY-----\n{random}\n{CORE}\n-----END RSA PRIVATE KEY-----"
        ),
    })
}

fn knowing(secret: &str) -> Redactor {
    let redactor = Redactor::default();
    redactor.add_secret(secret);
    redactor
}

/// Every way that text leaves the redactor, with the cut of an excerpt at `cut`.
fn outputs(redactor: &Redactor, text: &str, cut: usize) -> String {
    let nested = redactor.json(&json!({ text: [{ "inner": text }] })).to_string();
    [redactor.text(text), redactor.excerpt(text, cut), redactor.ending(text, 2, cut), nested]
        .join("\n")
}

fn leaks(output: &str) -> bool {
    output.contains(&CORE[..4]) || output.contains(&CORE[4..])
}

proptest! {
    #![proptest_config(crate::seeded(1_500))]

    #[test]
    fn a_secret_in_use_is_gone_under_two_layers_of_escaping(
        secret in secret(), inner in escaping(), outer in escaping(), (before, after) in surroundings(), cut in 0..120usize,
    ) {
        let text = outer(&format!("{before} {} {after}", inner(&secret)));
        let redactor = knowing(&secret);
        prop_assert!(!leaks(&outputs(&redactor, &text, cut)), "{text:?}");
        prop_assert!(!leaks(&redactor.reply(&json!([text])).to_string()), "{text:?}");
    }

    #[test]
    fn a_secret_in_use_is_gone_with_any_text_against_it(secret in secret(), form in 0..4usize, (before, after) in surroundings(), cut in 0..120usize) {
        let url = utf8_percent_encode(&secret, NON_ALPHANUMERIC).to_string();
        let url = url.replace("%2D", "-").replace("%5F", "_").replace("%2E", ".").replace("%7E", "~");
        let text = format!("{before}{}{after}", [secret.clone(), json_escaped(&secret), url.replace("%20", "+"), url][form]);
        prop_assert!(!leaks(&outputs(&knowing(&secret), &text, cut)), "{text:?}");
    }

    #[test]
    fn a_secret_in_use_is_gone_from_any_place_in_base64(secret in secret(), (before, after) in surroundings(), is_url_safe in any::<bool>(), outer in escaping()) {
        let plain = format!("{before}{secret}{after}");
        let encoded = if is_url_safe { URL_SAFE_NO_PAD.encode(plain) } else { STANDARD.encode(plain) };
        let redacted = knowing(&secret).text(&outer(&format!("({encoded})")));
        let (left, right) = redacted.split_once("[redacted]").unwrap_or((&redacted, ""));
        prop_assert!(outer("(").starts_with(left) && outer(")").ends_with(right), "{redacted}");
    }

    #[test]
    fn an_unknown_credential_is_gone_by_its_shape_or_name(
        credential in unknown_credential(), outer in escaping(), (before, after) in surroundings(), cut in 0..120usize,
    ) {
        let text = outer(&format!("{before} {credential} {after}"));
        prop_assert!(!leaks(&outputs(&Redactor::default(), &text, cut)), "{text:?}");
    }

    #[test]
    fn any_long_run_of_a_secret_is_gone_in_any_case_and_over_any_line(
        key in "[g-mo-q]{12}7[G-Mg-m3-6]{12}", form in 0..7usize, start in 0..13usize, length in 12..26usize,
        wrap in 1..12usize, line_break in select(vec!["", "\n", "\r\n", "\n    "]), is_upper in any::<bool>(), outer in escaping(),
    ) {
        prop_assume!(looks_random(&key));
        let secret = [
            key.clone(),
            format!("ada:{key}"),
            format!("Token {key}"),
            format!("a,{key}"),
            format!("Server=db;Password={key}"),
            format!("postgres://ada:{key}@db/shop"),
            json!({ "any": [key] }).to_string(),
        ];
        let run = &key[start..key.len().min(start + length)];
        let shown = format!("({}{line_break}{})", &run[..wrap], &run[wrap..]);
        let text = outer(&if is_upper { shown.to_uppercase() } else { shown });
        prop_assert_eq!(knowing(&secret[form]).text(&text), format!("{}[redacted]{}", outer("("), outer(")")), "{:?}", text);
    }

    #[test]
    fn an_address_is_gone_from_any_place_in_base64(
        name in "[a-z][a-z0-9.]{0,12}", (before, after) in surroundings(), prefix in "[a-z_/]{0,5}", is_url_safe in any::<bool>(),
    ) {
        let plain = format!("{before} {name}@example.org {after}");
        let encoded = if is_url_safe { URL_SAFE_NO_PAD.encode(plain) } else { STANDARD.encode(plain) };
        prop_assert_eq!(Redactor::default().text(&format!("({prefix}{encoded})")), "([redacted])");
    }

    #[test]
    fn a_generated_key_looks_random(bytes in any::<[u8; 32]>()) {
        let hex: String = bytes[..16].iter().map(|byte| format!("{byte:02x}")).collect();
        for key in [hex, STANDARD.encode(bytes), URL_SAFE_NO_PAD.encode(bytes)] {
            prop_assert!(looks_random(&key), "{key}");
        }
    }

    #[test]
    fn no_control_character_is_left(text in any::<String>(), controls in "[\\x00-\\x1f\\x7f-\\x9f]{3}") {
        let redacted = Redactor::default().text(&format!("{text}{controls}{text}"));
        prop_assert!(redacted.chars().all(|character| !character.is_control() || "\n\t".contains(character)));
    }
}

#[test]
fn ordinary_text_stays_readable() {
    let texts = [
        "Order AB-77 and SK-2024-000000000000000001, id 550e8400-e29b-41d4-a716-446655440000",
        "pkg@1.2.3, @scope/pkg@1.0.0-beta.rc, react@latest",
        r#"{"page_token": "abc123", "max_tokens": 100, "author": "Ada", "token": null, "cursor": "eyJwYWdlIjoyfQ=="}"#,
        "The Basic plan needs a Bearer token; see sk-learn-pipeline-tutorial-notes or session::open",
        "headers: { Authorization: \"Bearer ${TOKEN}\" }",
    ];
    for text in texts {
        assert_eq!(knowing("short").text(&format!("{text} short")), format!("{text} short"));
    }
}

#[test]
fn only_the_credential_goes() {
    let cases = [
        ("Authorization: Basic YWRhOnRlYQ==", "Authorization: [redacted]"),
        ("sent basic YWRhOnRlYQ== twice", "sent basic [redacted] twice"),
        ("GET /cb?token=abc&page=2", "GET /cb?token=[redacted]&page=2"),
        (r#"{"otp": 123456, "id": 7}"#, r#"{"otp": [redacted], "id": 7}"#),
        ("Write to ada@example.com.", "Write to [redacted]."),
        ("Bad API key: abc123, try again", "Bad API key: [redacted], try again"),
    ];
    for (text, redacted) in cases {
        assert_eq!(Redactor::default().text(text), redacted);
        assert_eq!(Redactor::default().text(redacted), redacted);
    }
}

#[test]
fn the_hosts_paths_and_field_names_in_a_secret_stay_readable() {
    let cases = [
        (
            "postgres://ada:hunter2@orders-db.shop.example/orders",
            "orders-db.shop.example refused hunter2",
        ),
        (
            "Server=orders-db.shop.example;Password=hunter2",
            "orders-db.shop.example refused hunter2",
        ),
        (
            r#"{"token_uri": "https://oauth2.shop.example/token", "password": "hunter2"}"#,
            "https://oauth2.shop.example/token took hunter2",
        ),
        ("ada:hunter2", "ada sent hunter2"),
        ("/var/lib/shop/orders/keys", "/var/lib/shop/orders/2026.db"),
        ("the quick brown fox jumps", "the quick brownie"),
    ];
    for (secret, text) in cases {
        assert_eq!(knowing(secret).text(text), text.replace("hunter2", "[redacted]"));
    }
}

#[test]
fn ordinary_settings_hold_no_secret() {
    let values = [
        "gpt-4o-mini-2024-07-18",
        "meta-llama/Llama-3.1-70B-Instruct",
        "x86_64-unknown-linux-gnu",
        "orders.prd.k8s.svc.cluster.local",
        "MyApplicationNameForProduction",
        "2026-01-15T10:30:00.000Z",
        "--max-old-space-size=4096 --enable-source-maps",
        "application/json, text/event-stream",
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36",
        "/tmp/.tmpX7fKq2Lw9ZbR4t/data",
        "arn:aws:iam::123456789012:role/OrderServiceRole",
        "https://api.shop.example/v2/customer-accounts?format=json",
        "PostgreSQLConnectionPool",
    ];
    for value in values {
        assert_eq!(secrets_in(value), [""; 0], "{value}");
    }
}

#[test]
fn a_whole_secret_is_not_found_by_its_start() {
    let redactor = Redactor::default();
    redactor.add_whole_secret("q7Zk2Vx9Lm4Rt8Wp3Nc6");
    assert_eq!(
        redactor.text("q7Zk2Vx9Lm4Rt8Wp q7Zk2Vx9Lm4Rt8Wp3Nc6"),
        "q7Zk2Vx9Lm4Rt8Wp [redacted]"
    );
}
