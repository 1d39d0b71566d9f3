//! Log lines on their way to a terminal, a game's sink or a `tracing` subscriber.

use std::borrow::Cow;
use std::fmt;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tracing::{Level, Span};

use crate::limits::LOG_LINE_BYTES;
use crate::v1::{LogLevel, LogLine};

const QUEUED_LINES: usize = 8192;
const JOIN_TIMEOUT: Duration = Duration::from_millis(100);

impl LogLine {
    /// A line stamped with the time now, and cut to the size limit. An empty
    /// `mod_id` makes it Outrigger's own.
    pub fn new(mod_id: &str, level: LogLevel, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.len() > LOG_LINE_BYTES {
            let cut = (0..=LOG_LINE_BYTES).rfind(|&at| text.is_char_boundary(at));
            text.truncate(cut.unwrap_or(0));
            text.push('…');
        }
        Self {
            mod_id: mod_id.to_owned(),
            level: level.into(),
            text,
            at_ms: crate::unix_ms(),
        }
    }
}

/// `[mod-id] text`, safe for a terminal. Every line of the text gets the
/// prefix, so that no mod can write a line in another's name.
impl fmt::Display for LogLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.level() {
            LogLevel::Info => "",
            LogLevel::Debug => "debug ",
            LogLevel::Warn => "warning ",
            LogLevel::Error => "error ",
        };
        for (index, line) in self.text.split('\n').enumerate() {
            let newline = if index == 0 { "" } else { "\n" };
            match self.mod_id.as_str() {
                "" => write!(f, "{newline}{level}outrigger: {}", printable(line))?,
                id => write!(f, "{newline}{level}[{}] {}", printable(id), printable(line))?,
            }
        }
        Ok(())
    }
}

/// The text with everything that would steer a terminal written as an escape:
/// control characters other than tab, and changes of writing direction.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    let escape = |c: char| {
        if steers(c) {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.chars().map(escape).collect()
}

/// Passes lines to a sink and to the global `tracing` subscriber, on a thread of its own, so that
/// a blocked terminal stalls no other thread. Lines that do not fit its queue are dropped.
///
/// Each line becomes an event with the target `outrigger` and the field `mod_id`, inside the span
/// that was current when it was logged.
#[derive(Clone, Debug)]
pub struct Logger {
    jobs: SyncSender<Job>,
    /// Dropped after `jobs`, whose last clone ends the thread.
    _thread: Arc<WriterThread>,
}

/// Joins the thread on drop, since a game may exit or unload the library next.
#[derive(Debug)]
struct WriterThread {
    handle: Option<JoinHandle<()>>,
    /// Ends the wait if the sink is blocked.
    join_timeout: Duration,
}

enum Job {
    Line(LogLine, Span),
    Flush(SyncSender<()>),
}

impl Logger {
    /// Starts the thread, which ends with the last clone. `sink` receives every line.
    pub fn new(mut sink: impl FnMut(&LogLine) + Send + 'static) -> Self {
        Self::start(JOIN_TIMEOUT, move |line, _| sink(line))
    }

    /// A logger that writes to standard error each line that no subscriber has enabled.
    pub fn stderr() -> Self {
        Self::start(JOIN_TIMEOUT, |line, is_traced| {
            if !is_traced {
                // One write for each line, so that lines from several processes do not interleave.
                let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
            }
        })
    }

    /// Queues a line. Never blocks.
    pub fn log(&self, line: LogLine) {
        let _ = self.jobs.try_send(Job::Line(line, Span::current()));
    }

    /// Waits for the queued lines to be written, for a second at most.
    pub fn flush(&self) {
        let (done, wait) = mpsc::sync_channel(0);
        let _ = self.jobs.try_send(Job::Flush(done));
        let _ = wait.recv_timeout(Duration::from_secs(1));
    }

    fn start(
        join_timeout: Duration,
        mut sink: impl FnMut(&LogLine, bool) + Send + 'static,
    ) -> Self {
        let (jobs, queue) = mpsc::sync_channel(QUEUED_LINES);
        let handle = Some(thread::spawn(move || {
            for job in queue {
                match job {
                    // The panic hook reports a panic, and later lines must still be written.
                    Job::Line(line, span) => drop(catch_unwind(AssertUnwindSafe(|| {
                        sink(&line, emit_event(&line, &span));
                    }))),
                    Job::Flush(done) => drop(done),
                }
            }
        }));
        let _thread = Arc::new(WriterThread {
            handle,
            join_timeout,
        });
        Self { jobs, _thread }
    }
}

impl Drop for WriterThread {
    fn drop(&mut self) {
        let started = Instant::now();
        while self.handle.is_some() && started.elapsed() < self.join_timeout {
            match self.handle.take_if(|thread| thread.is_finished()) {
                Some(thread) => drop(thread.join()),
                None => thread::sleep(Duration::from_micros(200)),
            }
        }
    }
}

/// Returns whether a subscriber received `line`.
fn emit_event(line: &LogLine, span: &Span) -> bool {
    let mut is_traced = false;
    // The macro evaluates its arguments only if the event is enabled.
    let mut get_text = || {
        is_traced = true;
        printable(&line.text)
    };
    let mod_id = &*printable(&line.mod_id);
    macro_rules! emit {
        ($level:expr) => {
            tracing::event!(target: "outrigger", parent: span, $level, mod_id, "{}", get_text())
        };
    }
    match line.level() {
        LogLevel::Debug => emit!(Level::DEBUG),
        LogLevel::Info => emit!(Level::INFO),
        LogLevel::Warn => emit!(Level::WARN),
        LogLevel::Error => emit!(Level::ERROR),
    }
    is_traced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropping_the_last_clone_joins_the_thread_even_after_the_sink_panics() {
        let (sender, received) = mpsc::channel();
        let logger = Logger::start(Duration::from_secs(60), move |line, _| {
            assert_ne!(line.text, "first");
            thread::sleep(Duration::from_millis(50));
            sender.send(line.text.clone()).unwrap();
        });
        for text in ["first", "last"] {
            logger.clone().log(LogLine::new("", LogLevel::Info, text));
        }
        drop(logger);
        assert_eq!(received.try_recv().as_deref(), Ok("last"));
        assert_eq!(received.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    }
}
