//! A queue of requests from the host's threads, which block, to the game thread, which polls.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rtrb::{Consumer, Producer, RingBuffer};
use serde_json::{Value, json};

use crate::boundary::Result;

/// Each open request blocks a thread of the host, so there are few.
const MAX_OPEN_REQUESTS: usize = 1024;
/// Far above the numbers of mods' queries, and exact in JSON.
const FIRST_REQUEST: u64 = 1 << 52;
/// Counted from the poll, since a game that is loading may not poll for a long time.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
/// How often a blocked thread checks for the timeout and for shutdown.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// The host's end.
pub struct RequestSender {
    queue: Mutex<Producer<Request>>,
    next_number: AtomicU64,
}

/// The game thread's end.
#[derive(Default)]
pub struct Requests {
    unpolled: Option<Consumer<Request>>,
    open: Vec<Request>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum RequestError {
    #[error("the game did not answer")]
    Unanswered,
    #[error("{0}")]
    Refused(String),
}

struct Request {
    number: u64,
    message: String,
    /// Dangles once the sender has stopped waiting.
    reply: Weak<dyn Reply>,
}

trait Reply: Send + Sync {
    fn mark_polled(&self);
    fn answer(&self, json: &str) -> Result<()>;
    fn refuse(&self, reason: &str);
}

struct PendingReply<T> {
    parse: fn(&str) -> Result<T>,
    polled_at: OnceLock<Instant>,
    result: OnceLock<std::result::Result<T, RequestError>>,
    thread: Thread,
}

impl RequestSender {
    pub fn new() -> (Self, Requests) {
        let (producer, consumer) = RingBuffer::new(MAX_OPEN_REQUESTS);
        let sender = Self {
            queue: Mutex::new(producer),
            next_number: AtomicU64::new(FIRST_REQUEST),
        };
        let requests = Requests {
            unpolled: Some(consumer),
            open: Vec::with_capacity(MAX_OPEN_REQUESTS),
        };
        (sender, requests)
    }

    /// Blocks until the game has given an answer that `parse` accepts.
    pub fn send<T: Clone + Send + Sync + 'static>(
        &self,
        name: &str,
        argument: Value,
        parse: fn(&str) -> Result<T>,
    ) -> std::result::Result<T, RequestError> {
        let reply = Arc::new(PendingReply {
            parse,
            polled_at: OnceLock::new(),
            result: OnceLock::new(),
            thread: thread::current(),
        });
        let number = self.next_number.fetch_add(1, Ordering::Relaxed);
        let message =
            json!({"kind": "library", "name": name, "argument": argument, "request": number});
        let request = Request {
            number,
            message: message.to_string(),
            reply: Arc::<PendingReply<T>>::downgrade(&reply),
        };
        let is_queued = self.queue.lock().push(request).is_ok();
        let has_timed_out =
            || (reply.polled_at.get()).is_some_and(|it| it.elapsed() > ANSWER_TIMEOUT);
        while is_queued && !has_timed_out() && !self.queue.lock().is_abandoned() {
            if let Some(result) = reply.result.get() {
                return result.clone();
            }
            thread::park_timeout(CHECK_INTERVAL);
        }
        Err(RequestError::Unanswered)
    }
}

impl Requests {
    #[inline]
    pub fn next(&mut self) -> Option<&str> {
        let request = self.unpolled.as_mut()?.pop().ok()?;
        request.reply.upgrade()?.mark_polled();
        // Requests that have timed out stay for as long as they fit, to match late answers.
        if self.open.len() >= MAX_OPEN_REQUESTS {
            self.open.retain(|open| open.reply.strong_count() > 0);
        }
        self.open.push(request);
        self.open.last().map(|request| request.message.as_str())
    }

    /// False if `number` is not from this queue.
    pub fn answer(&mut self, number: u64, json: &str) -> Result<bool> {
        if let Some(reply) = self.find_reply(number) {
            reply.answer(json)?;
        }
        Ok(self.close_request(number))
    }

    /// False if `number` is not from this queue.
    pub fn refuse(&mut self, number: u64, reason: &str) -> bool {
        if let Some(reply) = self.find_reply(number) {
            reply.refuse(reason);
        }
        self.close_request(number)
    }

    fn find_reply(&self, number: u64) -> Option<Arc<dyn Reply>> {
        let request = self.open.iter().find(|request| request.number == number);
        request?.reply.upgrade()
    }

    /// True for a request that has timed out too: a late answer is dropped, and is no error.
    fn close_request(&mut self, number: u64) -> bool {
        let index = self.open.iter().position(|it| it.number == number);
        index.map(|index| self.open.swap_remove(index)).is_some()
    }
}

impl<T: Send + Sync> Reply for PendingReply<T> {
    fn mark_polled(&self) {
        let _ = self.polled_at.set(Instant::now());
    }

    fn answer(&self, json: &str) -> Result<()> {
        let _ = self.result.set(Ok((self.parse)(json)?));
        self.thread.unpark();
        Ok(())
    }

    fn refuse(&self, reason: &str) {
        let _ = (self.result).set(Err(RequestError::Refused(reason.to_owned())));
        self.thread.unpark();
    }
}
