//! All that the sidecar knows of kits. The worker and the supervisor use only the names that are
//! exported here, and this module imports neither.

mod progression;
mod rating;
mod rhythm;

use outrigger_proto::check::KitChecks;
/// The messages that a recording stores for [`Data`] and for a [`Job`].
pub use outrigger_proto::v1::{Chart as DataMessage, RateRequest as JobMessage};
use outrigger_proto_progression::ProgressionDeclarations;
use outrigger_proto_rhythm::RhythmDeclarations;

pub use self::progression::{CallFilter, held_bytes, is_suppressible, outlives_worker};
pub use self::rating::run_jobs;
pub use self::rhythm::{
    Data, JOB_NAME, Job, Outcome, answer_without_game, data_in, decode_version_1_events,
    get_default_settings, get_history_length, job_budget, read, unavailable,
};

/// The checks of the built-in kits.
pub fn get_checks() -> KitChecks {
    let mut checks = KitChecks::default();
    checks.register::<RhythmDeclarations>(outrigger_proto_rhythm::KIT_NAME);
    checks.register::<ProgressionDeclarations>(outrigger_proto_progression::KIT_NAME);
    checks
}
