//! Time budgets. Only a worker's own processor time, and time in which it could not have run,
//! count against it: a busy machine, a suspend or a stop signal costs it nothing. Memory is
//! checked on the same ticks.

use std::collections::BTreeMap;
use std::future::pending;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use outrigger_proto::flow::TokenBucket;
use outrigger_proto::v1::{Budgets, FaultKind};
use tokio::time::{Instant, Sleep, sleep};

use super::fault::Cause;
use super::handlers::Running;
use super::memory::MemoryAccount;
use super::process::Process;
use crate::os::{STARTUP_WAIT_MS, Usage};

const TICK: Duration = Duration::from_millis(25);
/// The delays before a worker that was found asleep is checked again. One sample proves nothing: a
/// spinning worker also looks asleep while it is stopped, paged out or, on Windows, preempted.
const RECHECK_DELAYS: [Duration; 3] = [
    Duration::from_millis(100),
    Duration::from_millis(400),
    Duration::from_millis(1600),
];
const BOOT_MS: f64 = 20_000.0;
/// How much CPU time beyond its share a mod may use in a burst.
const SUSTAINED_BURST_SECONDS: f64 = 2.0;
/// About what the sidecar spends on one frame. The mod pays, or it could keep the sidecar busy
/// while staying under its own share.
const FRAME_MS: f64 = 0.003;

pub struct Watchdog {
    usage: Usage,
    memory: Arc<MemoryAccount>,
    budgets: Budgets,
    /// Pending from a dispatch's start until the last recheck, so idle mods wake nobody.
    tick: Pin<Box<Sleep>>,
    /// Whether `tick` has the period `TICK`.
    is_armed: bool,
    /// How often the worker was found asleep since its last dispatch.
    asleep_count: usize,
    sampled_cpu: Duration,
    frames: u32,
    /// The budget that the current work has, unless it is a handler.
    own_budget: Option<(&'static str, f64)>,
    is_starting: bool,
    /// CPU time that the worker may use to catch up after waiting for the game.
    credit_ms: f64,
    /// The processor and blocked time of the current work, once a tick has seen it.
    spent_ms: Option<(f64, f64)>,
    /// In CPU seconds.
    cpu_share: TokenBucket,
    is_over_share: bool,
    /// The other mod that the worker runs for, whose time stays out of `cpu_share`.
    peer: Option<Arc<str>>,
    cpu_ms_by_peer: BTreeMap<Arc<str>, f64>,
}

impl Watchdog {
    pub fn new(process: &Process, budgets: Budgets) -> Self {
        Self::from_parts(process.usage.clone(), process.memory.clone(), budgets)
    }

    fn from_parts(usage: Usage, memory: Arc<MemoryAccount>, budgets: Budgets) -> Self {
        Self {
            usage,
            memory,
            budgets,
            tick: Box::pin(sleep(TICK)),
            is_armed: true,
            asleep_count: 0,
            sampled_cpu: Duration::ZERO,
            frames: 0,
            own_budget: None,
            is_starting: false,
            credit_ms: 0.0,
            spent_ms: None,
            cpu_share: TokenBucket::new(budgets.sustained_cores(), SUSTAINED_BURST_SECONDS),
            is_over_share: false,
            peer: None,
            cpu_ms_by_peer: BTreeMap::new(),
        }
    }

    pub fn begin(&mut self, running: &Running) {
        let own_budget = match running {
            Running::Boot => Some(("the engine's start", BOOT_MS.max(self.budgets.setup_ms()))),
            Running::Load | Running::Setup => Some(("setupMs", self.budgets.setup_ms())),
            _ => running
                .is_job()
                .then(|| crate::kits::job_budget(&self.budgets)),
        };
        self.begin_with_budget(own_budget);
        self.is_starting = matches!(running, Running::Load | Running::Setup);
    }

    /// Begins a dispatch that has a hook's `budget_ms` in place of the handler budgets.
    pub fn begin_slow_hook(&mut self, budget_ms: f64) {
        self.begin_with_budget(Some(("the hook's budget_ms", budget_ms)));
        self.is_starting = false;
    }

