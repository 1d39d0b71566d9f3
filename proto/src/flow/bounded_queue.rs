//! A FIFO queue that is bounded in count and in bytes, and the drop policy for events.

use std::collections::VecDeque;
use std::ops::{AddAssign, SubAssign};

use crate::v1::Sdk;

/// A FIFO queue with two limits on its [`Load`].
///
/// At the soft limit it drops droppable items, and records the gap at their position. At the hard
/// limit it also rejects required items. A limit is tested before an item is added, so an item of
/// any size fits an empty queue, and the load can exceed a limit by one item.
#[derive(Clone, Debug)]
pub struct BoundedQueue<T> {
    entries: VecDeque<Entry<T>>,
    load: Load,
    soft_limit: Load,
    hard_limit: Load,
    dropped_count: u64,
}

/// The size of an item or of a queue's contents, or a limit on the latter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Load {
    /// The number of events. Dropping an item widens the gap by this number.
    pub count: usize,
    /// The memory in use.
    pub bytes: usize,
}

/// What happens to an item that is pushed while the queue is at its soft limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DropPolicy {
    /// It is queued, or rejected with [`QueueFull`] at the hard limit.
    Required,
    /// It is dropped.
    Droppable,
    /// It is queued, even at the hard limit. It replaces the previous item with this key if that
    /// one was also pushed at the soft limit and no item was queued normally since. A required
    /// item therefore still follows the value that was current when it was pushed.
    KeepLatest(u32),
}

/// An element of a [`BoundedQueue`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dequeued<T> {
    /// An item that was pushed.
    Item(T),
    /// This many events were dropped at this position. Never zero.
    Gap(u64),
}

/// Error returned by [`BoundedQueue::push`]. It holds the rejected item.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the queue is at its hard limit")]
pub struct QueueFull<T>(pub T);

#[derive(Clone, Debug)]
struct Entry<T> {
    element: Dequeued<T>,
    load: Load,
    /// Set on a `KeepLatest` item that was pushed at the soft limit.
    replaceable_key: Option<u32>,
}

impl<T> BoundedQueue<T> {
    /// Creates an empty queue.
    pub fn new(soft_limit: Load, hard_limit: Load) -> Self {
        Self {
            entries: VecDeque::new(),
            load: Load::default(),
            soft_limit,
            hard_limit,
            dropped_count: 0,
        }
    }

    /// Appends `item`, or applies `policy` at the soft limit. Only a required item can fail.
    pub fn push(&mut self, item: T, load: Load, policy: DropPolicy) -> Result<(), QueueFull<T>> {
        let replaceable_key = match policy {
            DropPolicy::Required if self.is_full() => return Err(QueueFull(item)),
            DropPolicy::Droppable if self.is_dropping() => {
                self.push_gap(load.count as u64);
                return Ok(());
            }
            DropPolicy::KeepLatest(key) if self.is_dropping() => {
                self.drop_replaceable(key);
                Some(key)
            }
            _ => None,
        };
        self.load += load;
        self.entries.push_back(Entry {
            element: Dequeued::Item(item),
            load,
            replaceable_key,
        });
        Ok(())
    }

    /// Records that `count` events were dropped here, for example by an upstream queue.
    pub fn push_gap(&mut self, count: u64) {
        self.dropped_count = self.dropped_count.saturating_add(count);
        self.insert_gap(self.entries.len(), count);
    }

    /// Removes the first element.
    pub fn pop(&mut self) -> Option<Dequeued<T>> {
        let entry = self.entries.pop_front()?;
        self.load -= entry.load;
        Some(entry.element)
    }

    /// Removes the first element if it is an item that satisfies `predicate`.
    pub fn pop_item_if(&mut self, predicate: impl FnOnce(&T) -> bool) -> Option<T> {
        let first = self.entries.front()?.element.as_item()?;
        match predicate(first).then(|| self.pop())?? {
            Dequeued::Item(item) => Some(item),
            Dequeued::Gap(_) => None,
        }
    }

    /// Removes the items that fail `predicate`, without recording a gap.
    pub fn retain(&mut self, mut predicate: impl FnMut(&T) -> bool) {
        self.entries.retain(|entry| {
            let is_retained = entry.element.as_item().is_none_or(&mut predicate);
            if !is_retained {
                self.load -= entry.load;
            }
            is_retained
        });
    }

    /// Iterates over the items, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        (self.entries.iter()).filter_map(|entry| entry.element.as_item())
    }

    /// Whether it holds neither an item nor a gap.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether the load has reached the soft limit.
    pub fn is_dropping(&self) -> bool {
        self.load.reaches(self.soft_limit)
    }

    /// Whether the load has reached the hard limit.
    pub fn is_full(&self) -> bool {
        self.load.reaches(self.hard_limit)
    }

    /// The total load of the queued items.
    pub fn load(&self) -> Load {
        self.load
    }

    /// The sum of all gaps since the queue was created.
    pub fn dropped_count(&self) -> u64 {
        self.dropped_count
    }

    /// Turns the replaceable item with `key` into a gap. The search covers at most one item and
    /// one gap per key.
    fn drop_replaceable(&mut self, key: u32) {
        let found = (self.entries.iter().enumerate().rev())
            .take_while(|(_, it)| it.replaceable_key.is_some() || it.element.as_item().is_none())
            .find_map(|(index, it)| (it.replaceable_key == Some(key)).then_some(index));
        let Some((index, entry)) = found.and_then(|it| Some((it, self.entries.remove(it)?))) else {
            return;
        };
        self.load -= entry.load;
        let mut count = entry.load.count as u64;
        self.dropped_count = self.dropped_count.saturating_add(count);
        if let Some(&Dequeued::Gap(next)) = self.entries.get(index).map(|it| &it.element) {
            count = count.saturating_add(next);
            self.entries.remove(index);
        }
        self.insert_gap(index, count);
    }

    /// Inserts a gap at `index`, or widens the gap before it.
    fn insert_gap(&mut self, index: usize, count: u64) {
        let previous = index.checked_sub(1).map(|it| &mut self.entries[it].element);
        if let Some(Dequeued::Gap(previous)) = previous {
            *previous = previous.saturating_add(count);
        } else if count > 0 {
            let gap = Entry {
                element: Dequeued::Gap(count),
                load: Load::default(),
                replaceable_key: None,
            };
            self.entries.insert(index, gap);
        }
    }
}

impl<T> Dequeued<T> {
    fn as_item(&self) -> Option<&T> {
        match self {
            Self::Item(item) => Some(item),
            Self::Gap(_) => None,
        }
    }
}

impl DropPolicy {
    /// The policy of the event that has this number and these options in the contract.
    pub fn for_event(number: u32, options: &Sdk) -> Self {
        let changes_retained_state = options.retained || !options.ends.is_empty();
        match (options.droppable, changes_retained_state) {
            (false, _) => Self::Required,
            (true, false) => Self::Droppable,
            (true, true) => Self::KeepLatest(number),
        }
    }
}

impl Load {
    /// Creates a load of `count` events in `bytes` bytes.
    pub const fn new(count: usize, bytes: usize) -> Self {
        Self { count, bytes }
    }

    /// Whether either measure is at or above that of `limit`.
    pub fn reaches(self, limit: Self) -> bool {
        self.count >= limit.count || self.bytes >= limit.bytes
    }
}

impl AddAssign for Load {
    fn add_assign(&mut self, other: Self) {
        *self = Self::new(self.count + other.count, self.bytes + other.bytes);
    }
}

impl SubAssign for Load {
    fn sub_assign(&mut self, other: Self) {
        *self = Self::new(self.count - other.count, self.bytes - other.bytes);
    }
}
