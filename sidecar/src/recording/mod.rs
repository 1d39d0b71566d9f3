//! Recordings: a worker's inputs and the results of its I/O, from which a run can be replayed.
//!
//! That of a whole run also holds the mod's output. A replay only compares it, so an edited mod can
//! be given the same run.

mod buffer;
mod comparison;
mod file;
mod model;
mod output;
mod run;
mod step;

pub use self::buffer::RecordingBuffer;
pub use self::comparison::{Comparison, Difference};
pub use self::model::{About, Recording, Step};
pub use self::output::{Output, OutputCollector};
pub use self::run::RunRecording;
