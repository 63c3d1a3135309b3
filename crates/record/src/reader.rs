//! Reads a recording one line at a time. It can go on when the file has grown.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use toolvouch_core::json::JsonError;
use toolvouch_core::limits::MESSAGE_BYTES;
use toolvouch_core::{json, words};
use toolvouch_engine::SetupError;

use crate::entry::{Entry, Span};

const ENTRY_START: &[u8] = b"{\"atMs\":";
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// Escapes can make a message's line several times as long as the message.
const MAX_LINE_BYTES: usize = 4 * MESSAGE_BYTES;
const BUFFER_BYTES: usize = 256 * 1024;

pub struct Reader {
    path: PathBuf,
    file: BufReader<File>,
    buffer: Vec<u8>,
    /// Of the next line.
    offset: u64,
    line: u64,
    has_entries: bool,
    /// The first of the lines that were cut short, and how many there are.
    cut_lines: Option<(u64, usize)>,
    /// The last line is not whole. Its writer may still be at work.
    ends_inside_a_line: bool,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, SetupError> {
        let opened = path.metadata().and_then(|metadata| match metadata.is_file() {
            true => File::open(path),
            false => Err(io::Error::other("it is not a regular file")),
        });
        let file = opened.map_err(|error| unreadable(path, &error))?;
        Ok(Self {
            path: path.to_owned(),
            file: BufReader::with_capacity(BUFFER_BYTES, file),
            buffer: Vec::new(),
            offset: 0,
            line: 1,
            has_entries: false,
            cut_lines: None,
            ends_inside_a_line: false,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn bytes_read(&self) -> u64 {
        self.offset
    }

    /// `None` at the file's present end. A line that a kill has cut short is passed over.
    pub fn next_entry(&mut self) -> Result<Option<Entry>, SetupError> {
        self.ends_inside_a_line = false;
        loop {
            let length = self.read_line().map_err(|error| unreadable(&self.path, &error))?;
            if length == 0 {
                return Ok(None);
            }
            let is_whole = self.buffer.ends_with(b"\n") || length > self.buffer.len() as u64;
            let span = Span { offset: self.offset, length: self.buffer.len() as u32 };
            let text = text_of(&self.buffer);
            let entry = parse(text, self.line, span);
            if entry.is_none() && !text.is_empty() {
                let is_cut = is_cut_entry(text);
                if !is_cut || !is_whole {
                    self.ends_inside_a_line = is_cut;
                    let back = self.file.seek(SeekFrom::Start(self.offset));
                    back.map_err(|error| unreadable(&self.path, &error))?;
                    return if is_cut { Ok(None) } else { Err(self.foreign()) };
                }
                self.cut_lines.get_or_insert((self.line, 0)).1 += 1;
            }
            self.offset += length;
            self.line += u64::from(is_whole);
            if entry.is_some() {
                self.has_entries = true;
                return Ok(entry);
            }
        }
    }

    /// Gives its whole length, and keeps only the start of one that is too long.
    fn read_line(&mut self) -> io::Result<u64> {
        self.buffer.clear();
        let mut limited = (&mut self.file).take(MAX_LINE_BYTES as u64);
        let kept = limited.read_until(b'\n', &mut self.buffer)?;
        let is_too_long = kept == MAX_LINE_BYTES && !self.buffer.ends_with(b"\n");
        let skipped = if is_too_long { self.file.skip_until(b'\n')? } else { 0 };
        Ok((kept + skipped) as u64)
    }

    pub fn read_span(&self, span: Span, bytes: &mut Vec<u8>) -> Result<(), SetupError> {
        bytes.resize(span.length as usize, 0);
        toolvouch_fs::read_exact_at(self.file.get_ref(), bytes, span.offset)
            .map_err(|_| self.changed())
    }

    /// An entry that was read before. It does not know its line.
    pub fn entry_at(&self, span: Span) -> Result<Entry, SetupError> {
        let mut bytes = Vec::new();
        self.read_span(span, &mut bytes)?;
        parse(text_of(&bytes), 0, span).ok_or_else(|| self.changed())
    }

    /// What could not be read so far.
    pub fn notes(&self) -> Vec<String> {
        let cut = self.cut_lines.map(|(first, count)| match count {
            1 => format!("Line {first} is cut short, and was left out"),
            _ => format!(
                "{} are cut short, and were left out. The first is line {first}",
                words::count(count, "line")
            ),
        });
        let end = self
            .ends_inside_a_line
            .then(|| format!("The file is cut short in line {}, which was left out", self.line));
        cut.into_iter().chain(end).collect()
    }

    fn foreign(&self) -> SetupError {
        let file = self.path.display();
        let line = self.line;
        if self.has_entries {
            return SetupError::new(
                format!("Line {line} of {file} is not an entry of a recording"),
                "Remove that line. Each line must be a JSON object with `atMs`, `kind` and `content`.",
            );
        }
        SetupError::new(
            format!(
                "{file} is not a recording: line {line} is not UTF-8 JSON with `atMs`, `kind` and `content`"
            ),
            "Name a file that `toolvouch record` or `--trace` has written.",
        )
    }

    fn changed(&self) -> SetupError {
        SetupError::new(
            format!("{} was rewritten while it was in use", self.path.display()),
            "Start again.",
        )
    }
}

fn unreadable(path: &Path, error: &io::Error) -> SetupError {
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    };
    SetupError::new(format!("{} cannot be read: {reason}", path.display()), "Check the path.")
}

fn text_of(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii()
}

fn parse(text: &[u8], line: u64, span: Span) -> Option<Entry> {
    Entry::of(json::parse(text).ok()?, line, span)
}

/// Another process may have appended its own entry to the cut one.
fn is_cut_entry(text: &[u8]) -> bool {
    let is_glued = || memchr::memmem::rfind(text, ENTRY_START).is_some_and(|at| at > 0);
    let is_unfinished = || match json::parse(text) {
        Ok(_) => false,
        Err(JsonError::Syntax(error)) => error.is_eof() || !text.ends_with(b"}") || is_glued(),
        Err(JsonError::TooDeep | JsonError::TooDense) => true,
    };
    ENTRY_START.starts_with(text) || text.starts_with(ENTRY_START) && is_unfinished()
}

/// The first bytes of a regular file. Reading a pipe would take them from its real reader.
fn start_of(path: &Path) -> Vec<u8> {
    const START_BYTES: u64 = 64;
    let mut start = Vec::new();
    if path.is_file() {
        // What cannot be read is no recording.
        let _ = File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start));
    }
    start
}

pub fn starts_with_an_entry(path: &Path) -> bool {
    text_of(&start_of(path)).starts_with(ENTRY_START)
}

/// Whether the proxy wrote it. Unlike a `--trace` file, no second run can make it again.
pub fn was_recorded(path: &Path) -> bool {
    starts_with_an_entry(path)
        && memchr::memmem::find(&start_of(path), b"\"kind\":\"open\"").is_some()
}

/// Whether more entries may follow what the file has.
pub(crate) fn can_be_continued(path: &Path) -> bool {
    Reader::open(path).and_then(|mut reader| reader.next_entry()).is_ok()
}
