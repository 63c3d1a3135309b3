//! The functions of `Host` in js/src/host.ts that only compute: URLs, encodings, hashes and time
//! zones.

use encoding_rs::Encoding;
use hmac::digest::core_api::BlockSizeUser;
use hmac::{Mac, SimpleHmac};
use jiff::Timestamp;
use jiff::tz::TimeZoneDatabase;
use rquickjs::function::Opt;
use rquickjs::{Ctx, Exception, FromJs, Function, IntoJs, Object, Result, TypedArray, Value};
use serde_json::json;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha384, Sha512};
use url::{Url, quirks};

use super::{channel, heap};

/// A string in which each lone surrogate has become U+FFFD.
pub struct Text(pub String);

impl<'js> FromJs<'js> for Text {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        rquickjs::String::from_js(ctx, value)?.to_string_lossy().map(Self)
    }
}

/// A `Uint8Array`. It is copied into the engine's heap, so that it is counted.
pub struct Bytes(pub Vec<u8>);

impl<'js> FromJs<'js> for Bytes {
    #[expect(unsafe_code, reason = "a typed array lends its bytes only until JavaScript next runs")]
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let array = TypedArray::<u8>::from_js(ctx, value)?;
        // SAFETY: they are copied at once. A detached array has none.
        Ok(Self(unsafe { array.as_bytes() }.unwrap_or_default().to_vec()))
    }
}

impl<'js> IntoJs<'js> for Bytes {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        TypedArray::<u8>::new_copy(ctx.clone(), self.0).map(TypedArray::into_value)
    }
}

pub fn install<'js>(ctx: &Ctx<'js>, host: &Object<'js>) -> Result<()> {
    host.set("parseUrl", Function::new(ctx.clone(), parse_url))?;
    host.set("setUrlPart", Function::new(ctx.clone(), set_url_part))?;
    host.set("encodeUtf8", Function::new(ctx.clone(), |text: Text| Bytes(text.0.into_bytes())))?;
    host.set("encodingName", Function::new(ctx.clone(), encoding_name))?;
    host.set("decodeText", Function::new(ctx.clone(), decode_text))?;
    host.set("randomBytes", Function::new(ctx.clone(), random_bytes))?;
    host.set(
        "digest",
        Function::new(ctx.clone(), |ctx: Ctx, name: Text, data: Bytes| {
            hash(&ctx, &name, None, &data)
        }),
    )?;
    let hmac = |ctx: Ctx, name: Text, key: Bytes, data: Bytes| hash(&ctx, &name, Some(&key), &data);
    host.set("hmac", Function::new(ctx.clone(), hmac))?;
    host.set("timeZone", Function::new(ctx.clone(), time_zone))
}

fn parse_url(input: Text, base: Opt<Option<Text>>) -> Option<String> {
    let base = base.0.flatten().map(|base| Url::parse(&base.0)).transpose().ok()?;
    Url::options().base_url(base.as_ref()).parse(&input.0).ok().as_ref().map(url_parts)
}

fn set_url_part(ctx: Ctx, href: Text, part: Text, Text(value): Text) -> Result<String> {
    let mut url = Url::parse(&href.0).map_err(|_| Exception::throw_type(&ctx, "Invalid URL"))?;
    // A setter that refuses its value leaves the URL as it was.
    match part.0.as_str() {
        "protocol" => _ = quirks::set_protocol(&mut url, &value),
        "username" => _ = quirks::set_username(&mut url, &value),
        "password" => _ = quirks::set_password(&mut url, &value),
        "host" => _ = quirks::set_host(&mut url, &value),
        "hostname" => _ = quirks::set_hostname(&mut url, &value),
        "port" => _ = quirks::set_port(&mut url, &value),
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        "hash" => quirks::set_hash(&mut url, &value),
        other => {
            return Err(Exception::throw_type(&ctx, &format!("a URL has no part named {other}")));
        }
    }
    Ok(url_parts(&url))
}

fn url_parts(url: &Url) -> String {
    json!({
        "href": quirks::href(url),
        "origin": quirks::origin(url),
        "protocol": quirks::protocol(url),
        "username": quirks::username(url),
        "password": quirks::password(url),
        "host": quirks::host(url),
        "hostname": quirks::hostname(url),
        "port": quirks::port(url),
        "pathname": quirks::pathname(url),
        "search": quirks::search(url),
        "hash": quirks::hash(url),
    })
    .to_string()
}

fn encoding_name(label: Text) -> Option<String> {
    Encoding::for_label_no_replacement(label.0.as_bytes())
        .map(|encoding| encoding.name().to_ascii_lowercase())
}

fn decode_text(ctx: Ctx, label: Text, bytes: Bytes, is_fatal: bool) -> Result<Option<String>> {
    let encoding = Encoding::for_label_no_replacement(label.0.as_bytes())
        .ok_or_else(|| Exception::throw_range(&ctx, &format!("unknown encoding {}", label.0)))?;
    let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes.0);
    Ok((!(is_fatal && is_malformed)).then(|| text.into_owned()))
}

fn random_bytes(length: usize) -> Bytes {
    heap::require_room(length);
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes).unwrap_or_else(|error| channel::fault(error));
    Bytes(bytes)
}

/// With a key, the HMAC; without, the digest.
fn hash(ctx: &Ctx, name: &Text, key: Option<&Bytes>, data: &Bytes) -> Result<Bytes> {
    fn with<Hash: Digest + BlockSizeUser>(key: Option<&Bytes>, data: &[u8]) -> Option<Vec<u8>> {
        let Some(key) = key else { return Some(Hash::digest(data).to_vec()) };
        let mac = SimpleHmac::<Hash>::new_from_slice(&key.0).ok()?;
        Some(mac.chain_update(data).finalize().into_bytes().to_vec())
    }
    let bytes = match name.0.as_str() {
        "SHA-1" => with::<Sha1>(key, &data.0),
        "SHA-256" => with::<Sha256>(key, &data.0),
        "SHA-384" => with::<Sha384>(key, &data.0),
        "SHA-512" => with::<Sha512>(key, &data.0),
        _ => None,
    };
    bytes.map(Bytes).ok_or_else(|| Exception::throw_type(ctx, &format!("unknown hash {}", name.0)))
}

fn time_zone(name: Text, epoch_ms: f64) -> Option<String> {
    /// The calendar, and so each rule for daylight saving, repeats after 400 years.
    const CYCLE_SECONDS: i64 = 146_097 * 86_400;

    let zone = TimeZoneDatabase::bundled().get(&name.0).ok().filter(|zone| !zone.is_unknown())?;
    // JavaScript's dates reach further than jiff's.
    let first = Timestamp::MIN.as_second();
    let last = Timestamp::MAX.as_second();
    let mut second = ((epoch_ms / 1_000.0).floor() as i64).max(first);
    if second > last {
        second = last - CYCLE_SECONDS + (second - last) % CYCLE_SECONDS;
    }
    let state = zone.to_offset_info(Timestamp::from_second(second).ok()?);
    let name = zone.iana_name()?;
    let offset = state.offset().seconds();
    Some(
        json!({ "name": name, "offsetSeconds": offset, "isDst": state.dst().is_dst() }).to_string(),
    )
}
