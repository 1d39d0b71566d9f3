//! Turns a panic on one of the host's threads into a log line.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use outrigger_proto::flow::TokenBucket;
use outrigger_proto::log::Logger;
use outrigger_proto::v1::{LogLevel, LogLine};
use parking_lot::Mutex;

/// Code that panics once is likely to panic in every frame.
const REPORTS_PER_SECOND: f64 = 0.1;
const REPORT_BURST: f64 = 16.0;

#[derive(Debug)]
pub struct PanicReporter {
    logger: Logger,
    rate_limit: Mutex<TokenBucket>,
}

impl PanicReporter {
    pub fn new(logger: Logger) -> Self {
        let rate_limit = Mutex::new(TokenBucket::new(REPORTS_PER_SECOND, REPORT_BURST));
        Self { logger, rate_limit }
    }

    pub fn catch<T>(&self, component: &str, work: impl FnOnce() -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(work));
        result.map_err(|panic| self.report(component, &*panic)).ok()
    }

    #[cold]
    fn report(&self, component: &str, panic: &(dyn Any + Send)) {
        let literal = panic.downcast_ref::<&str>().copied();
        let message = literal.or(panic.downcast_ref::<String>().map(String::as_str));
        if self.rate_limit.lock().try_acquire(1.0, Instant::now()) {
            let text = format!("{component} panicked: {}", message.unwrap_or("no message"));
            self.logger.log(LogLine::new("", LogLevel::Error, text));
        }
    }
}
