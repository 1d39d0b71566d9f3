//! The recent events of the type whose history a kit exposes.

use std::collections::VecDeque;

use bytes::Bytes;

use super::events::{iter_envelopes, write_envelope};
use super::input::Input;
use crate::kits;

#[derive(Default)]
pub struct EventHistory {
    /// Concatenated envelopes, each part with its event count.
    parts: VecDeque<(Bytes, usize)>,
    count: usize,
    max_count: usize,
}

impl EventHistory {
    pub fn record(&mut self, input: &Input) {
        let Input::Events(batch) = input else { return };
        let mut counts = batch.counts.iter();
        let Some(((entry, count), max_count)) =
            counts.find_map(|it| Some((it, kits::get_history_length(&it.0)?)))
        else {
            return;
        };
        let part = match batch.counts.len() {
            1 => batch.bytes.clone(),
            _ => concat(iter_envelopes(&batch.bytes).filter(|it| it.0 == entry.number)).into(),
        };
        self.parts.push_back((part, *count));
        (self.count, self.max_count) = (self.count + count, max_count);
        while let Some((_, count)) = self.parts.pop_front_if(|it| self.count - it.1 >= max_count) {
            self.count -= count;
        }
    }

    /// Returns the envelopes, except for the last `queued_count`, which the worker has yet to get.
    pub fn read(&self, queued_count: usize) -> Vec<u8> {
        let all = self.parts.iter().flat_map(|it| iter_envelopes(&it.0));
        let end = self.count.saturating_sub(queued_count);
        concat(all.take(end).skip(end.saturating_sub(self.max_count)))
    }
}

fn concat<'a>(envelopes: impl Iterator<Item = (u32, &'a [u8])>) -> Vec<u8> {
    let mut bytes = Vec::new();
    envelopes.for_each(|(number, payload)| write_envelope(number, payload, &mut bytes));
    bytes
}
