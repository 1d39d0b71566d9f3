//! A ready-made [`Library`](outrigger_host::Library) and [`Store`](outrigger_host::Store):
//! import, recorded plays, rankings, mod storage and backup.
//!
//! The truth is in two append-only journals. sled indexes the charts and plays, and
//! is made anew whenever it is in doubt.
//!
//! ```
//! use outrigger_host::Library;
//! use outrigger_library::SledLibrary;
//! use outrigger_library::scoring::synthetic::{Bot, ChartPlan};
//!
//! # let folder = tempfile::tempdir()?;
//! let library = SledLibrary::open(&folder)?;
//! let chart = ChartPlan::default().generate();
//! let chart_id = library.add_chart(&chart)?;
//! library.record(chart_id, Bot::new("Steady Bot", 12.0, 1).play(&chart))?;
//! assert_eq!(library.charts()?[0].plays, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backup;
mod catalogue;
mod charts;
mod disk;
mod error;
mod export;
mod folder;
mod import;
mod judging;
mod kinds;
mod library;
mod new_file;
mod os;
mod plays;
mod ranking;
mod rebuild;
mod removal;
mod service;
mod store;
mod upgrade;
mod workers;

pub use charts::wire_notes;
pub use error::Error;
pub use folder::default_data_dir;
pub use import::{Imported, load_file};
pub use judging::wire_hit;
pub use library::SledLibrary;
pub use outrigger_scoring as scoring;
pub use plays::StoredReplay;
pub use ranking::leaderboard_entry;
pub use service::LibraryService;
