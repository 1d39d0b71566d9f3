//! Describes a dispatch for a trace.

use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_proto::contract::Entry;

use super::frames::Report;
use super::handlers::Running;
use super::{Worker, WorkerIo};

pub struct DispatchSummary<'a> {
    /// The trigger of the slowest handler, or of the code that faulted.
    pub name: &'a str,
    /// Where that handler was registered.
    pub location: &'a str,
    pub handler_count: usize,
    pub duration: Duration,
}

impl<Io: WorkerIo> Worker<Io> {
    /// Returns the contract's entry for the pending query with this call number.
    pub fn find_pending_query(&self, number: u64) -> Option<Arc<Entry>> {
        self.guest.calls.queries.find_entry(number).cloned()
    }

    /// `report` is `None` after a fault.
    pub(super) fn summarize_dispatch(&mut self, started_at: Instant, report: Option<&Report>) {
        let duration = started_at.elapsed();
        let report = report.filter(|_| self.guest.running.is_handler());
        let slowest = report.and_then(|report| self.guest.get_handler(report.slowest_id));
        let running = slowest.map_or_else(|| self.guest.running.clone(), Running::Handler);
        self.guest.io.trace_dispatch(&DispatchSummary {
            name: running.name(),
            location: running.location(),
            handler_count: report.map_or(1, |report| report.buckets.len()),
            duration,
        });
    }
}
