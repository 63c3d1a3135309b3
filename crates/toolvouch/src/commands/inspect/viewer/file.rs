//! Follows a recording as it grows, and answers the console's questions about it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use toolvouch_engine::SetupError;
use toolvouch_record::{Kind, Reader, Span};
use toolvouch_service::inspect::recording::view::{
    Recording, RecordingFinding, RecordingPage, RecordingQuery, RecordingRow, RowDetails,
};

use super::rows::Rows;
use super::search::Search;
use super::titles;

/// For reading, and again for searching, in one request.
const TIME_SLICE: Duration = Duration::from_millis(250);

pub struct RecordingFile {
    path: PathBuf,
    state: Mutex<State>,
}

struct State {
    reader: Reader,
    /// It tells this file from one that has taken its place.
    file_id: u64,
    start: Vec<u8>,
    rows: Rows,
    search: Search,
}

impl State {
    fn open(path: &Path) -> Result<Self, SetupError> {
        let file_id =
            File::open(path).and_then(|file| toolvouch_fs::file_id(&file)).unwrap_or_default();
        Ok(Self {
            reader: Reader::open(path)?,
            file_id,
            start: Vec::new(),
            rows: Rows::default(),
            search: Search::default(),
        })
    }

    /// Returns whether it has reached the end.
    fn read_on(&mut self, deadline: Instant) -> Result<bool, SetupError> {
        while let Some(entry) = self.reader.next_entry()? {
            self.rows.add(&entry).into_iter().for_each(|row| self.search.note_change(row));
            if Instant::now() >= deadline {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn describe(&self, id: usize) -> Result<RecordingRow, SetupError> {
        let row = &self.rows.all[id];
        let entry = self.reader.entry_at(row.entry)?;
        let is_ours = matches!(entry.kind, Kind::Open | Kind::Http | Kind::Cut | Kind::Unknown);
        Ok(RecordingRow {
            id,
            line: row.line,
            connection: row.connection as usize + 1,
            from: (!is_ours).then(|| entry.from.name().to_owned()),
            title: titles::title(&entry),
            subject: titles::subject(&entry),
            at_ms: row.at_ms,
            time: self.rows.clocks[row.connection as usize].map(|zero| zero + row.at_ms),
            duration_ms: row.duration_ms.map(f64::from),
            status: row.status,
            has_finding: row.has_finding,
        })
    }
}

impl RecordingFile {
    /// Fails if the file is no recording.
    pub fn open(path: &Path) -> Result<Self, SetupError> {
        let mut state = State::open(path)?;
        state.read_on(Instant::now())?;
        Ok(Self { path: path.to_owned(), state: Mutex::new(state) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts again if the file was replaced, as `--trace` does in each run. Gives its size.
    fn follow(&self, state: &mut State) -> Result<u64, SetupError> {
        const START_BYTES: u64 = 4_096;
        let mut start = Vec::new();
        let seen = File::open(&self.path).and_then(|file| {
            (&file).take(START_BYTES).read_to_end(&mut start)?;
            Ok((toolvouch_fs::file_id(&file)?, file.metadata()?.len()))
        });
        let (file_id, size) = seen.unwrap_or_default();
        if file_id != state.file_id
            || size < state.reader.bytes_read()
            || !start.starts_with(&state.start)
        {
            *state = State::open(&self.path)?;
        }
        state.start = start;
        Ok(size)
    }
}

impl Recording for RecordingFile {
    fn file(&self) -> String {
        self.path.display().to_string()
    }

    fn page(&self, query: &RecordingQuery) -> Result<RecordingPage, SetupError> {
        let state = &mut *self.state();
        let size = self.follow(state)?;
        let mut is_finished = state.read_on(Instant::now() + TIME_SLICE)?;
        let text = query.text.trim();
        if text != state.search.text {
            state.search = Search::new(text);
        }
        if !text.is_empty() {
            is_finished &= state.search.advance(
                &state.rows.all,
                &state.reader,
                Instant::now() + TIME_SLICE,
            )?;
        }
        let State { reader, rows, search, .. } = &*state;
        let is_match = |id: &usize| {
            rows.all[*id].is_shown_by(query.show)
                && (text.is_empty() || search.matches.get(*id) == Some(&true))
        };
        let matching = (0..rows.all.len()).filter(is_match);
        let count = matching.clone().count();
        let offset = query
            .offset
            .filter(|offset| *offset < count)
            .unwrap_or(count.saturating_sub(query.limit));
        let findings = rows.review.findings().into_iter().map(|(line, finding)| RecordingFinding {
            row: rows.rows_by_line.get(&line).copied().unwrap_or_default(),
            finding,
        });
        Ok(RecordingPage {
            bytes: size.max(reader.bytes_read()),
            bytes_read: reader.bytes_read(),
            is_busy: !is_finished,
            connections: rows.clocks.len(),
            total: rows.all.len(),
            matching: count,
            offset,
            rows: matching
                .skip(offset)
                .take(query.limit)
                .map(|id| state.describe(id))
                .collect::<Result<_, _>>()?,
            findings: findings.collect(),
            notes: reader.notes().into_iter().chain(rows.review.notes()).collect(),
        })
    }

    fn row(&self, id: usize) -> Result<Option<RowDetails>, SetupError> {
        let state = self.state();
        let Some(row) = state.rows.all.get(id) else { return Ok(None) };
        let content = |span: Span| state.reader.entry_at(span).map(|entry| entry.content);
        Ok(Some(RowDetails {
            content: content(row.entry)?,
            answer: row.answer.map(content).transpose()?,
            http: row.http.map(content).transpose()?,
            findings: state.rows.findings.get(&id).cloned().unwrap_or_default(),
        }))
    }
}
