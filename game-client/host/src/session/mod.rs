//! The game's half of the `Session/Run` stream.

mod outbox;
mod watchdog;

use std::sync::Arc;
use std::time::Duration;

use outrigger_proto::flow::DropPolicy;
use outrigger_proto::transport::Connection;
use outrigger_proto::v1::{self, game_message::Message};
use outrigger_proto::{Envelope, event_batch};
use prost::bytes::Bytes;
use tokio::sync::oneshot;
use tokio_stream::Stream;

use self::outbox::Outbox;
use self::watchdog::{TICKS_PER_TIMEOUT, TickAction, Watchdog};
use crate::mailbox::Mailbox;

/// While no session is open, everything sent to it is dropped.
pub struct Session {
    /// What snapshots show of the sidecar.
    pub status: v1::SidecarStatus,
    open: Option<OpenSession>,
    time_scale: f64,
    /// The number of sessions opened so far.
    number: u64,
    hang_timeout: Duration,
    mailbox: Mailbox<Self>,
}

struct OpenSession {
    connection: Connection,
    outbox: Outbox,
    watchdog: Watchdog,
    /// Tells the supervisor why the host aborted the session.
    abort: Option<oneshot::Sender<String>>,
}

/// Flow-control credit for a worker's calls. Dropping the last clone returns it to the sidecar. A
/// worker that has exhausted its window pauses until then.
#[derive(Clone)]
pub struct Credit {
    _guard: Arc<CreditGuard>,
}

struct CreditGuard {
    credit: v1::CallCredit,
    session_number: u64,
    mailbox: Mailbox<Session>,
}

impl Session {
    pub fn new(mailbox: Mailbox<Self>, hang_timeout: Duration) -> Self {
        Self {
            status: v1::SidecarStatus::default(),
            open: None,
            time_scale: 1.0,
            number: 0,
            hang_timeout,
            mailbox,
        }
    }

    /// Returns the stream to send.
    pub fn open(
        &mut self,
        connection: Connection,
        abort: oneshot::Sender<String>,
    ) -> impl Stream<Item = v1::GameMessage> + use<> {
        self.number += 1;
        let mailbox = self.mailbox.clone();
        // Every job is followed by a flush, which resumes reading the game thread's ring.
        let (outbox, stream) = Outbox::new(self.number, move || mailbox.post(|_| {}));
        self.open = Some(OpenSession {
            connection,
            outbox,
            watchdog: Watchdog::default(),
            abort: Some(abort),
        });
        stream
    }

    /// Ends the game's half of the stream after the queued messages.
    pub fn finish_sending(&mut self) {
        self.open.iter_mut().for_each(|open| open.outbox.close());
    }

    pub fn close(&mut self) {
        self.open = None;
        self.status.pid = 0;
        if self.status.state() == v1::SidecarState::Running {
            self.status.set_state(v1::SidecarState::Restarting);
        }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// The connection for a request outside the stream. The watchdog then covers that request.
    pub fn connection(&mut self) -> Option<Connection> {
        self.expect_answer();
        self.open.as_ref().map(|open| open.connection.clone())
    }

    /// Resets the watchdog. Returns false if `session_number` is that of another session.
    pub fn record_activity(&mut self, session_number: u64) -> bool {
        let is_current = [0, self.number].contains(&session_number);
        let open = self.open.as_mut().filter(|_| is_current);
        open.map(|open| open.watchdog.record_activity()).is_some()
    }

    pub fn record_pong(&mut self, ping_number: u64) {
        (self.open.iter_mut()).for_each(|open| open.watchdog.record_pong(ping_number));
    }

    pub fn send(&mut self, message: Message) {
        if let Some(open) = &mut self.open {
            open.outbox.push_message(message);
        }
    }

    pub fn set_time_scale(&mut self, scale: f64) {
        self.time_scale = scale;
        self.send(Message::TimeScale(scale));
    }

    /// Tells a new sidecar the time scale, unless it is the default.
    pub fn resend_time_scale(&mut self) {
        if self.time_scale != 1.0 {
            self.send(Message::TimeScale(self.time_scale));
        }
    }

    /// Queues one event for every mod that subscribes to it.
    pub fn broadcast(&mut self, event: &Envelope, policy: DropPolicy) {
        if let Some(open) = &mut self.open {
            (open.outbox).push_events(event_batch::encode([event.clone()]), 1, policy);
        }
    }

    /// Queues an encoded `EventBatch` of `count` events. Call it only while not `is_dropping`.
    pub fn broadcast_batch(&mut self, batch: Bytes, count: usize) {
        if let Some(open) = &mut self.open {
            open.outbox.push_events(batch, count, DropPolicy::Required);
        }
    }

    /// Marks the position of `count` events that the game thread dropped.
    pub fn mark_gap(&mut self, count: u64) {
        self.open
            .iter_mut()
            .for_each(|open| open.outbox.push_gap(count));
    }

    /// Whether the sidecar is so far behind that droppable events are dropped.
    pub fn is_dropping(&self) -> bool {
        self.open.as_ref().is_some_and(|it| it.outbox.is_dropping())
    }

    /// Whether the sidecar is so far behind that the game's events must stay in the ring.
    pub fn is_congested(&self) -> bool {
        self.open
            .as_ref()
            .is_some_and(|it| it.outbox.is_congested())
    }

    /// `worker` has the sidecar's generation.
    pub fn create_credit(&self, worker: v1::WorkerId, bytes: u32) -> Credit {
        let worker = Some(worker);
        let guard = CreditGuard {
            credit: v1::CallCredit { worker, bytes },
            session_number: self.number,
            mailbox: self.mailbox.clone(),
        };
        Credit {
            _guard: Arc::new(guard),
        }
    }

    /// Wakes the stream if anything was queued.
    pub fn flush(&mut self) {
        let Some(open) = &mut self.open else {
            return;
        };
        if open.outbox.has_overflowed() {
            open.abort("stopped reading the game's messages".to_owned());
        }
        if open.outbox.flush() {
            self.expect_answer();
        }
    }

    /// Starts the watchdog, because the sidecar has been given work.
    pub fn expect_answer(&mut self) {
        if self
            .open
            .as_mut()
            .is_some_and(|it| it.watchdog.record_work())
        {
            self.schedule_tick();
        }
    }

    fn schedule_tick(&self) {
        let (delay, number) = (self.hang_timeout / TICKS_PER_TIMEOUT, self.number);
        self.mailbox.after(delay, move |it| it.tick(number));
    }

    fn tick(&mut self, session_number: u64) {
        let Some(open) = self.open.as_mut().filter(|_| self.number == session_number) else {
            return;
        };
        match open.watchdog.tick() {
            TickAction::Stop => return,
            TickAction::Abort => {
                let timeout = self.hang_timeout;
                return open.abort(format!("hung: it answered no ping for {timeout:?}"));
            }
            TickAction::Ping(number) => open.outbox.send_ping(number),
            TickAction::Wait => {}
        }
        self.schedule_tick();
    }
}

impl OpenSession {
    fn abort(&mut self, reason: String) {
        if let Some(abort) = self.abort.take() {
            let _ = abort.send(reason);
        }
    }
}

impl std::fmt::Debug for Credit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Credit").finish_non_exhaustive()
    }
}

impl Drop for CreditGuard {
    fn drop(&mut self) {
        let (credit, number) = (std::mem::take(&mut self.credit), self.session_number);
        self.mailbox.post(move |session| {
            if session.number == number {
                session.send(Message::CallCredit(credit));
            }
        });
    }
}