    fn begin_with_budget(&mut self, own_budget: Option<(&'static str, f64)>) {
        if own_budget.is_some() != self.own_budget.is_some() {
            // What was spent so far belongs to the other kind of work.
            self.sample();
        }
        self.own_budget = own_budget;
        self.spent_ms = None;
        self.asleep_count = 0;
        if !self.is_armed {
            self.arm();
        }
    }

    /// Charges CPU time from now on to `peer`, or to the mod itself.
    pub fn set_peer(&mut self, peer: Option<Arc<str>>) {
        if self.peer != peer {
            self.sample();
            self.peer = peer;
        }
    }

    /// Returns the CPU time that was charged to each peer since the last call.
    pub fn take_peer_cpu_ms(&mut self) -> BTreeMap<Arc<str>, f64> {
        if self.peer.is_some() {
            self.sample();
        }
        std::mem::take(&mut self.cpu_ms_by_peer)
    }

    /// A handler has ended.
    pub fn progress(&mut self) {
        self.spent_ms = None;
    }

    pub fn charge_frame(&mut self) {
        self.frames += 1;
    }

    /// Call after the worker has waited for the game. It keeps the share of that time, so that
    /// catching up after a loading screen is not sustained use.
    pub fn credit_wait(&mut self, waited: Duration) {
        self.credit_ms += millis(waited) * self.budgets.sustained_cores();
        self.progress();
    }

    /// Waits for the worker, for as long as its budgets allow.
    pub async fn guard<T>(
        &mut self,
        wait: impl Future<Output = Result<T, Cause>>,
    ) -> Result<T, Cause> {
        let mut wait = pin!(wait);
        loop {
            tokio::select! {
                biased;
                () = &mut self.tick => self.check_work()?,
                outcome = &mut wait => return outcome,
            }
        }
    }

    /// Watches after a dispatch until the worker sleeps. Resolves only if that finds a fault.
    pub async fn idle(&mut self) -> Cause {
        while self.is_armed || self.asleep_count <= RECHECK_DELAYS.len() {
            self.tick.as_mut().await;
            // A mod that tampers with the runtime can end its dispatch and run on.
            let outcome = if self.usage.is_main_thread_runnable() {
                self.check_work()
            } else {
                self.is_armed = false;
                if let Some(&delay) = RECHECK_DELAYS.get(self.asleep_count) {
                    self.tick.as_mut().reset(Instant::now() + delay);
                }
                self.asleep_count += 1;
                self.usage.adjust_priority(false);
                self.sample();
                self.credit_ms = 0.0;
                self.check_share().and_then(|()| self.memory.check())
            };
            if let Err(cause) = outcome {
                return cause;
            }
        }
        pending().await
    }

    fn arm(&mut self) {
        self.tick.as_mut().reset(Instant::now() + TICK);
        self.is_armed = true;
    }

    /// The processor time since the last sample.
    fn sample(&mut self) -> f64 {
        let cpu = self.usage.cpu();
        let previous_cpu = std::mem::replace(&mut self.sampled_cpu, cpu);
        let frames = std::mem::take(&mut self.frames);
        let cpu_ms = millis(cpu.saturating_sub(previous_cpu)) + f64::from(frames) * FRAME_MS;
        if let Some(peer) = &self.peer {
            *self.cpu_ms_by_peer.entry(peer.clone()).or_default() += cpu_ms;
        }
        let charged_ms = if self.own_budget.is_none() && self.peer.is_none() {
            cpu_ms
        } else {
            0.0
        };
        let credited_ms = charged_ms.min(self.credit_ms);
        self.credit_ms -= credited_ms;
        let seconds = (charged_ms - credited_ms) / 1000.0;
        self.is_over_share = !self
            .cpu_share
            .charge(seconds, Instant::now().into_std())
            .is_zero();
        cpu_ms
    }

    fn check_work(&mut self) -> Result<(), Cause> {
        self.arm();
        // A worker that has sent a frame sleeps because it waits for a busy sidecar.
        let is_silent = self.frames == 0;
        let used_ms = self.sample();
        self.usage.adjust_priority(used_ms > millis(TICK) / 2.0);
        self.check_share()?;
        self.memory.check()?;
        let Some((cpu_ms, blocked_ms)) = &mut self.spent_ms else {
            self.spent_ms = Some((0.0, 0.0));
            return Ok(());
        };
        *cpu_ms += used_ms;
        let is_blocked = is_silent && used_ms < 1.0 && !self.usage.is_runnable();
        if is_blocked {
            *blocked_ms += millis(TICK);
        }
        let handler = &self.budgets;
        let (cpu_name, cpu_limit) = self
            .own_budget
            .unwrap_or(("handlerCpuMs", handler.handler_cpu_ms()));
        let (wall_name, wall_limit) = match self.own_budget {
            Some((_, limit)) if self.is_starting && limit < STARTUP_WAIT_MS => {
                ("the limit on waiting during startup", STARTUP_WAIT_MS)
            }
            Some(budget) => budget,
            None => ("handlerWallMs", handler.handler_wall_ms()),
        };
        if *cpu_ms > cpu_limit {
            let text = format!("was stopped after {cpu_limit} ms of CPU time ({cpu_name})");
            return Err(Cause::new(FaultKind::Cpu, text));
        }
        // Windows can take a starved worker for a blocked one, so one that runs is judged by that alone.
        if *cpu_ms + if is_blocked { *blocked_ms } else { 0.0 } > wall_limit {
            let text = format!("was stopped after {wall_limit} ms of wall time ({wall_name})");
            return Err(Cause::new(FaultKind::Wall, text));
        }
        Ok(())
    }

    fn check_share(&self) -> Result<(), Cause> {
        if !self.is_over_share {
            return Ok(());
        }
        let cores = self.budgets.sustained_cores();
        let text = format!(
            "was stopped for sustained use of more than {cores} of a core (sustainedCores)"
        );
        Err(Cause::new(FaultKind::SustainedCpu, text))
    }
}

fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use tokio::io::AsyncWriteExt;
    use tokio::time::timeout;

