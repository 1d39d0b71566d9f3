//! The count of dropped events, for a lock-free ring, which cannot use a `BoundedQueue`.

use crate::v1::EventsDropped;

/// The droppable events that were dropped since the last one that was queued.
#[derive(Clone, Debug, Default)]
pub struct Gap(u64);

impl Gap {
    /// Counts events that are dropped here, or that an earlier queue dropped.
    pub fn widen(&mut self, count: u64) {
        self.0 = self.0.saturating_add(count);
    }

    /// Whether any are unreported.
    pub fn is_open(&self) -> bool {
        self.0 > 0
    }

    /// The marker to queue before the next event, or as soon as there is capacity.
    pub fn close(&mut self) -> Option<EventsDropped> {
        let count = std::mem::take(&mut self.0);
        (count > 0).then_some(EventsDropped { count })
    }
}
