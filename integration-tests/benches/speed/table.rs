//! Samples, and the rows that they are printed as.

use std::hint::black_box;
use std::time::{Duration, Instant};

#[derive(Clone, Default)]
pub struct Samples(pub Vec<Duration>);

impl Samples {
    /// Times `runs` calls. What a call returns is dropped off the clock.
    pub fn of<T>(runs: usize, mut work: impl FnMut(usize) -> T) -> Self {
        Self((0..runs).map(|run| timed(|| work(run)).0).collect())
    }

    pub fn percentile(&self, percent: f64) -> Duration {
        let mut sorted = self.0.clone();
        sorted.sort();
        sorted[((sorted.len() - 1) as f64 * percent / 100.0).round() as usize]
    }

    /// The `nth` of each `group` in a row.
    pub fn every(&self, group: usize, nth: usize) -> Self {
        Self(self.0.iter().skip(nth).step_by(group).copied().collect())
    }

    pub fn median(&self) -> Duration {
        self.percentile(50.0)
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let started = Instant::now();
    let result = black_box(work());
    (started.elapsed(), result)
}

/// Gives each contender a turn in every round, so that a change in the machine hits all alike.
pub fn interleaved<C>(
    rounds: usize,
    contenders: &mut [C],
    mut turn: impl FnMut(&mut C) -> Vec<Duration>,
) -> Vec<Samples> {
    let mut samples = vec![Samples::default(); contenders.len()];
    for round in 0..rounds {
        for place in 0..contenders.len() {
            let index = (round + place) % contenders.len();
            samples[index].0.extend(turn(&mut contenders[index]));
        }
    }
    samples
}

/// Starts a table.
pub fn header(columns: &[&str]) {
    println!(
        "\n| {} |\n|{}",
        columns.join(" | "),
        " --- |".repeat(columns.len())
    );
}

pub fn row(cells: &[&dyn std::fmt::Display]) {
    let cells: Vec<String> = cells.iter().map(ToString::to_string).collect();
    println!("| {} |", cells.join(" | "));
}

/// Starts a table for [`timing`].
pub fn timings_header() {
    header(&["Work", "Median", "p99"]);
}

pub fn timing(work: &str, samples: &Samples) {
    row(&[
        &work,
        &show(samples.median()),
        &show(samples.percentile(99.0)),
    ]);
}

/// Starts a table for [`target`].
pub fn targets_header() {
    header(&["Target", "Measured", "Met"]);
}

pub fn target(wording: &str, measured: impl std::fmt::Display, is_met: bool) {
    row(&[&wording, &measured, &if is_met { "yes" } else { "**no**" }]);
}

/// A target that `time` is at most `most` times `other`.
pub fn at_most(wording: &str, time: Duration, other: Duration, most: f64) {
    let ratio = time.div_duration_f64(other);
    let decimals = if most < 0.1 { 4 } else { 2 };
    target(wording, format!("{ratio:.decimals$}×"), ratio <= most);
}

/// A target that `time` is at least `least` times as fast as `other`.
pub fn faster(wording: &str, time: Duration, other: Duration, least: f64) {
    let ratio = other.div_duration_f64(time);
    target(wording, format!("{ratio:.2}×"), ratio >= least);
}

/// Starts a table for [`compare`]. `sizes` describes the two inputs.
pub fn start_comparisons(sizes: &str) {
    header(&[
        sizes,
        "Small",
        "Large",
        "Growth, target 12×",
        "Against",
        "Ratio",
        "Target",
        "Met",
    ]);
}

/// `times` has Outrigger's time and the baseline's, for an input and for ten times that input. The
/// target of `max_ratio` is for the larger.
pub fn compare(work: &str, baseline_name: &str, max_ratio: f64, times: [[Duration; 2]; 2]) {
    let [[small, _], [large, baseline]] = times;
    let [growth, ratio] = [small, baseline].map(|other| large.div_duration_f64(other));
    let is_met = growth <= 12.0 && ratio <= max_ratio;
    row(&[
        &work,
        &show(small),
        &show(large),
        &format!("{growth:.1}×"),
        &format!("{baseline_name}, {}", show(baseline)),
        &format!("{ratio:.2}×"),
        &format!("{max_ratio}×"),
        &if is_met { "yes" } else { "**no**" },
    ]);
}

/// Turns the results of each size into the sizes of each result.
pub fn transpose<T: Copy, const N: usize>(by_size: [[T; N]; 2]) -> [[T; 2]; N] {
    std::array::from_fn(|index| by_size.map(|results| results[index]))
}

/// To three figures at most.
pub fn show(time: Duration) -> String {
    let nanos = time.as_nanos() as f64;
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (size, unit) = units
        .into_iter()
        .find(|(size, _)| nanos >= *size)
        .unwrap_or((1.0, "ns"));
    let decimals = usize::from(nanos < size * 100.0 && size > 1.0);
    format!("{:.decimals$} {unit}", nanos / size)
}
