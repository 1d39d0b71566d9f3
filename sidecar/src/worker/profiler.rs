//! Runs V8's CPU profiler for the whole life of a worker.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use outrigger_proto::v1::Budgets;

/// How long the engine may take to write the profile, which it does as it exits.
pub(super) const EXIT_TIMEOUT: Duration = Duration::from_secs(60);
/// A handler that runs for longer is assumed never to end.
const MAX_HANDLER_MS: f64 = 10_000.0;
/// The samples are held in the worker's memory.
const SAMPLE_MEMORY_MB: u32 = 1024;
const SAMPLE_INTERVAL_MICROSECONDS: u32 = 250;
const FILE_NAME: &str = "worker.cpuprofile";

#[derive(Clone, Debug)]
pub struct Profiler {
    /// Absolute, and writable by the worker.
    pub directory: PathBuf,
}

impl Profiler {
    /// The file exists once a worker has exited by itself.
    pub fn get_path(&self) -> PathBuf {
        self.directory.join(FILE_NAME)
    }

    pub(super) fn list_engine_flags(&self) -> [OsString; 4] {
        [
            "--cpu-prof".into(),
            OsString::from_iter([OsStr::new("--cpu-prof-dir="), self.directory.as_os_str()]),
            format!("--cpu-prof-name={FILE_NAME}").into(),
            format!("--cpu-prof-interval={SAMPLE_INTERVAL_MICROSECONDS}").into(),
        ]
    }
}

/// A worker that is stopped writes no profile, so a handler that is over its budget must finish.
pub(super) fn raise_limits(budgets: &Budgets) -> Budgets {
    let raise = |ms: f64| Some(ms.max(MAX_HANDLER_MS));
    Budgets {
        handler_cpu_ms: raise(budgets.handler_cpu_ms()),
        handler_wall_ms: raise(budgets.handler_wall_ms()),
        setup_ms: raise(budgets.setup_ms()),
        rating_ms: raise(budgets.rating_ms()),
        sustained_cores: Some(f64::MAX),
        memory_mb: Some(budgets.memory_mb() + SAMPLE_MEMORY_MB),
        total_memory_mb: Some(budgets.total_memory_mb() + SAMPLE_MEMORY_MB),
        ..*budgets
    }
}
