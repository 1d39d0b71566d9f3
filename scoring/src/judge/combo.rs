//! The longest combo, from events that arrive one column at a time.
//!
//! Resets are few, so they alone are sorted. They cut the play into stretches,
//! and each gain is counted into its stretch. A gain at the very time of a
//! reset comes before it, whichever columns they are in.

use crate::time::{Micros, NEVER};

pub(super) struct Combo {
    gains: Vec<Micros>,
    pub ticks: Vec<Ticks>,
    pub resets: Vec<Micros>,
}

/// A gain at every `step` after `from`, up to `last`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ticks {
    pub from: Micros,
    pub last: Micros,
    step: Micros,
}

impl Ticks {
    /// How many have come by `time`, which is not before `from`.
    pub fn until(&self, time: Micros) -> u64 {
        ((time.min(self.last) - self.from) / self.step) as u64
    }
}

impl Combo {
    pub fn with_capacity(notes: usize) -> Self {
        Self {
            gains: Vec::with_capacity(notes),
            ticks: Vec::with_capacity(notes / 2),
            resets: Vec::with_capacity(notes / 16),
        }
    }

    #[inline]
    pub fn gain(&mut self, time: Micros) {
        self.gains.push(time);
    }

    #[inline]
    pub fn ticks(&mut self, from: Micros, last: Micros, step: Micros) {
        let last = last.max(from);
        self.ticks.push(Ticks { from, last, step });
    }

    pub fn reset(&mut self, time: Micros) {
        self.resets.push(time);
    }

    pub fn longest(self) -> u32 {
        let resets = Resets::new(self.resets);
        let mut stretches = vec![0u64; resets.times.len()];

        let mut gains = &self.gains[..];
        while let Some(&time) = gains.first() {
            let stretch = resets.stretch_of(time);
            let after = stretch
                .checked_sub(1)
                .map_or(-NEVER, |last| resets.times[last]);
            let until = resets.times[stretch];
            let run = gains
                .iter()
                .take_while(|&&time| after < time && time <= until)
                .count();
            stretches[stretch] += run as u64;
            gains = &gains[run..];
        }
        for &Ticks {
            mut from,
            last,
            step,
        } in &self.ticks
        {
            loop {
                let stretch = resets.stretch_of(from + step);
                let until = resets.times[stretch];
                let run = (last.min(until) - from) / step;
                stretches[stretch] += run as u64;
                if last <= until {
                    break;
                }
                from += run * step;
            }
        }
        let longest = stretches.iter().max().copied().unwrap_or(0);
        longest.try_into().unwrap_or(u32::MAX)
    }
}

/// Finds the stretch of a time. A search would mispredict a branch at every
/// reset in every column, so time is cut into slots, few of which hold a reset.
struct Resets {
    /// In order, ending with one that never comes.
    times: Vec<Micros>,
    /// The stretch in which each slot starts. The last slot is past every reset.
    slots: Vec<u32>,
    origin: Micros,
    shift: u32,
}

impl Resets {
    const SLOTS_A_RESET: usize = 16;
    const MOST_SLOTS: usize = 1 << 14;

    fn new(mut times: Vec<Micros>) -> Self {
        times.sort_unstable();
        let origin = times.first().copied().unwrap_or(0);
        let span = times.last().map_or(0, |last| last - origin);
        let wanted = (Self::SLOTS_A_RESET * times.len()).clamp(1, Self::MOST_SLOTS);
        let shift = (span / wanted as Micros).max(1).ilog2();
        let mut slots = Vec::with_capacity((span >> shift) as usize + 2);
        for (stretch, time) in (0..).zip(times.iter()) {
            slots.resize(((time - origin) >> shift) as usize + 1, stretch);
        }
        slots.push(times.len() as u32);
        times.push(NEVER);
        Self {
            times,
            slots,
            origin,
            shift,
        }
    }

    /// The index of the first reset at or after `time`.
    #[inline]
    fn stretch_of(&self, time: Micros) -> usize {
        let slot = ((time - self.origin).max(0) >> self.shift) as usize;
        let stretch = self.slots[slot.min(self.slots.len() - 1)] as usize;
        if time <= self.times[stretch] {
            stretch
        } else {
            self.search(time, stretch + 1)
        }
    }

    #[cold]
    fn search(&self, time: Micros, from: usize) -> usize {
        match &self.times[from..] {
            [next, ..] if time <= *next => from,
            later => from + later.partition_point(|&reset| reset < time),
        }
    }
}
