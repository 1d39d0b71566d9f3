//! The latest value of each retained event, for a sidecar that starts later.

use outrigger_proto::Envelope;
use outrigger_proto::contract::{Entries, Entry};

/// In the order that they were emitted.
#[derive(Default)]
pub struct RetainedEvents(Vec<Envelope>);

impl RetainedEvents {
    pub fn is_affected_by(entry: &Entry) -> bool {
        entry.sdk.retained || !entry.sdk.ends.is_empty()
    }

    pub fn update(&mut self, events: &Entries, entry: &Entry, event: &Envelope) {
        if !entry.sdk.ends.is_empty() {
            let ended_number = events.get(&entry.sdk.ends).map(|ended| ended.number);
            self.0.retain(|it| Some(it.number) != ended_number);
        }
        if entry.sdk.retained {
            self.0.retain(|it| it.number != entry.number);
            self.0.push(event.clone());
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Envelope> {
        self.0.iter()
    }
}
