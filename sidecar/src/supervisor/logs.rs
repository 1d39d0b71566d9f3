//! Recent log lines, and a broadcast of new ones.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use outrigger_proto::log::Logger;
use outrigger_proto::v1::LogLine;
use parking_lot::Mutex;
use tokio::sync::broadcast;

const MAX_RECENT_LINES: usize = 2048;

#[derive(Clone, Default)]
pub struct Logs {
    terminal: Option<Logger>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// By mod id, each line with its sequence number.
    recent: BTreeMap<String, VecDeque<(u64, LogLine)>>,
    last_sequence: u64,
    /// Created on demand, since a channel allocates its capacity up front.
    subscribers: Option<broadcast::Sender<LogLine>>,
}

impl Logs {
    pub(super) fn new(terminal: Option<Logger>) -> Self {
        let state = Arc::default();
        Self { terminal, state }
    }

    pub(super) fn add(&self, line: LogLine) {
        if let Some(terminal) = &self.terminal {
            terminal.log(line.clone());
        }
        let state = &mut *self.state.lock();
        (state.subscribers).take_if(|sender| sender.send(line.clone()).is_err());
        state.last_sequence += 1;
        let lines = state.recent.entry(line.mod_id.clone()).or_default();
        lines.push_back((state.last_sequence, line));
        // Evicts from the mod with the most lines, so that a flood displaces no other mod's.
        if state.recent.values().map(VecDeque::len).sum::<usize>() > MAX_RECENT_LINES {
            let longest = state.recent.values_mut().max_by_key(|lines| lines.len());
            longest.and_then(VecDeque::pop_front);
        }
    }

    pub(super) fn remove_lines(&self, mod_id: &str) {
        self.state.lock().recent.remove(mod_id);
    }

    pub fn list_recent(&self) -> Vec<LogLine> {
        let state = self.state.lock();
        let mut lines = Vec::from_iter(state.recent.values().flatten());
        lines.sort_unstable_by_key(|(sequence, _)| *sequence);
        lines.into_iter().map(|(_, line)| line.clone()).collect()
    }

    pub fn subscribe(&self) -> broadcast::Receiver<LogLine> {
        (self.state.lock().subscribers)
            .get_or_insert_with(|| broadcast::Sender::new(MAX_RECENT_LINES))
            .subscribe()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_evicts_only_its_own_lines() {
        let logs = Logs::default();
        for mod_id in std::iter::once("quiet").chain(["loud"; 2 * MAX_RECENT_LINES]) {
            logs.add(LogLine::new(mod_id, Default::default(), String::new()));
        }
        let lines = logs.list_recent();
        assert_eq!(
            (&*lines[0].mod_id, lines.len()),
            ("quiet", MAX_RECENT_LINES)
        );
    }
}