    use super::*;
    use crate::os::{self, Reach};

    /// Spawns a shell that runs `script`, and returns it with its watchdog.
    async fn watch_script(script: &str, handler_wall_ms: f64) -> (os::Spawned, Watchdog) {
        let reach = Reach {
            run: Vec::new(),
            read: Vec::new(),
            write: Vec::new(),
            listen: None,
            may_profile: false,
            walls: Vec::new(),
        };
        let mut command = tokio::process::Command::new("sh");
        command.args(["-c", script]);
        let process = os::spawn(command, reach).await.unwrap();
        let budgets = Budgets {
            setup_ms: Some(100.0),
            handler_wall_ms: Some(handler_wall_ms),
            ..outrigger_proto::check::checked(&Budgets::default()).unwrap()
        };
        let memory = MemoryAccount::new(process.usage.clone(), budgets);
        let watchdog = Watchdog::from_parts(process.usage.clone(), memory, budgets);
        (process, watchdog)
    }

    /// Guards a process that sleeps, as one does that waits for a file, until the watchdog stops
    /// it or has counted `max_blocked_ms`.
    async fn guard_blocked_process(running: Running, max_blocked_ms: f64) -> Result<(), Cause> {
        let (_process, mut watchdog) = watch_script("read line", 100.0).await;
        watchdog.begin(&running);
        let deadline = Instant::now() + Duration::from_secs(90);
        while watchdog.spent_ms.is_none_or(|(_, ms)| ms < max_blocked_ms) {
            assert!(Instant::now() < deadline, "no blocked time was counted");
            let wait = async {
                sleep(TICK).await;
                Ok(())
            };
            watchdog.guard(wait).await?;
        }
        Ok(())
    }

    #[tokio::test]
    async fn waiting_during_startup_does_not_count_against_setup_ms() {
        for running in [Running::Load, Running::Setup] {
            assert!(guard_blocked_process(running, 300.0).await.is_ok());
        }
        let cause = guard_blocked_process(Running::Nothing, 300.0).await;
        assert_eq!(cause.err().map(|it| it.kind), Some(FaultKind::Wall));
    }

    #[tokio::test]
    async fn a_worker_that_spins_after_it_was_found_asleep_is_stopped() {
        let (mut process, mut watchdog) =
            watch_script("read line; while :; do :; done", 5000.0).await;
        watchdog.begin(&Running::Nothing);
        while watchdog.asleep_count == 0 {
            assert!(timeout(TICK, watchdog.idle()).await.is_err());
        }
        process.input.write_all(b"\n").await.unwrap();
        let cause = timeout(Duration::from_secs(90), watchdog.idle()).await;
        assert_eq!(cause.ok().map(|it| it.kind), Some(FaultKind::Cpu));
    }
}
