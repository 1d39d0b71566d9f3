//! Detects a hung sidecar. It pings only after work was sent, so an idle game never wakes.

/// The timeout is counted in ticks and not read from a clock, so that a suspended or starved
/// machine does not count against the sidecar.
pub const TICKS_PER_TIMEOUT: u32 = 8;

#[derive(Default)]
pub struct Watchdog {
    is_ticking: bool,
    /// Work was sent since the last ping.
    has_work: bool,
    last_ping: u64,
    awaits_pong: bool,
    silent_ticks: u32,
}

pub enum TickAction {
    Wait,
    Ping(u64),
    /// No further tick is needed until there is work.
    Stop,
    Abort,
}

impl Watchdog {
    /// A pong can be far behind in a busy stream, so any message resets the timeout.
    pub fn record_activity(&mut self) {
        self.silent_ticks = 0;
    }

    pub fn record_pong(&mut self, number: u64) {
        self.awaits_pong &= number != self.last_ping;
    }

    /// Returns whether the caller must schedule a tick.
    pub fn record_work(&mut self) -> bool {
        self.has_work = true;
        !std::mem::replace(&mut self.is_ticking, true)
    }

    pub fn tick(&mut self) -> TickAction {
        if self.awaits_pong {
            self.silent_ticks += 1;
            match self.silent_ticks {
                TICKS_PER_TIMEOUT.. => TickAction::Abort,
                _ => TickAction::Wait,
            }
        } else if std::mem::take(&mut self.has_work) {
            self.last_ping += 1;
            (self.awaits_pong, self.silent_ticks) = (true, 0);
            TickAction::Ping(self.last_ping)
        } else {
            self.is_ticking = false;
            TickAction::Stop
        }
    }
}
