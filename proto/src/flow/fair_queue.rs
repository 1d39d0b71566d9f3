//! A queue that serves its keys round-robin, weighted by cost.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::Hash;

/// One FIFO queue per key, served by start-time fair queueing.
///
/// [`pop`](Self::pop) serves the key that has been charged least, and keys with equal charges
/// alternate. Call [`charge`](Self::charge) after each `pop`, with bytes, nanoseconds or any other
/// unit. An idle key accumulates no credit, so a backlog delays an idle key by at most one item
/// per other key.
///
/// The queue has no bound of its own: each producer needs one, such as a window of credit.
#[derive(Debug)]
pub struct FairQueue<K, T> {
    flows: HashMap<K, Flow<T>>,
    /// The keys that have items, in the order of service.
    schedule: BTreeMap<Rank, K>,
    /// The virtual time of the last item served.
    virtual_time: u64,
    last_sequence: u64,
}

/// A virtual time, then a sequence number that breaks ties.
type Rank = (u64, u64);

#[derive(Debug)]
struct Flow<T> {
    items: VecDeque<T>,
    rank: Rank,
}

impl<K, T> Default for FairQueue<K, T> {
    fn default() -> Self {
        Self {
            flows: HashMap::new(),
            schedule: BTreeMap::new(),
            virtual_time: 0,
            last_sequence: 0,
        }
    }
}

impl<K: Clone + Eq + Hash, T> FairQueue<K, T> {
    /// Appends `item` to the queue of `key`.
    pub fn push(&mut self, key: K, item: T) {
        let flow = self.flows.entry(key.clone()).or_insert_with(|| Flow {
            items: VecDeque::new(),
            rank: (0, 0),
        });
        if flow.items.is_empty() {
            self.last_sequence += 1;
            flow.rank = (flow.rank.0.max(self.virtual_time), self.last_sequence);
            self.schedule.insert(flow.rank, key);
        }
        flow.items.push_back(item);
    }

    /// Removes the next item. Calling it on an empty queue resets all charges.
    pub fn pop(&mut self) -> Option<(K, T)> {
        self.pop_where(|_, _| true)
    }

    /// As [`pop`](Self::pop), but skips each key whose first item fails `is_eligible`. A skipped
    /// key accumulates no credit.
    pub fn pop_where(&mut self, mut is_eligible: impl FnMut(&K, &T) -> bool) -> Option<(K, T)> {
        if self.schedule.is_empty() {
            self.flows.clear();
        }
        let mut schedule = self.schedule.iter();
        let (&rank, _) = schedule.find(|(_, key)| is_eligible(key, &self.flows[*key].items[0]))?;
        let key = self.schedule.remove(&rank)?;
        let flow = self.flows.get_mut(&key)?;
        let item = flow.items.pop_front()?;
        self.virtual_time = self.virtual_time.max(rank.0);
        self.last_sequence += 1;
        flow.rank = (self.virtual_time, self.last_sequence);
        if !flow.items.is_empty() {
            self.schedule.insert(flow.rank, key.clone());
        }
        Some((key, item))
    }

    /// Charges `key` the `cost` of the item that was last popped for it.
    pub fn charge(&mut self, key: &K, cost: u64) {
        if let Some(flow) = self.flows.get_mut(key) {
            let scheduled_key = self.schedule.remove(&flow.rank);
            flow.rank.0 = flow.rank.0.saturating_add(cost);
            (self.schedule).extend(scheduled_key.map(|key| (flow.rank, key)));
        }
    }

    /// Removes `key` with its charges, and returns its items.
    pub fn remove(&mut self, key: &K) -> VecDeque<T> {
        self.flows.remove(key).map_or_default(|flow| {
            self.schedule.remove(&flow.rank);
            flow.items
        })
    }

    /// The number of items queued for `key`.
    pub fn count_items(&self, key: &K) -> usize {
        self.flows.get(key).map_or(0, |flow| flow.items.len())
    }

    /// Whether no key has an item.
    pub fn is_empty(&self) -> bool {
        self.schedule.is_empty()
    }
}
