//! Mods' calls on their way to the game's `poll`. Mods share the ring by bytes, and a mod's credit
//! is withheld until its calls are polled, so a game that does not poll pauses only the mods that
//! call it.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use outrigger_proto::flow::{FairQueue, Load};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::deferred_drop::{DeferredDrop, PendingDrops};
use crate::message::ModCall;
use crate::registry::Request;
use crate::session::Credit;

const RING_SLOTS: usize = 4096;
/// How much of the ring one mod may fill, which bounds what it costs the game in one frame.
const RING_LIMIT_PER_MOD: Load = Load::new(256, 256 << 10);
/// The credit window holds a mod far below this, unless it restarts while the game does not poll.
const BACKLOG_BYTES_PER_MOD: usize = 64 << 20;

pub struct CallQueue {
    waiting: FairQueue<Arc<str>, (Request, ModCall)>,
    ring: Producer<Arc<ModCall>>,
    /// The calls in the ring, after those that the game has polled since the last `fill_ring`.
    offered: VecDeque<Arc<ModCall>>,
    backlogs: HashMap<Arc<str>, Backlog>,
    polled: DeferredDrop,
}

/// One mod's calls that the game has not polled.
#[derive(Default)]
struct Backlog {
    total: Load,
    in_ring: Load,
    finished_count: usize,
    /// Each is released when `finished_count` reaches its number.
    credits: VecDeque<(usize, Credit)>,
}

impl CallQueue {
    pub fn new(pending_drops: &PendingDrops) -> (Self, Consumer<Arc<ModCall>>) {
        let (ring, consumer) = RingBuffer::new(RING_SLOTS);
        let queue = Self {
            waiting: FairQueue::default(),
            ring,
            offered: VecDeque::new(),
            backlogs: HashMap::new(),
            polled: DeferredDrop::new(pending_drops),
        };
        (queue, consumer)
    }

    pub fn is_full(&self, mod_id: &str) -> bool {
        (self.backlogs.get(mod_id)).is_some_and(|it| it.total.bytes >= BACKLOG_BYTES_PER_MOD)
    }

    pub fn push(&mut self, mod_id: &Arc<str>, request: Request, call: ModCall) {
        self.backlogs.entry(Arc::clone(mod_id)).or_default().total += get_load(&call);
        self.waiting.push(Arc::clone(mod_id), (request, call));
    }

    /// Holds `credit` until the game has polled the mod's queued calls.
    pub fn hold_credit(&mut self, mod_id: &str, credit: Credit) {
        if let Some(backlog) = self.backlogs.get_mut(mod_id) {
            let release_at = backlog.finished_count + backlog.total.count;
            backlog.credits.push_back((release_at, credit));
        }
    }

    /// Moves calls to the ring. `admit` completes each one, or returns false to discard it.
    pub fn fill_ring(&mut self, mut admit: impl FnMut(&Request, &mut ModCall) -> bool) {
        if self.backlogs.is_empty() {
            return;
        }
        self.collect_polled();
        while self.offered.len() < RING_SLOTS
            && let Some((mod_id, (request, mut call))) = (self.waiting)
                .pop_where(|id, _| !self.backlogs[id].in_ring.reaches(RING_LIMIT_PER_MOD))
            && let Some(backlog) = self.backlogs.get_mut(&mod_id)
        {
            let load = get_load(&call);
            self.waiting.charge(&mod_id, load.bytes as u64);
            if admit(&request, &mut call) {
                backlog.in_ring += load;
                let call = Arc::new(call);
                let _ = self.ring.push(Arc::clone(&call));
                self.offered.push_back(call);
            } else {
                backlog.finish(load);
            }
        }
        self.backlogs.retain(|_, backlog| backlog.total.count > 0);
    }

    fn collect_polled(&mut self) {
        let polled_count = self.offered.len() - (RING_SLOTS - self.ring.slots());
        for call in self.offered.drain(..polled_count) {
            if let Some(backlog) = self.backlogs.get_mut(&*call.mod_id) {
                backlog.in_ring -= get_load(&call);
                backlog.finish(get_load(&call));
            }
            self.polled.push(call);
        }
        if polled_count > 0 {
            self.polled.collect();
        }
    }
}

impl Backlog {
    fn finish(&mut self, load: Load) {
        self.total -= load;
        self.finished_count += 1;
        let is_due = |(release_at, _): &mut (usize, Credit)| *release_at <= self.finished_count;
        while self.credits.pop_front_if(is_due).is_some() {}
    }
}

impl Drop for CallQueue {
    fn drop(&mut self) {
        self.offered
            .drain(..)
            .for_each(|call| self.polled.push(call));
    }
}

fn get_load(call: &ModCall) -> Load {
    Load::new(1, call.argument.get_cost())
}
