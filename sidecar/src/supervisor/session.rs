//! The state that all workers share while one game is attached, or while none is.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use outrigger_proto::Contract;
use outrigger_proto::limits::PENDING_IN_ALL;
use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{Budgets, LogLevel, LogLine};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::fake_game::FakeGame;
use super::link::Link;
use super::logs::Logs;
use super::mailbox::{Mailbox, Mailboxes};
use super::tracer::Tracer;
use crate::worker::{EventHistory, RetainedState};

pub struct Session {
    pub contract: Contract,
    pub budgets: Budgets,
    /// `None` while no game is attached.
    pub link: Option<Link>,
    /// Unused while a game is attached.
    pub fake_game: Mutex<FakeGame>,
    pub logs: Logs,
    pub tracer: Tracer,
    pub retained: Mutex<RetainedState>,
    pub history: Mutex<EventHistory>,
    pub mailboxes: Mailboxes,
    /// Zero while the game holds no `save` data.
    save_epoch: AtomicU64,
    /// For pending requests, by the call's number.
    request_permits: Mutex<BTreeMap<u32, Arc<Semaphore>>>,
}

impl Session {
    pub fn new(
        contract: Contract,
        budgets: Budgets,
        link: Option<Link>,
        logs: Logs,
        tracer: Tracer,
    ) -> Arc<Self> {
        Arc::new(Self {
            contract,
            budgets,
            link,
            fake_game: Mutex::default(),
            logs,
            tracer,
            retained: Mutex::default(),
            history: Mutex::default(),
            mailboxes: Mailboxes::default(),
            save_epoch: AtomicU64::new(0),
            request_permits: Mutex::default(),
        })
    }

    pub fn has_game(&self) -> bool {
        self.link.is_some()
    }

    pub fn get_mailbox(&self, mod_id: &str) -> Arc<Mailbox> {
        self.mailboxes.get_or_create(mod_id, &self.budgets)
    }

    pub fn get_save_epoch(&self) -> u64 {
        self.save_epoch.load(Relaxed)
    }

    pub fn set_save_epoch(&self, epoch: u64) {
        self.save_epoch.store(epoch, Relaxed);
    }

    /// Whether mods can declare anything that outlives their workers.
    pub fn has_content_or_rules(&self) -> bool {
        let has_content = self
            .contract
            .calls()
            .iter()
            .any(|it| !it.sdk.key.is_empty());
        has_content || self.contract.rules().iter().next().is_some()
    }

    pub fn send(&self, message: Message) {
        match (&self.link, message) {
            (Some(link), message) => link.send(message),
            (None, Message::Commit(commit)) => {
                self.fake_game.lock().apply_commit(&self.contract, commit)
            }
            (None, _) => {}
        }
    }

    /// An empty `mod_id` stands for the sidecar itself.
    pub fn log(&self, mod_id: &str, level: LogLevel, text: String) {
        let line = LogLine::new(mod_id, level, text);
        self.link.iter().for_each(|link| link.send_log(&line));
        self.logs.add(line);
    }

    pub fn try_acquire_request_permit(&self, call_number: u32) -> Option<OwnedSemaphorePermit> {
        let mut permits = self.request_permits.lock();
        let permits = permits.entry(call_number);
        let permits = permits.or_insert_with(|| Semaphore::new(PENDING_IN_ALL).into());
        permits.clone().try_acquire_owned().ok()
    }
}
