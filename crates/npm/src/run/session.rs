//! One process from its start to its end. The deadline is kept here, and dropping it kills the
//! process.

use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio::process::{ChildStderr, ChildStdout};
use tokio::sync::{SemaphorePermit, mpsc};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use toolvouch_core::json;
use toolvouch_core::limits::{MIB, size};
use toolvouch_core::model::execution::{ConsoleEntry, GuestError, Level};
use toolvouch_core::suite::{Mock, MockUse};
use toolvouch_net::{Exchange, Network, Proxy};
use toolvouch_process::{Child, Pipes};
use url::Url;

use super::console::Console;
use super::lines::Lines;
use super::plan::Launched;
use super::protocol::{self, Attempt, Described, Message, Work};
use super::stack_cleanup::tidy;
use super::{PROCESS_EXIT, launch, mocking, stopped};
use crate::manifest::is_variable_name;
use crate::{Failure, Fault, Isolation, Package, Stage, deno};

const MAX_REQUESTS: usize = 1_000;
/// Deno's last words are looked for in this much of its standard error.
const MAX_STDERR_BYTES: usize = 16 * 1024;

pub enum Event {
    Described(Described),
    Attempt(Attempt),
    Exhausted,
    /// Nothing follows it.
    Failed(Failure),
}

pub struct Record {
    pub console: Vec<ConsoleEntry>,
    pub time: Duration,
    pub isolation: Isolation,
    /// A request came while the network was as the caller gave it.
    pub has_used_network: bool,
    pub mock_use: MockUse,
}

pub struct Session<'a> {
    package: &'a Package,
    child: Child,
    /// The proxy, and the writer of the process's input.
    _tasks: JoinSet<()>,
    _turn: SemaphorePermit<'a>,
    input: mpsc::Sender<String>,
    stdout: Lines<ChildStdout>,
    stderr: Lines<ChildStderr>,
    proxy: Arc<Proxy>,
    mark: String,
    started: Instant,
    time: Duration,
    is_listing: bool,
    mocks: &'a [Mock],
    mock_use: MockUse,
    isolation: Isolation,
    /// `None` until the runner has started, and so before any of the package's code has run.
    stage: Option<Stage>,
    console: Console,
    complaint: Vec<u8>,
    requests: Vec<Exchange>,
    requests_before_closing: Option<usize>,
}

impl<'a> Session<'a> {
    pub async fn start(
        package: &'a Package,
        work: Work<'a>,
        env: &[(String, String)],
        network: &Network,
        time: Duration,
    ) -> Result<Self, Fault> {
        if let Some((name, _)) =
            env.iter().find(|(name, value)| !is_variable_name(name) || value.contains('\0'))
        {
            return Err(Fault::Request(format!(
                "The variable {name:?} has a name or value that is not valid in an environment"
            )));
        }
        let failed = |error: &dyn ToString| Fault::Start(error.to_string());
        let turn = package.shared.running.acquire().await.map_err(|error| failed(&error))?;
        let started = Instant::now();
        let Launched { child, listener, proxy: address, isolation } =
            launch::launch(package, time)?;
        let listener =
            listener.set_nonblocking(true).and_then(|()| TcpListener::from_std(listener));
        let listener = listener.map_err(|error| failed(&error))?;
        let Pipes { mut stdin, stdout, stderr } =
            child.take_pipes().map_err(|error| failed(&error))?;

        let mark = uuid::Uuid::new_v4().simple().to_string();
        let mut tasks = JoinSet::new();
        let proxy = Arc::new(Proxy::new(network.clone(), address.token.as_deref()));
        let serving = proxy.clone().serve(listener);
        tasks.spawn(async { match serving.await {} });
        let (input, mut lines) = mpsc::channel(2);
        let job = protocol::job(package, work, env, time, &mark, &address);
        tasks.spawn(async move {
            let mut next = Some(format!("{job}\n"));
            // A process that has closed its input is found out by its output.
            while let Some(line) = next
                && stdin.write_all(line.as_bytes()).await.is_ok()
            {
                next = lines.recv().await;
            }
        });

        let limits = &package.shared.settings.limits;
        // JSON can take six bytes for one of text, and three for one of a result that is JSON
        // already.
        let longest = limits
            .result_bytes
            .saturating_mul(3)
            .max(limits.console_bytes.saturating_mul(6))
            .saturating_add(MIB);
        Ok(Self {
            package,
            child,
            _tasks: tasks,
            _turn: turn,
            input,
            stdout: Lines::new(stdout, longest),
            stderr: Lines::new(stderr, longest),
            proxy,
            mark,
            started,
            time,
            is_listing: matches!(work, Work::Describe { .. }),
            mocks: if let Work::Call { mocks: Some(mocks), .. } = work { mocks } else { &[] },
            mock_use: MockUse::default(),
            isolation,
            stage: None,
            console: Console::default(),
            complaint: Vec::new(),
            requests: Vec::new(),
            requests_before_closing: None,
        })
    }

    pub fn stage(&self) -> Stage {
        self.stage.unwrap_or(Stage::Import)
    }

    /// Lets the runner go on from where it waits.
    pub fn go_on(&self) {
        // The queue is full only if a package forges questions and reads no answers.
        let _ = self.input.try_send("\n".to_owned());
    }

    pub fn take_requests(&mut self) -> Vec<Exchange> {
        self.note_requests(None);
        std::mem::take(&mut self.requests)
    }

