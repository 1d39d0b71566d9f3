//! The compact form in which a library stores a play, and which judging reads in place.
//!
//! After the stamp come a [`Layout`] and the play's details, then each column's
//! edges as little-endian steps in time, a press and a release in turn. A step
//! is 16 bits of milliseconds when every edge is on a whole millisecond, and
//! 32 bits of microseconds otherwise. The largest step only moves the clock.

use outrigger_rules::MAX_KEYS;
use serde::{Deserialize, Serialize};

use super::{KeyEdge, MAX_EDGES, PlayInfo, Replay, ReplayError, check_rate};
use crate::chart::{MAX_TIME_MS, in_range};
use crate::stamp::{Stamp, UnpackError};
use crate::time::{MILLISECOND, Micros, micros, millis};

const STAMP: Stamp = Stamp {
    what: "replay",
    magic: *b"ORR",
    version: 1,
};
const COLUMNS: usize = MAX_KEYS as usize;
/// Above what [`MAX_EDGES`] needs, and too few for the sum of the steps to overflow.
const MAX_COLUMN_BYTES: usize = 8 * MAX_EDGES;

/// A view of the bytes from [`Replay::pack`].
#[derive(Clone, Debug)]
pub struct PackedReplay<'a> {
    /// Who played what, when and how.
    pub info: PlayInfo,
    layout: Layout<'a>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Layout<'a> {
    /// JSON, because modifiers are tagged enums, which postcard cannot read.
    info: &'a [u8],
    whole_milliseconds: bool,
    origin: Micros,
    #[serde(borrow)]
    columns: [&'a [u8]; COLUMNS],
}

impl Replay {
    /// The versioned bytes that [`PackedReplay::read`] reads: about four a note.
    /// Keys beyond [`MAX_KEYS`] are left out, since no chart has them.
    pub fn pack(&self) -> Result<Vec<u8>, ReplayError> {
        check_rate(self.info.rate)?;
        let columns = self.edges_by_column()?;
        let whole_milliseconds = columns.iter().flatten().all(|time| time % MILLISECOND == 0);
        let origin = columns
            .iter()
            .filter_map(|times| times.first().copied())
            .min()
            .unwrap_or(0);
        let steps = columns.map(|times| match whole_milliseconds {
            true => write_steps::<2>(&times, origin, MILLISECOND),
            false => write_steps::<4>(&times, origin, 1),
        });
        let layout = Layout {
            info: &serde_json::to_vec(&self.info).expect("plain data always serialises"),
            whole_milliseconds,
            origin,
            columns: steps.each_ref().map(Vec::as_slice),
        };
        Ok(postcard::to_extend(&layout, STAMP.bytes()).expect("plain data always serialises"))
    }

    fn edges_by_column(&self) -> Result<[Vec<Micros>; COLUMNS], ReplayError> {
        if self.edges.len() > MAX_EDGES {
            return Err(ReplayError::TooManyEdges(self.edges.len()));
        }
        let mut columns: [Vec<Micros>; COLUMNS] = Default::default();
        for edge in &self.edges {
            if !in_range(edge.time_ms) {
                return Err(ReplayError::Time(edge.time_ms));
            }
            if let Some(times) = columns.get_mut(usize::from(edge.column))
                && edge.down == times.len().is_multiple_of(2)
            {
                let time = micros(edge.time_ms);
                times.push(times.last().map_or(time, |&last| time.max(last)));
            }
        }
        Ok(columns)
    }
}

impl<'a> PackedReplay<'a> {
    /// Reads the play's details; the time taken does not depend on its length.
    pub fn read(bytes: &'a [u8]) -> Result<Self, UnpackError> {
        let layout: Layout =
            postcard::from_bytes(STAMP.strip(bytes)?).map_err(|_| STAMP.damaged())?;
        if millis(layout.origin).abs() > MAX_TIME_MS
            || layout
                .columns
                .iter()
                .any(|steps| steps.len() > MAX_COLUMN_BYTES)
        {
            return Err(STAMP.damaged());
        }
        let info = serde_json::from_slice(layout.info).map_err(|_| STAMP.damaged())?;
        Ok(Self { info, layout })
    }

    /// The whole play, with its edges in order of time.
    pub fn to_replay(&self) -> Replay {
        let mut edges = Vec::new();
        let mut times = Vec::new();
        for column in 0..MAX_KEYS {
            times.clear();
            self.append_edges(column, &mut times);
            edges.extend(times.iter().enumerate().map(|(index, &time)| KeyEdge {
                time_ms: millis(time),
                column,
                down: index.is_multiple_of(2),
            }));
        }
        edges.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        Replay {
            info: self.info.clone(),
            edges,
        }
    }

    pub(crate) fn has_whole_milliseconds(&self) -> bool {
        self.layout.whole_milliseconds
    }

    /// Appends the times of a column's edges, starting with a press.
    pub(crate) fn append_edges(&self, column: u8, times: &mut Vec<Micros>) {
        let steps = self
            .layout
            .columns
            .get(usize::from(column))
            .copied()
            .unwrap_or_default();
        match self.layout.whole_milliseconds {
            true => read_steps::<2>(steps, self.layout.origin, MILLISECOND, times),
            false => read_steps::<4>(steps, self.layout.origin, 1, times),
        }
    }
}

const fn longest_step(bytes: usize) -> i64 {
    (1 << (8 * bytes)) - 1
}

fn write_steps<const BYTES: usize>(times: &[Micros], origin: Micros, unit: Micros) -> Vec<u8> {
    let mut steps = Vec::with_capacity(times.len() * BYTES);
    let mut clock = origin;
    for &time in times {
        let mut step = (time - clock) / unit;
        while step >= longest_step(BYTES) {
            steps.extend([u8::MAX; BYTES]);
            step -= longest_step(BYTES);
        }
        steps.extend(&step.to_le_bytes()[..BYTES]);
        clock = time;
    }
    steps
}

fn read_steps<const BYTES: usize>(
    steps: &[u8],
    origin: Micros,
    unit: Micros,
    times: &mut Vec<Micros>,
) {
    let (steps, _) = steps.as_chunks::<BYTES>();
    let mut clock = origin;
    let mut advance = |step: &[u8; BYTES]| {
        let mut wide = [0; 8];
        wide[..BYTES].copy_from_slice(step);
        clock += i64::from_le_bytes(wide) * unit;
        clock
    };
    // Looking for a long pause first lets the usual case run without a branch for each edge.
    let is_pause = |step: &[u8; BYTES]| *step == [u8::MAX; BYTES];
    if steps
        .iter()
        .fold(false, |found, step| found | is_pause(step))
    {
        times.extend(
            steps
                .iter()
                .map(|step| (advance(step), is_pause(step)))
                .filter_map(|(time, is_pause)| (!is_pause).then_some(time)),
        );
    } else {
        times.extend(steps.iter().map(advance));
    }
}
