//! Reads charts and replays, judges plays and ranks them.
//!
//! ```
//! use outrigger_scoring::synthetic::{Bot, ChartPlan};
//! use outrigger_scoring::{Calculator, Judgement, PackedReplay, Scorer};
//!
//! let chart = ChartPlan::default().generate();
//! let stored: Vec<u8> = Bot::new("Steady Bot", 12.0, 1).play(&chart).pack()?;
//!
//! let mut scorer = Scorer::new(chart, &Judgement::default(), Some(Calculator::Osu));
//! let score = scorer.score(&PackedReplay::read(&stored)?)?;
//! assert!(score.accuracy > 99.0 && score.performance.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chart;
pub mod formats;
mod judge;
mod live;
mod performance;
mod ranking;
mod replay;
mod scorer;
mod seeded;
mod stamp;
pub mod synthetic;
mod time;

pub use chart::{
    Chart, ChartError, ChartMetrics, MAX_NOTES, MAX_TIME_MS, Metadata, Note, NoteKind, Tempo,
};
pub use judge::{Hit, Part, Playback, Progress, Score, TierCount, Window};
pub use live::Live;
pub use outrigger_rules as rules;
pub use outrigger_rules::{Calculator, Judgement, MAX_KEYS, Modifier};
pub use performance::{Difficulty, PerformanceError, is_available};
pub use ranking::Standing;
pub use replay::{
    Header, KeyEdge, MAX_EDGES, OwnRules, PackedReplay, PlayInfo, RATES, Replay, ReplayError,
};
pub use scorer::{Counted, JUDGING_VERSION, Scorer, calculator_in_force};
pub use stamp::UnpackError;
