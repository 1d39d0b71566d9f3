//! Serial executors. Each starts its thread with the first job, and ends the thread once it is
//! dropped and the queued jobs have run.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use outrigger_proto::Priority;
use outrigger_proto::flow::FairQueue;

use super::threads::Threads;

type Job = Box<dyn FnOnce() + Send>;

/// Runs each mod's jobs in order, and shares the thread among mods by the time that their jobs
/// take. Jobs under the empty id are the game's own, and run first.
#[derive(Debug)]
pub struct FairLane {
    threads: Threads,
    thread_name: &'static str,
    priority: Priority,
    jobs: Option<Sender<(String, Job)>>,
}

/// Runs jobs in order.
#[derive(Debug)]
pub struct Lane(FairLane);

impl FairLane {
    /// Creates a lane without starting its thread.
    pub fn new(threads: &Threads, thread_name: &'static str, priority: Priority) -> Self {
        Self {
            threads: threads.clone(),
            thread_name,
            priority,
            jobs: None,
        }
    }

    /// Queues `job` for `mod_id`. Never blocks. A panic in the job is logged.
    pub fn run(&mut self, mod_id: &str, job: impl FnOnce() + Send + 'static) {
        let jobs = self.jobs.get_or_insert_with(|| {
            let ((sender, receiver), threads) = (mpsc::channel(), self.threads.clone());
            let serve = move || run_jobs(&receiver, &threads);
            self.threads.spawn(self.thread_name, self.priority, serve);
            sender
        });
        let _ = jobs.send((mod_id.to_owned(), Box::new(job)));
    }
}

impl Lane {
    /// Creates a lane without starting its thread.
    pub fn new(threads: &Threads, thread_name: &'static str, priority: Priority) -> Self {
        Self(FairLane::new(threads, thread_name, priority))
    }

    /// Queues `job`. Never blocks. A panic in the job is logged.
    pub fn run(&mut self, job: impl FnOnce() + Send + 'static) {
        self.0.run("", job);
    }

    /// Ends the thread. The next job starts another, so every earlier job must have finished.
    pub(crate) fn release_thread(&mut self) {
        self.0.jobs = None;
    }
}

fn run_jobs(receiver: &Receiver<(String, Job)>, threads: &Threads) {
    let (mut game_jobs, mut mod_jobs) = (VecDeque::new(), FairQueue::default());
    let mut received = receiver.recv().ok();
    loop {
        for (mod_id, job) in received.take().into_iter().chain(receiver.try_iter()) {
            match mod_id.is_empty() {
                true => game_jobs.push_back(job),
                false => mod_jobs.push(mod_id, job),
            }
        }
        if let Some(job) = game_jobs.pop_front() {
            threads.catch_panic("a background job", job);
        } else if let Some((mod_id, job)) = mod_jobs.pop() {
            let started = Instant::now();
            threads.catch_panic("a background job", job);
            mod_jobs.charge(&mod_id, started.elapsed().as_nanos() as u64);
        } else if let Ok(next) = receiver.recv() {
            received = Some(next);
        } else {
            return;
        }
    }
}
