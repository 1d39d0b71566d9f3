//! Splits the game's state on the render thread, so that a change converts only what it touched.

use std::collections::HashSet;
use std::sync::Arc;

use outrigger_host::v1::GameState;
use prost::Message;

/// An encoded message. One that has not changed is the same `Arc` as in the previous state.
pub type Encoding = Arc<[u8]>;

#[derive(Default)]
pub struct PreparedState {
    pub source: Arc<GameState>,
    /// An encoded `GameState` with no mods and no conflicts.
    pub remainder: Vec<u8>,
    pub mods: Vec<Encoding>,
    pub conflicts: Vec<Encoding>,
}

impl PreparedState {
    pub fn new(source: &Arc<GameState>, previous: &Self) -> Self {
        let mut state = GameState::clone(source);
        Self {
            source: Arc::clone(source),
            mods: encode_items(&std::mem::take(&mut state.mods), &previous.mods),
            conflicts: encode_items(&std::mem::take(&mut state.conflicts), &previous.conflicts),
            remainder: state.encode_to_vec(),
        }
    }
}

fn encode_items(items: &[impl Message], previous: &[Encoding]) -> Vec<Encoding> {
    let previous: HashSet<Encoding> = previous.iter().cloned().collect();
    let encodings = items.iter().map(|item| {
        let encoded = item.encode_to_vec();
        let shared = previous.get(&encoded[..]).cloned();
        shared.unwrap_or_else(|| encoded.into())
    });
    encodings.collect()
}