    pub async fn next(&mut self) -> Result<Event, Fault> {
        let limits = &self.package.shared.settings.limits;
        let deadline =
            sleep_until(self.started + self.time.min(Duration::from_secs(u32::MAX.into())));
        tokio::pin!(deadline);
        loop {
            if self.stdout.is_flooded() || self.stderr.is_flooded() {
                return Ok(self.stop(
                    GuestError::STRUCTURE,
                    "The package printed too much output".to_owned(),
                ));
            }
            tokio::select! {
                biased;
                () = &mut deadline => {
                    let limit = humantime::format_duration(self.time);
                    self.stage.ok_or_else(|| Fault::Start(format!("it was not ready within {limit}")))?;
                    return Ok(self.stop(GuestError::TIMEOUT, format!("The package did not finish within {limit}")));
                }
                line = self.stderr.next(), if !self.stderr.has_ended() => if let Some(line) = line {
                    self.complaint.extend(line.iter().take(MAX_STDERR_BYTES).chain(b"\n"));
                    self.complaint.drain(..self.complaint.len().saturating_sub(MAX_STDERR_BYTES));
                    self.console.add(limits, Level::Error, &String::from_utf8_lossy(&line));
                },
                line = self.stdout.next(), if !self.stdout.has_ended() => {
                    if let Some(event) = line.and_then(|line| self.read(&line)) {
                        return Ok(event);
                    }
                }
                status = self.child.wait(), if self.stdout.has_ended() && self.stderr.has_ended() => {
                    return self.ended(status.map_err(|error| Fault::Start(error.to_string()))?);
                }
            }
        }
    }

    /// Kills the process. The system reclaims it while the caller goes on.
    pub fn finish(mut self) -> Record {
        self.note_requests(None);
        Record {
            has_used_network: self.requests_before_closing.unwrap_or(self.requests.len()) > 0,
            mock_use: self.mock_use,
            console: self.console.entries,
            time: self.started.elapsed(),
            isolation: self.isolation,
        }
    }

    fn read(&mut self, line: &[u8]) -> Option<Event> {
        let limits = &self.package.shared.settings.limits;
        let Some(json) = line.strip_prefix(self.mark.as_bytes()) else {
            self.console.add(limits, Level::Log, &String::from_utf8_lossy(line));
            return None;
        };
        let Some(message) =
            json::parse(json).ok().and_then(|value| serde_json::from_value(value).ok())
        else {
            return Some(self.stop(
                GuestError::STRUCTURE,
                "The package's answer is too large, too deep or malformed".to_owned(),
            ));
        };
        let root = &self.package.installation.root;
        match message {
            Message::Stage(stage) => self.stage = Some(stage),
            Message::Console { level, message } => self.console.add(limits, level, &message),
            Message::Request { method, url, status } => {
                let url = Url::parse(&url).ok()?;
                self.note_requests(Some(Exchange {
                    status: Some(status),
                    ..Exchange::new(&method, &url)
                }));
            }
            Message::Mocked { method, url } => {
                let (answer, exchange) = mocking::answer(
                    self.mocks,
                    &mut self.mock_use,
                    &method,
                    &Url::parse(&url).ok()?,
                );
                self.note_requests(Some(exchange));
                let _ = self.input.try_send(format!("{answer}\n"));
            }
            Message::CloseNetwork => {
                self.proxy.close();
                self.note_requests(None);
                self.requests_before_closing.get_or_insert(self.requests.len());
                self.go_on();
            }
            Message::Described(mut described) => {
                let failures = described.tools.iter_mut().filter_map(|tool| tool.failure.as_mut());
                failures.for_each(|failure| tidy(&mut failure.error, root));
                return Some(Event::Described(described));
            }
            Message::Attempt(mut attempt) => {
                attempt.error.iter_mut().for_each(|error| tidy(error, root));
                return Some(Event::Attempt(attempt));
            }
            Message::Exhausted => return Some(Event::Exhausted),
            // A helper that was called on a guess may well leave a rejection behind.
            Message::Uncaught(_) if self.is_listing && self.stage() != Stage::Import => {}
            Message::Failed(mut error) | Message::Uncaught(mut error) => {
                tidy(&mut error, root);
                return Some(Event::Failed(Failure { stage: self.stage(), error }));
            }
            Message::Stalled => {
                return Some(self.stop(
                    GuestError::TIMEOUT,
                    "The package awaits a promise that can never settle".to_owned(),
                ));
            }
        }
        None
    }

    /// A tunnel that opened says nothing that the request inside it does not.
    fn note_requests(&mut self, reported: Option<Exchange>) {
        let tells = |one: &Exchange| {
            self.is_listing || one.status.is_some() || one.refused.is_some() || one.failed.is_some()
        };
        let seen: Vec<_> = self.proxy.take_exchanges().into_iter().filter(tells).collect();
        self.requests.extend(seen.into_iter().chain(reported));
        self.requests.truncate(MAX_REQUESTS);
    }

    fn ended(&self, status: ExitStatus) -> Result<Event, Fault> {
        let complaint = deno::error_message(&self.complaint);
        if self.stage.is_none() {
            return Err(Fault::Start(format!("it ended with {status}. {complaint}")));
        }
        let text = String::from_utf8_lossy(&self.complaint);
        if status.code().is_none()
            && ["out of memory", "memory allocation of"].iter().any(|words| text.contains(words))
        {
            let limit = size(self.package.shared.settings.limits.heap_bytes);
            return Ok(self.stop(
                GuestError::MEMORY,
                format!("The package exceeded the memory limit of {limit}"),
            ));
        }
        let message =
            format!("The package's process ended before it answered ({status}). {complaint}");
        Ok(self.stop(PROCESS_EXIT, message.trim_end().to_owned()))
    }

    fn stop(&self, kind: &str, message: String) -> Event {
        let mut error = stopped(kind, message);
        tidy(&mut error, &self.package.installation.root);
        Event::Failed(Failure { stage: self.stage(), error })
    }
}
