//! Works out how slowly the recording game was running.

/// Longer gaps come from the replay's own sampling, sixty times a second.
const LONGEST_GAP_MS: usize = 12;
/// With fewer short gaps than this, their smallest says nothing.
const FEWEST_GAPS: u32 = 200;
/// In real time. A faster game cannot be told from the steps of its audio clock.
const SHORTEST_FRAME_MS: f64 = 3.0;

/// The gaps between the frames of a replay. Two frames are never closer than
/// one of the game's own, so the shortest usual gap is the length of those.
#[derive(Default)]
pub(crate) struct FrameGaps([u32; LONGEST_GAP_MS + 1]);

impl FrameGaps {
    #[inline]
    pub fn add(&mut self, gap_ms: i64) {
        if let Some(count) = self.0.get_mut(gap_ms as usize).filter(|_| gap_ms > 0) {
            *count += 1;
        }
    }

    /// The value for [`PlayInfo::frame_ms`](crate::PlayInfo::frame_ms).
    pub fn frame_ms(&self, rate: f64) -> Option<u8> {
        let total: u32 = self.0.iter().sum();
        if total < FEWEST_GAPS {
            return None;
        }
        // The shortest 3% may be jitter, and a frame of 3.5 ms shows as gaps of 3 and of 4.
        let mut seen = 0;
        let shortest = self.0.iter().position(|count| {
            seen += count;
            f64::from(seen) > 0.03 * f64::from(total)
        })?;
        let usual = (0..).zip(self.0).take(shortest + 2);
        let (sum, count) = usual.fold((0.0, 0.0), |(sum, all), (gap, count)| {
            (
                sum + f64::from(gap) * f64::from(count),
                all + f64::from(count),
            )
        });
        let frame_ms = sum / count;
        (frame_ms / rate >= SHORTEST_FRAME_MS).then_some(frame_ms.round() as u8)
    }
}
