//! Turns the keys held in each frame of a replay into presses and releases.

use super::FormatError;
use crate::chart::in_range;
use crate::{KeyEdge, MAX_EDGES, MAX_KEYS, PlayInfo, Replay};

const KEY_BITS: u32 = (1 << MAX_KEYS) - 1;

#[derive(Default)]
pub(super) struct Keyboard {
    held: u32,
    edges: Vec<KeyEdge>,
}

impl Keyboard {
    /// Bit 0 is the left column.
    pub fn held(&self) -> u32 {
        self.held
    }

    #[inline]
    pub fn change_to(&mut self, keys: u32, time_ms: f64) -> Result<(), FormatError> {
        let mut changed = self.held ^ keys & KEY_BITS;
        if changed != 0 && !in_range(time_ms) {
            return Err(FormatError::damaged(format_args!(
                "a frame is at {time_ms} ms, not within 24 hours of the start"
            )));
        }
        self.held ^= changed;
        while changed != 0 {
            let column = changed.trailing_zeros() as u8;
            if self.edges.len() == MAX_EDGES {
                return Err(FormatError::too_many("presses and releases", MAX_EDGES));
            }
            self.edges.push(KeyEdge {
                time_ms,
                column,
                down: keys & (1 << column) != 0,
            });
            changed &= changed - 1;
        }
        Ok(())
    }

    pub fn into_replay(self, mut info: PlayInfo) -> Replay {
        let edges = self.edges;
        if edges.is_empty() && info.header.is_some_and(|its| its.counts[..5] != [0; 5]) {
            let reason = "the file has a score but not the key presses that made it";
            info.unreproducible = Some(reason.to_owned());
        }
        Replay { info, edges }
    }
}
