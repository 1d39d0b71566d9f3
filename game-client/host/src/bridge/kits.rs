//! The attached kits. A panic in one is logged, and stops neither the others nor the bridge.

use outrigger_proto::contract::Entry;

use crate::background::Threads;
use crate::kit::Kit;

const COMPONENT: &str = "a kit";

pub struct Kits {
    kits: Vec<Box<dyn Kit>>,
    threads: Threads,
}

impl Kits {
    pub fn new(kits: Vec<Box<dyn Kit>>, threads: &Threads) -> Self {
        let threads = threads.clone();
        Self { kits, threads }
    }

    pub fn get_mut(&mut self, index: usize) -> &mut dyn Kit {
        &mut *self.kits[index]
    }

    /// Returns false if `call` panicked.
    pub fn with_kit(&mut self, index: usize, call: impl FnOnce(&mut dyn Kit)) -> bool {
        let kit = &mut *self.kits[index];
        self.threads.catch_panic(COMPONENT, || call(kit)).is_some()
    }

    /// Returns false if `call` panicked for any kit.
    pub fn for_each(&mut self, mut call: impl FnMut(&mut dyn Kit)) -> bool {
        let panics = (0..self.kits.len()).filter(|&index| !self.with_kit(index, &mut call));
        panics.count() == 0
    }

    pub fn any(&self, predicate: impl Fn(&dyn Kit) -> bool) -> bool {
        self.find_index(predicate).is_some()
    }

    pub fn find_index(&self, predicate: impl Fn(&dyn Kit) -> bool) -> Option<usize> {
        let mut kits = self.kits.iter();
        kits.position(|kit| self.threads.catch_panic(COMPONENT, || predicate(&**kit)) == Some(true))
    }

    pub fn handles_call(&self, entry: &Entry) -> bool {
        self.any(|kit| kit.handles_call(entry))
    }
}
