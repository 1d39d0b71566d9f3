//! Judges a play while it is being played.

use crate::{Hit, KeyEdge, MAX_EDGES, PackedReplay, Playback, Replay, ReplayError, Scorer};

/// A play in progress. Each new key has the whole play judged again, just as a ranking judges it,
/// so the hits that were called are those of the recorded play, with their combo and accuracy.
pub struct Live {
    scorer: Scorer,
    replay: Replay,
    playback: Playback,
    /// How many hits have been called.
    called: usize,
    /// The whole millisecond of chart time up to which nothing can change any more.
    settled_ms: f64,
}

impl Live {
    /// Starts from `replay`, which has no edges yet, or all of them in order of time.
    /// Give `scorer` no calculator if keys are to come, or each of them waits for it.
    pub fn new(mut scorer: Scorer, replay: Replay) -> Result<Self, ReplayError> {
        Ok(Self {
            playback: judge(&mut scorer, &replay)?,
            scorer,
            replay,
            called: 0,
            settled_ms: f64::MIN,
        })
    }

    /// Takes keys, to the nearest millisecond. One that comes too late for what was called, or
    /// out of order, counts at the first moment that it still can. An error takes none of them.
    pub fn strike(&mut self, edges: impl IntoIterator<Item = KeyEdge>) -> Result<(), ReplayError> {
        let before = self.replay.edges.len();
        for mut edge in edges.into_iter().take(MAX_EDGES - before) {
            let earliest_ms = self.last_key_ms().max(self.settled_ms + 1.0);
            edge.time_ms = edge.time_ms.round().max(earliest_ms);
            self.replay.edges.push(edge);
        }
        let judged = judge(&mut self.scorer, &self.replay);
        self.playback = judged.inspect_err(|_| self.replay.edges.truncate(before))?;
        Ok(())
    }

    /// The hits up to this chart time that have not been called yet. They are final.
    pub fn call(&mut self, until_ms: f64) -> &[Hit] {
        self.settled_ms = self.settled_ms.max(until_ms.floor());
        let uncalled = self.playback.hits.get(self.called..).unwrap_or_default();
        let settled = uncalled.partition_point(|hit| hit.time_ms <= self.settled_ms);
        self.called += settled;
        &uncalled[..settled]
    }

    /// The chart time up to which hits have been called.
    pub fn settled_ms(&self) -> f64 {
        self.settled_ms
    }

    /// When the last key moved; the least number if none has.
    pub fn last_key_ms(&self) -> f64 {
        let last = self.replay.edges.last();
        last.map_or(f64::MIN, |edge| edge.time_ms)
    }

    /// The play to record.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// How the play goes if no more keys come.
    pub fn playback(&self) -> &Playback {
        &self.playback
    }
}

fn judge(scorer: &mut Scorer, replay: &Replay) -> Result<Playback, ReplayError> {
    let packed = replay.pack()?;
    scorer.playback(&PackedReplay::read(&packed).expect("it was just packed"))
}
