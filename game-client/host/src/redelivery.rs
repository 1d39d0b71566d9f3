//! Events that are sent to each worker of a mod until one has handled them.

use std::collections::{BTreeMap, HashMap};

use outrigger_proto::Envelope;

/// Past this many for one mod, the oldest is dropped.
const MAX_EVENTS_PER_MOD: usize = 4096;

#[derive(Default)]
pub struct UnackedEvents {
    /// By data key, then by ack number.
    events: HashMap<String, BTreeMap<u64, Envelope>>,
    last_ack_number: u64,
}

impl UnackedEvents {
    /// Returns the event's ack number, which is never zero.
    pub fn push(&mut self, data_key: &str, event: Envelope) -> u64 {
        self.last_ack_number += 1;
        let events = self.events.entry(data_key.to_owned()).or_default();
        if events.len() == MAX_EVENTS_PER_MOD {
            events.pop_first();
        }
        events.insert(self.last_ack_number, event);
        self.last_ack_number
    }

    /// The events and their ack numbers, oldest first.
    pub fn list_events(&self, data_key: &str) -> BTreeMap<u64, Envelope> {
        self.events.get(data_key).cloned().unwrap_or_default()
    }

    pub fn acknowledge(&mut self, data_key: &str, ack_number: u64) {
        if let Some(events) = self.events.get_mut(data_key) {
            events.remove(&ack_number);
        }
    }

    pub fn remove_events(&mut self, data_key: &str) {
        self.events.remove(data_key);
    }
}
