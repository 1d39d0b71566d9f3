//! What a mod prints, within its rate.

use std::sync::Arc;

use outrigger_proto::v1::{Budgets, LogLevel};

use super::fault::{location_in, with_short_paths};
use super::io::WorkerIo;
use super::rate_limit::RateLimit;
use crate::mods::ModSource;

const LEVELS: [LogLevel; 4] = [
    LogLevel::Debug,
    LogLevel::Info,
    LogLevel::Warn,
    LogLevel::Error,
];

pub struct Console {
    source: Arc<ModSource>,
    rate: RateLimit,
    unreported: u64,
}

impl Console {
    pub fn new(source: Arc<ModSource>, budgets: &Budgets) -> Self {
        Self {
            source,
            rate: RateLimit::new(budgets.logs_per_second()),
            unreported: 0,
        }
    }

    /// A level's digit, then the text. Returns whether it was within the rate limit.
    pub fn write(&mut self, payload: &[u8], now_ms: f64, io: &mut impl WorkerIo) -> bool {
        let (digit, text) = payload.split_first().unwrap_or((&b'1', &[]));
        // Each line of the text is a line in the terminal.
        let lines = 1 + text.iter().filter(|&&byte| byte == b'\n').count().min(255);
        if !self.rate.try_acquire(lines, now_ms) {
            if self.unreported == 0 {
                let limit = self.rate.per_second;
                let text = format!(
                    "over {limit} log lines a second (logsPerSecond): lines are being dropped"
                );
                io.log(LogLevel::Warn, text);
            }
            self.unreported += 1;
            return false;
        }
        let level = LEVELS.get(usize::from(digit.wrapping_sub(b'0')));
        let text = self.with_own_frames(&String::from_utf8_lossy(text));
        io.log(level.copied().unwrap_or_default(), text);
        true
    }

    /// Waits for a second's worth of lines to be free, which keeps these reports rare.
    pub fn report_dropped(&mut self, now_ms: f64, io: &mut impl WorkerIo) {
        if self.unreported > 0 && self.rate.get_refill_delay(1.0, now_ms).is_zero() {
            let count = std::mem::take(&mut self.unreported);
            io.log(LogLevel::Warn, format!("{count} log lines were dropped"));
        }
    }

    /// Leaves the runtime's frames out of stack traces, and shortens the mod's.
    fn with_own_frames(&self, text: &str) -> String {
        let own = |line: &str| {
            let is_frame = line.starts_with("    at ")
                && ["file:///", "(ext:"].iter().any(|url| line.contains(url));
            if !is_frame {
                return Some(line.to_owned());
            }
            location_in(line, &self.source).map(|_| with_short_paths(line, &self.source))
        };
        Vec::from_iter(text.split('\n').filter_map(own)).join("\n")
    }
}
