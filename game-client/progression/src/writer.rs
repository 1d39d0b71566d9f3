//! The thread that takes queued reports and flushes behind the writes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use outrigger_proto::v1::{LogLevel, LogLine};
use outrigger_proto_progression::Report;

use crate::rules::GAME;
use crate::state::{OnStoreError, Shared};
use crate::{Error, LOCAL_PLAYER};

const QUEUED_REPORTS: usize = 4096;
/// How long a write may wait for the disk, so that many share one flush.
const FLUSH_DELAY: Duration = Duration::from_millis(250);

/// Dropping it waits until everything queued is on disk.
pub struct Writer {
    jobs: SyncSender<Job>,
    is_dirty: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

enum Job {
    Report(Report),
    Wake,
    /// Answers once the jobs before it are done.
    Drain(SyncSender<()>),
    Stop,
}

impl Writer {
    pub fn start(shared: Arc<Shared>) -> Result<Self, Error> {
        let (jobs, queue) = mpsc::sync_channel(QUEUED_REPORTS);
        let is_dirty = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_dirty);
        let thread = thread::Builder::new()
            .name("progression".to_owned())
            .spawn(move || run(&shared, &queue, &flag))
            .map_err(|error| Error::System(format!("cannot start a thread: {error}")))?;
        Ok(Self {
            jobs,
            is_dirty,
            thread: Some(thread),
        })
    }

    pub fn queue(&self, report: Report) -> bool {
        self.jobs.try_send(Job::Report(report)).is_ok()
    }

    pub fn flush_soon(&self) {
        if !self.is_dirty.swap(true, Ordering::SeqCst) {
            // A full queue wakes the thread just as well.
            let _ = self.jobs.try_send(Job::Wake);
        }
    }

    pub fn drain(&self) {
        let (done, wait) = mpsc::sync_channel(1);
        if self.jobs.send(Job::Drain(done)).is_ok() {
            let _ = wait.recv();
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.jobs.send(Job::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn run(shared: &Shared, queue: &Receiver<Job>, is_dirty: &AtomicBool) {
    let (mut is_failing, mut is_read_only) = (false, shared.journal.is_read_only());
    let mut due = is_read_only.then(Instant::now);
    is_dirty.fetch_or(is_read_only, Ordering::SeqCst);
    let mut flush = || {
        if is_dirty.swap(false, Ordering::SeqCst) {
            // A read-only store is polled, to load what another copy of the game saves.
            is_read_only = is_read_only && shared.journal.is_read_only();
            let result = shared.flush();
            // It is tried again until it works, and said once.
            is_dirty.fetch_or(result.is_err() || is_read_only, Ordering::SeqCst);
            if !std::mem::replace(&mut is_failing, result.is_err()) {
                complain(result);
            }
        }
    };
    loop {
        let job = match due {
            Some(due) => queue.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => queue.recv().map_err(RecvTimeoutError::from),
        };
        match job {
            Ok(Job::Report(report)) => {
                complain(shared.report(LOCAL_PLAYER, GAME, &[report], OnStoreError::Defer));
                is_dirty.store(true, Ordering::SeqCst);
            }
            Ok(Job::Drain(done)) => drop(done.send(())),
            Ok(Job::Wake) | Err(RecvTimeoutError::Timeout) => {}
            Ok(Job::Stop) | Err(RecvTimeoutError::Disconnected) => return flush(),
        }
        if due.take_if(|due| *due <= Instant::now()).is_some() {
            flush();
        }
        if due.is_none() && is_dirty.load(Ordering::SeqCst) {
            due = Some(Instant::now() + FLUSH_DELAY);
        }
    }
}

/// For a write whose result nobody waits for.
pub fn complain(result: Result<(), Error>) {
    if let Err(error) = result {
        let text = format!("progress was not saved: {error}");
        eprintln!("{}", LogLine::new("", LogLevel::Error, text));
    }
}
