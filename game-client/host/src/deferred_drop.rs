//! Holds a reference to each value that the game thread receives, so that the game thread never
//! drops the last one and never frees memory.

use std::any::Any;
use std::sync::Arc;

use parking_lot::Mutex;

type Reference = Arc<dyn Any + Send + Sync>;

/// The references that were still held when the host stopped. `GameThread` owns a clone.
pub type PendingDrops = Arc<Mutex<Vec<Reference>>>;

pub struct DeferredDrop {
    references: Vec<Reference>,
    pending_drops: PendingDrops,
}

impl DeferredDrop {
    pub fn new(pending_drops: &PendingDrops) -> Self {
        Self {
            references: Vec::new(),
            pending_drops: Arc::clone(pending_drops),
        }
    }

    pub fn push(&mut self, reference: Reference) {
        self.references.push(reference);
    }

    /// Frees the values that have no other owner.
    pub fn collect(&mut self) {
        self.references.retain(|it| Arc::strong_count(it) > 1);
    }
}

impl Drop for DeferredDrop {
    fn drop(&mut self) {
        self.pending_drops.lock().append(&mut self.references);
    }
}
