//! The way to state that lives on the bridge thread. Other threads post jobs,
//! so none of them, at whatever priority, can hold the bridge up.

use std::convert::Infallible;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::AbortHandle;

/// Reaches one part of the bridge, which need not know of the others.
pub struct Mailbox<T: ?Sized>(Arc<dyn Fn(Job<T>) + Send + Sync>);

/// Dropping it unblocks the caller of [`Mailbox::ask`].
pub type Waiter = mpsc::Sender<Infallible>;

pub struct Job<T: ?Sized> {
    pub run: Box<dyn FnOnce(&mut T) + Send>,
    /// To be dropped once the job's effects are published.
    pub waiter: Option<Waiter>,
}

impl<T: ?Sized + 'static> Mailbox<T> {
    pub fn new() -> (Self, UnboundedReceiver<Job<T>>) {
        let (sender, jobs) = unbounded_channel();
        (Self(Arc::new(move |job| drop(sender.send(job)))), jobs)
    }

    pub fn of<U: ?Sized + 'static>(&self, part: fn(&mut T) -> &mut U) -> Mailbox<U> {
        let send = Arc::clone(&self.0);
        Mailbox(Arc::new(move |Job { run, waiter }| {
            let run = Box::new(move |whole: &mut T| run(part(whole)));
            send(Job { run, waiter });
        }))
    }

    /// Never blocks. After shutdown the job is dropped.
    pub fn post(&self, job: impl FnOnce(&mut T) + Send + 'static) {
        let run = Box::new(job);
        self.0(Job { run, waiter: None });
    }

    /// Runs a job after the events that the game thread has pushed, and returns
    /// once its effects are published. `None` after shutdown.
    pub fn ask<R: Send + 'static>(
        &self,
        job: impl FnOnce(&mut T) -> R + Send + 'static,
    ) -> Option<R> {
        let ((reply, answer), (waiter, published)) = (mpsc::channel(), mpsc::channel());
        self.0(Job {
            run: Box::new(move |part| drop(reply.send(job(part)))),
            waiter: Some(waiter),
        });
        let _ = published.recv();
        answer.recv().ok()
    }

    /// Runs a job later. Only the bridge thread may call it.
    pub fn after(&self, delay: Duration, job: impl FnOnce(&mut T) + Send + 'static) -> AbortHandle {
        let mailbox = self.clone();
        let timer = tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            mailbox.post(job);
        });
        timer.abort_handle()
    }
}

impl<T: ?Sized> Clone for Mailbox<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
