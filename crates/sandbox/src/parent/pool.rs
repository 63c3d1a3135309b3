//! Hands out workers that have prepared their runtime, and bounds how many run at once.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::error::InternalError;
use super::reader::Reader;
use super::spawner::{Ordered, Process, Spawner};
use crate::frame::Tag;
use crate::launch::Launch;
use crate::{Limits, WorkerKind};

pub const START_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Pool {
    program: PathBuf,
    limits: Limits,
    slots: Semaphore,
    stock: Mutex<IdleWorkers>,
}

#[derive(Default)]
struct IdleWorkers {
    keeper: Option<Spawner>,
    /// For each kind, the oldest first.
    warm: [VecDeque<Ordered>; 2],
}

pub struct Worker {
    pub process: Process,
    pub input: ChildStdin,
    pub output: Reader,
    pub is_confined: bool,
}

/// The right to run one worker. The pool is refilled when it is given back, not when it is taken,
/// so that starting workers does not compete with the run.
pub struct Slot<'a> {
    pool: &'a Pool,
    kind: WorkerKind,
    _permit: SemaphorePermit<'a>,
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.pool.refill(self.kind);
    }
}

impl Pool {
    pub fn new(program: PathBuf, limits: &Limits) -> Self {
        let slots = Semaphore::new(limits.running_workers.clamp(1, Semaphore::MAX_PERMITS));
        Self { program, limits: limits.clone(), slots, stock: Mutex::default() }
    }

    pub async fn take(&self, kind: WorkerKind) -> Result<(Slot<'_>, Worker), InternalError> {
        let permit = self
            .slots
            .acquire()
            .await
            .map_err(|closed| InternalError::Start(io::Error::other(closed)))?;
        let slot = Slot { pool: self, kind, _permit: permit };
        let warm = self.stock().warm[kind as usize].pop_front();
        // Anything may have killed a worker while it waited, so only a fresh one's failure counts.
        if let Some(warm) = warm
            && let Ok(worker) = self.greet(warm).await
        {
            return Ok((slot, worker));
        }
        let fresh = self.order(&mut self.stock(), kind).map_err(InternalError::Start)?;
        let worker = self.greet(fresh).await.map_err(InternalError::Start)?;
        Ok((slot, worker))
    }

    pub fn refill(&self, kind: WorkerKind) {
        let mut stock = self.stock();
        // A failure is reported by the run that next needs a worker.
        while stock.warm[kind as usize].len() < self.limits.warm_workers
            && let Ok(ordered) = self.order(&mut stock, kind)
        {
            stock.warm[kind as usize].push_back(ordered);
        }
    }

    fn stock(&self) -> MutexGuard<'_, IdleWorkers> {
        self.stock.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn order(&self, stock: &mut IdleWorkers, kind: WorkerKind) -> io::Result<Ordered> {
        let keeper = match &mut stock.keeper {
            Some(keeper) => keeper,
            none => none.insert(Spawner::start(self.program.clone())?),
        };
        Ok(keeper.order(Launch::new(kind, &self.limits)))
    }

    async fn greet(&self, ordered: Ordered) -> io::Result<Worker> {
        let mut process = ordered.await.map_err(io::Error::other)??;
        let child = process.child();
        let (input, output) = child.take_stdin_and_stdout()?;
        let input = ChildStdin::from_std(input)?;
        let mut output = Reader::new(ChildStdout::from_std(output)?, &self.limits);
        match tokio::time::timeout(START_TIMEOUT, output.next()).await?.map_err(io::Error::other)? {
            Some(frame) if frame.tag == Tag::Ready && child.try_wait()?.is_none() => {
                Ok(Worker { process, input, output, is_confined: frame.text == [1] })
            }
            Some(frame) if frame.tag == Tag::Fault => {
                Err(io::Error::other(String::from_utf8_lossy(&frame.text)))
            }
            _ => Err(io::Error::other(format!(
                "{} ended before it was ready",
                self.program.display()
            ))),
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let IdleWorkers { keeper, warm } = std::mem::take(&mut *self.stock());
        drop(warm);
        if let Some(keeper) = keeper {
            keeper.stop();
        }
    }
}
