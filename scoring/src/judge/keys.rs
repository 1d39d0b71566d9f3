//! One column's input, as strokes.

use crate::PackedReplay;
use crate::time::{MILLISECOND, Micros, NEVER, nearest_millisecond};

/// A press and its release.
pub(super) type Stroke = [Micros; 2];

/// The strokes of a column, between one before all time and one that never
/// comes. Those two end every search, so judging needs no other test for it.
#[derive(Default)]
pub(super) struct Keys {
    edges: Vec<Micros>,
    pub waits: FrameWaits,
}

/// How long a deadline waited for the recording game's next frame, in whole
/// milliseconds, as the game's clock counts.
#[derive(Default)]
pub(super) struct FrameWaits {
    pub longest: Micros,
    pub usual: Micros,
}

impl Keys {
    pub fn load(&mut self, replay: &PackedReplay, column: u8, whole_milliseconds: bool) {
        let longest_ms = Micros::from(replay.info.frame_ms.unwrap_or(0).saturating_sub(1));
        self.waits = FrameWaits {
            longest: longest_ms * MILLISECOND,
            usual: longest_ms / 2 * MILLISECOND,
        };
        self.edges.clear();
        self.edges.extend([-NEVER; 2]);
        replay.append_edges(column, &mut self.edges);
        if whole_milliseconds && !replay.has_whole_milliseconds() {
            for time in &mut self.edges[2..] {
                *time = nearest_millisecond(*time);
            }
        }
        self.edges
            .resize(self.edges.len().next_multiple_of(2) + 2, NEVER);
    }

    /// Makes each release a press, which is how a lift sees it.
    pub fn keep_releases(&mut self) {
        for [down, up] in self.edges.as_chunks_mut().0 {
            *down = *up;
        }
    }

    pub fn strokes(&self) -> &[Stroke] {
        self.edges.as_chunks().0
    }
}
