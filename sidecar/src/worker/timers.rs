//! The due times of a mod's timers, in real time and in game time.

const MIN_DELAY_MS: f64 = 1.0;
const MAX_TIME_SCALE: f64 = 1000.0;

#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TimerSpec {
    pub delay_ms: f64,
    pub repeat: bool,
    /// `delay_ms` is measured on the [`GameClock`].
    pub is_game_time: bool,
}

/// Maps the worker's elapsed time to game time. The runtime does the same for `gameClock.now`.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GameClock {
    /// Both times when the scale last changed.
    elapsed_ms: f64,
    game_ms: f64,
    scale: f64,
}

/// All `now_ms` parameters and results are values of `Clock::elapsed_ms`.
#[derive(Default)]
pub struct Timers {
    pub game_clock: GameClock,
    /// Those in real time, then those in game time. Each queue has the latest first.
    queues: [Vec<Timer>; 2],
}

struct Timer {
    id: u32,
    spec: TimerSpec,
    /// On the timer's own clock.
    due_ms: f64,
    /// Keeps a high time scale from making a mod exceed its call rate. In real time.
    earliest_ms: f64,
}

impl Default for GameClock {
    fn default() -> Self {
        Self {
            elapsed_ms: 0.0,
            game_ms: 0.0,
            scale: 1.0,
        }
    }
}

impl GameClock {
    /// Ignores a `scale` that is NaN.
    pub fn set_scale(&mut self, scale: f64, now_ms: f64) {
        if !scale.is_nan() {
            *self = Self {
                elapsed_ms: now_ms,
                game_ms: self.to_game_ms(now_ms),
                scale: scale.clamp(0.0, MAX_TIME_SCALE),
            };
        }
    }

    fn to_game_ms(self, elapsed_ms: f64) -> f64 {
        self.game_ms + (elapsed_ms - self.elapsed_ms) * self.scale
    }

    /// Returns `None` if the clock is paused before `game_ms`.
    fn to_elapsed_ms(self, game_ms: f64) -> Option<f64> {
        match game_ms - self.game_ms {
            ..=0.0 => Some(self.elapsed_ms),
            ahead_ms => (self.scale > 0.0).then(|| self.elapsed_ms + ahead_ms / self.scale),
        }
    }
}

impl Timers {
    pub fn add(&mut self, id: u32, spec: TimerSpec, now_ms: f64) {
        let due_ms = self.to_own_ms(spec, now_ms) + spec.delay_ms.max(MIN_DELAY_MS);
        self.schedule(id, spec, due_ms, now_ms);
    }

    pub fn remove(&mut self, id: u32) {
        for queue in &mut self.queues {
            queue.retain(|timer| timer.id != id);
        }
    }

    pub fn get_next_due_ms(&self) -> Option<f64> {
        self.find_next().map(|(due_ms, _)| due_ms)
    }

    /// Takes the timer that is due first, and returns its id and whether it repeats. An interval
    /// keeps its phase, and skips missed periods.
    pub fn pop(&mut self, now_ms: f64) -> Option<(u32, bool)> {
        let (_, queue_index) = self.find_next()?;
        let Timer {
            id, spec, due_ms, ..
        } = self.queues[queue_index].pop()?;
        if spec.repeat {
            let period_ms = spec.delay_ms.max(MIN_DELAY_MS);
            let late_ms = self.to_own_ms(spec, now_ms) - due_ms;
            let missed_count = (late_ms / period_ms).floor().max(0.0);
            self.schedule(id, spec, due_ms + period_ms * (missed_count + 1.0), now_ms);
        }
        Some((id, spec.repeat))
    }

    /// Returns the due time of the next timer, and the index of its queue.
    fn find_next(&self) -> Option<(f64, usize)> {
        let [real, game] = self.queues.each_ref().map(|queue| queue.last());
        let real = real.map(|timer| (timer.due_ms, 0));
        let game = game.and_then(|timer| {
            let due_ms = self.game_clock.to_elapsed_ms(timer.due_ms)?;
            Some((due_ms.max(timer.earliest_ms), 1))
        });
        real.into_iter()
            .chain(game)
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn to_own_ms(&self, spec: TimerSpec, now_ms: f64) -> f64 {
        match spec.is_game_time {
            true => self.game_clock.to_game_ms(now_ms),
            false => now_ms,
        }
    }

    fn schedule(&mut self, id: u32, spec: TimerSpec, due_ms: f64, now_ms: f64) {
        let queue = &mut self.queues[usize::from(spec.is_game_time)];
        let index = queue.partition_point(|other| other.due_ms > due_ms);
        let timer = Timer {
            id,
            spec,
            due_ms,
            earliest_ms: now_ms + MIN_DELAY_MS,
        };
        queue.insert(index, timer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_spec(delay_ms: f64, repeat: bool, is_game_time: bool) -> TimerSpec {
        TimerSpec {
            delay_ms,
            repeat,
            is_game_time,
        }
    }

    #[test]
    fn timers_fire_by_due_time_then_by_age_and_skip_missed_periods() {
        let mut timers = Timers::default();
        for (id, delay_ms) in [(1, 10.0), (2, 10.0), (3, 0.0), (4, 5.0)] {
            timers.add(id, create_spec(delay_ms, id == 1, false), 0.0);
        }
        timers.remove(4);
        let fired = [1.0, 10.0, 10.0, 55.0].map(|now_ms| timers.pop(now_ms).unwrap().0);
        assert_eq!(fired, [3, 1, 2, 1]);
        assert_eq!(timers.get_next_due_ms(), Some(60.0));
    }

    #[test]
    fn a_game_timer_follows_the_scale_and_fires_at_most_once_per_real_millisecond() {
        let mut timers = Timers::default();
        timers.add(1, create_spec(100.0, true, true), 0.0);
        timers.game_clock.set_scale(0.0, 40.0);
        assert_eq!(timers.get_next_due_ms(), None);
        timers.game_clock.set_scale(2.0, 1000.0);
        assert_eq!(timers.get_next_due_ms(), Some(1030.0));
        assert_eq!(timers.pop(1030.0), Some((1, true)));
        timers.game_clock.set_scale(1000.0, 1030.0);
        assert_eq!(timers.get_next_due_ms(), Some(1031.0));
    }
}
