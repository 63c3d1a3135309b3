//! Looks through escaping. Text is searched as it is, and again after each way of unescaping it, so
//! that every rule also covers JSON inside JSON inside a URL.

use std::ops::Range;

use unicode_normalization::char::compose;

const MAX_LAYERS: usize = 3;

type Finder<'a> = &'a dyn Fn(&[u8]) -> Vec<Range<usize>>;
/// Reads one escape at the start of the text: its length, and what it stands for.
type Reader = fn(&[u8]) -> Option<(usize, Unit)>;

enum Unit {
    Byte(u8),
    Character(char),
    Nothing,
}

const SCHEMES: [(u8, Reader); 4] =
    [(0x1b, colour), (b'\\', backslash), (b'%', percent), (b'&', entity)];

pub fn search(text: &[u8], find: Finder<'_>) -> Vec<Range<usize>> {
    search_layers(text, find, MAX_LAYERS)
}

fn search_layers(text: &[u8], find: Finder<'_>, layers: usize) -> Vec<Range<usize>> {
    let mut found = find(text);
    if layers > 0 {
        for view in SCHEMES.into_iter().filter_map(|(marker, read)| {
            View::unescape(text, memchr::memchr_iter(marker, text), read)
        }) {
            let inner = search_layers(&view.text, find, layers - 1);
            found.extend(
                inner.into_iter().map(|range| view.source(range.start)..view.source(range.end)),
            );
        }
    }
    found
}

/// Searches the text, and again with its lines joined, since terminals and logs wrap long values.
pub fn search_across_lines(text: &[u8], find: Finder<'_>) -> Vec<Range<usize>> {
    let mut found = find(text);
    if let Some(view) = View::unescape(text, memchr::memchr2_iter(b'\r', b'\n', text), line_break) {
        let joined = find(&view.text).into_iter();
        found.extend(joined.map(|range| view.source(range.start)..view.source(range.end - 1) + 1));
    }
    found
}

/// Unescaped text, and the way back to offsets in its source.
struct View {
    text: Vec<u8>,
    /// The offsets just after each escape: in this text, and in the source.
    anchors: Vec<(usize, usize)>,
}

impl View {
    fn unescape(source: &[u8], markers: impl Iterator<Item = usize>, read: Reader) -> Option<Self> {
        let mut view = Self { text: Vec::new(), anchors: Vec::new() };
        let mut copied = 0;
        for at in markers {
            if at < copied {
                continue;
            }
            let Some((length, unit)) = read(&source[at..]) else { continue };
            view.text.extend_from_slice(&source[copied..at]);
            match unit {
                Unit::Nothing => {}
                Unit::Byte(byte) => view.text.push(byte),
                Unit::Character(character) => {
                    view.text.extend(character.encode_utf8(&mut [0; 4]).bytes())
                }
            }
            copied = at + length;
            view.anchors.push((view.text.len(), copied));
        }
        (copied > 0).then(|| {
            view.text.extend_from_slice(&source[copied..]);
            view
        })
    }

    fn source(&self, offset: usize) -> usize {
        match self.anchors.partition_point(|(here, _)| *here <= offset).checked_sub(1) {
            Some(last) => self.anchors[last].1 + (offset - self.anchors[last].0),
            None => offset,
        }
    }
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0u32, |sum, digit| {
        sum.checked_mul(radix)?.checked_add(char::from(*digit).to_digit(radix)?)
    })
}

/// With the next line's indentation.
fn line_break(text: &[u8]) -> Option<(usize, Unit)> {
    Some((text.iter().take_while(|byte| byte.is_ascii_whitespace()).count(), Unit::Nothing))
}

fn percent(text: &[u8]) -> Option<(usize, Unit)> {
    Some((3, Unit::Byte(number(text.get(1..3)?, 16)? as u8)))
}

/// JSON's escapes, and the `\'` and `\xNN` that Python and JavaScript print.
fn backslash(text: &[u8]) -> Option<(usize, Unit)> {
    let byte = match *text.get(1)? {
        b'u' => return utf16(text),
        b'x' => return Some((4, Unit::Byte(number(text.get(2..4)?, 16)? as u8))),
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'b' => 0x08,
        b'f' => 0x0c,
        itself @ (b'"' | b'\'' | b'\\' | b'/') => itself,
        _ => return None,
    };
    Some((2, Unit::Byte(byte)))
}

fn utf16(text: &[u8]) -> Option<(usize, Unit)> {
    let unit = |at: usize| Some(number(text.get(at..at + 6)?.strip_prefix(b"\\u")?, 16)? as u16);
    let character =
        char::decode_utf16([unit(0), unit(6)].into_iter().map_while(|unit| unit)).next()?.ok()?;
    Some((6 * character.len_utf16(), Unit::Character(character)))
}

/// The entities that HTML error pages write.
fn entity(text: &[u8]) -> Option<(usize, Unit)> {
    let end = text.iter().take(10).position(|byte| *byte == b';')?;
    let character = match &text[1..end] {
        b"amp" => '&',
        b"lt" => '<',
        b"gt" => '>',
        b"quot" => '"',
        b"apos" => '\'',
        [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(digits, 16)?)?,
        [b'#', digits @ ..] => char::from_u32(number(digits, 10)?)?,
        b"nbsp" => ' ',
        b"szlig" => 'ß',
        [letter, accent @ ..] => compose(char::from(*letter), combining_mark(accent)?)?,
        _ => return None,
    };
    Some((end + 1, Unit::Character(character)))
}

/// The `uml` of `&uuml;`.
fn combining_mark(name: &[u8]) -> Option<char> {
    Some(match name {
        b"grave" => '\u{300}',
        b"acute" => '\u{301}',
        b"circ" => '\u{302}',
        b"tilde" => '\u{303}',
        b"uml" => '\u{308}',
        b"ring" => '\u{30a}',
        b"cedil" => '\u{327}',
        _ => return None,
    })
}

/// A terminal's colour code, which loggers put between a name and its value.
fn colour(text: &[u8]) -> Option<(usize, Unit)> {
    let parameters = text
        .strip_prefix(b"\x1b[")?
        .iter()
        .take(32)
        .position(|byte| !byte.is_ascii_digit() && *byte != b';')?;
    (text[2 + parameters] == b'm').then_some((parameters + 3, Unit::Nothing))
}
