//! Likely values for formats and for field names. Addresses are those reserved for documentation.

use heck::ToSnakeCase;

const URL: &str = "https://example.com";
const EMAIL: &str = "ada@example.com";
const DATE: &str = "2025-01-01";
const DATE_TIME: &str = "2025-01-01T12:00:00Z";
const UUID: &str = "3f2b8c1e-5a4d-4e6f-9b7a-000000000001";

const FORMATS: &[(&str, &str)] = &[
    ("uri url iri uri-reference iri-reference uri-template", URL),
    ("email idn-email", EMAIL),
    ("date", DATE),
    ("date-time datetime", DATE_TIME),
    ("time", "12:00:00Z"),
    ("duration", "PT1H"),
    ("uuid guid uuid4", UUID),
    ("hostname idn-hostname", "example.com"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("json-pointer", "/a"),
    ("relative-json-pointer", "0/a"),
    ("byte base64", "dGVzdA=="),
];

const TEXTS: &[(&str, &str)] = &[
    ("url uri link href website webpage endpoint", URL),
    ("email mail recipient", EMAIL),
    ("timezone tz zone", "Europe/London"),
    ("datetime timestamp since until at", DATE_TIME),
    ("date day birthday deadline", DATE),
    ("time", "12:00"),
    ("uuid guid", UUID),
    ("domain host hostname", "example.com"),
    ("ip", "192.0.2.1"),
    ("city location place destination", "London"),
    ("address", "10 Downing Street, London"),
    ("country", "GB"),
    ("zip zipcode postcode postal", "10001"),
    ("language lang", "en"),
    ("locale", "en-US"),
    ("currency", "USD"),
    ("symbol ticker", "AAPL"),
    ("phone", "+12025550101"),
    ("color colour", "#336699"),
    ("sql", "SELECT 1"),
    ("query q search keyword term topic", "weather"),
    ("question prompt", "What is the capital of France?"),
    ("text content message body description markdown", "Hello, world. This is a test."),
    ("path directory dir folder cwd", "."),
    ("file filename filepath", "README.md"),
    ("json", "{\"a\":1}"),
    ("yaml", "a: 1"),
    ("html xml", "<p>Hello</p>"),
    ("csv", "a,b\n1,2"),
    ("expression formula", "1 + 1"),
    ("cron", "0 9 * * *"),
    ("version", "1.0.1"),
    ("id", "1"),
];

const NUMBERS: &[(&str, f64)] = &[
    ("latitude lat", 51.5),
    ("longitude lon lng", -0.1),
    ("year", 2025.0),
    ("offset skip index", 0.0),
    ("ms milliseconds timeout", 1_000.0),
    ("width height", 100.0),
    ("port", 8_080.0),
];

pub fn format(name: &str) -> Option<&'static str> {
    find(FORMATS, name)
}

pub fn text(field: &str) -> &'static str {
    by_name(TEXTS, field).unwrap_or("test")
}

pub fn number(field: &str) -> f64 {
    by_name(NUMBERS, field).unwrap_or(1.0)
}

/// Whether a number of this name is likely to make the tool wait.
pub fn is_a_wait(field: &str) -> bool {
    by_name(&[("duration delay sleep wait", ())], field).is_some()
}

/// Whichever is likely to do less.
pub fn flag(field: &str) -> bool {
    by_name(&[("dry preview", true)], field).unwrap_or(false)
}

/// The first quoted example in a description, as in "(e.g. 'Europe/London')".
pub fn described(description: &str) -> Option<&str> {
    let start = &description[..description.floor_char_boundary(1_000)];
    let leads = ["e.g.", "E.g.", "for example", "For example", "Example", "such as"];
    let (_, after) = leads.iter().find_map(|lead| start.split_once(lead))?;
    let quoted = after.trim_start_matches([' ', ',', ':', 's']);
    let mark = quoted.chars().next().filter(|mark| "'\"`".contains(*mark))?;
    Some(quoted[1..].split_once(mark)?.0.trim_matches('"')).filter(|example| !example.is_empty())
}

/// The last word of a name says most: `email_body` is a body.
fn by_name<T: Copy>(table: &[(&str, T)], field: &str) -> Option<T> {
    let name = field[..field.floor_char_boundary(100)].to_snake_case();
    name.rsplit('_')
        .find_map(|word| find(table, word).or_else(|| find(table, word.strip_suffix('s')?)))
}

fn find<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table
        .iter()
        .find(|(words, _)| words.split(' ').any(|known| known == word))
        .map(|(_, value)| *value)
}
