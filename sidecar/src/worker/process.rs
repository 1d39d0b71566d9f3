//! A worker's process, from its start to the account of how it ended.

use std::sync::Arc;
use std::time::Duration;

use outrigger_proto::v1::{Budgets, FaultKind};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::Child;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::bundle_files::BundleFiles;
use super::engine::Engine;
use super::fault::Cause;
use super::frames::{FrameReader, FrameWriter};
use super::inspector::{DebugPort, Inspector};
use super::memory::MemoryAccount;
use super::profiler;
use crate::mods::ModSource;
use crate::os::{self, ErrorPipe, Spawned, Usage};

const KEPT_STDERR_BYTES: usize = 16 << 10;
const QUOTED_STDERR_LINES: usize = 6;
/// How long a worker that has closed its pipe gets to exit by itself.
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// What the engine says at any start: of each import that the import map blocks, and of a debugger.
const ROUTINE_REMARKS: [&str; 4] = [
    "Invalid address",
    "Import map diagnostics",
    "chrome://inspect",
    "ebugger ",
];
const TRIAL_MEMORY_MB: u32 = 128;
const TRIAL_TIMEOUT: Duration = Duration::from_secs(10);
const OUT_OF_MEMORY_SIGNS: [&str; 4] = [
    "out of memory",
    "memory allocation of",
    "bad_alloc",
    "Cannot allocate memory",
];

/// Dropping it kills the process.
pub struct Process {
    pub input: FrameWriter,
    pub output: FrameReader,
    pub usage: Usage,
    pub walls: Vec<&'static str>,
    pub memory: Arc<MemoryAccount>,
    engine: Engine,
    source: ModSource,
    child: Child,
    stderr: JoinHandle<String>,
    /// Until the engine is ready, a failure is the engine's and this names it.
    starting: Option<String>,
    _debug_port: Option<DebugPort>,
}

impl Process {
    pub async fn start(
        engine: &Engine,
        source: &ModSource,
        budgets: &Budgets,
    ) -> Result<Self, Cause> {
        let starting = format!("could not start: the engine {}", engine.program().display());
        let failed = |error| Cause::new(FaultKind::Engine, format!("{starting}: {error}"));
        let debug_port = engine.inspector_of(source).map(Inspector::open_port);
        let debug_port = debug_port.transpose().map_err(failed)?;
        let files = BundleFiles::prepare(source, budgets, debug_port.is_some()).await?;
        let (command, reach) = engine
            .command(source, &files, budgets.memory_mb(), debug_port.as_ref())
            .map_err(|error| Cause::new(FaultKind::Engine, format!("could not start: {error}")))?;
        let spawned = match os::spawn(command, reach).await {
            Ok(spawned) => spawned,
            Err(error) => {
                let wall = wall_at_fault(engine, source).await.unwrap_or_default();
                let text = format!("{starting}: {error}{wall}");
                return Err(Cause::new(FaultKind::Engine, text));
            }
        };
        let Spawned { child, usage, .. } = spawned;
        let find_secret = debug_port.as_ref().map(DebugPort::secret_finder);
        let is_secret = move |line: &str| find_secret.as_ref().is_some_and(|find| find(line));
        Ok(Self {
            input: FrameWriter::new(spawned.input),
            output: FrameReader::new(spawned.output),
            stderr: tokio::spawn(read_stderr(spawned.errors, is_secret)),
            usage: usage.clone(),
            walls: [vec!["permissions", "globals", "environment"], spawned.walls].concat(),
            memory: MemoryAccount::new(usage, *budgets),
            engine: engine.clone(),
            source: source.clone(),
            starting: Some(starting),
            child,
            _debug_port: debug_port,
        })
    }

    /// Call once the engine is ready, before any of the mod's code runs.
    pub fn limit_memory(&mut self) {
        self.starting = None;
        if self.memory.open() {
            self.walls.push("memory");
        }
    }

    /// Under a profiler, closes the input and waits for the engine to exit.
    pub async fn finish_profile(&mut self) {
        if self.engine.profiler.is_some() {
            self.input.close();
            let _ = timeout(profiler::EXIT_TIMEOUT, self.child.wait()).await;
        }
    }

    /// Ends the process. Where the cause is only a closed pipe, finds the real one.
    pub async fn explain(&mut self, cause: Cause) -> Cause {
        if cause.kind == FaultKind::Throw {
            self.finish_profile().await;
        }
        let exit = match cause.kind {
            FaultKind::Exit => timeout(EXIT_GRACE, self.child.wait())
                .await
                .ok()
                .and_then(Result::ok),
            _ => None,
        };
        let _ = self.child.start_kill();
        if let Some(eviction) = self.memory.eviction() {
            return eviction;
        }
        let Some(exit) = exit else {
            return match (&self.starting, cause.kind) {
                (Some(starting), _) => cause.with_text(format!(
                    "{starting} did not answer as Deno 2.9 does; check OUTRIGGER_ENGINE"
                )),
                (None, FaultKind::Memory) => cause.with_text(self.memory.over_budget().into_text()),
                (None, _) => cause,
            };
        };
        let stderr = timeout(EXIT_GRACE, &mut self.stderr)
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or_default();
        if self.starting.is_none() && OUT_OF_MEMORY_SIGNS.iter().any(|sign| stderr.contains(sign)) {
            return self.memory.over_budget();
        }
        if stderr.contains("Top-level await promise never resolved") {
            return Cause::new(FaultKind::Load, "has a top-level await that never finishes");
        }
        // The engine panics when it cannot keep what it has compiled.
        let panic = stderr.find("panicked at");
        if let Some(Err(error)) = panic.map(|_| self.engine.check_cache()) {
            return Cause::new(FaultKind::Engine, format!("could not start: {error}"));
        }
        // After a panic it prints a long banner before the cause.
        let quoted: String = stderr[panic.unwrap_or(0)..]
            .lines()
            .take(QUOTED_STDERR_LINES)
            .flat_map(|line| ["\n  ", line])
            .collect();
        let exit = os::describe_exit(exit);
        let Some(starting) = &self.starting else {
            return cause.with_text(format!("{exit}{quoted}"));
        };
        let wall = wall_at_fault(&self.engine, &self.source).await;
        cause.with_text(format!(
            "{starting} {exit}{}{quoted}",
            wall.unwrap_or_default()
        ))
    }
}

/// Starts the engine alone, behind fewer and fewer walls, and says which one it cannot start behind.
async fn wall_at_fault(engine: &Engine, source: &ModSource) -> Option<String> {
    let starts_behind = async |walls: &[&'static str]| {
        let (command, mut reach) = engine
            .command(source, &BundleFiles::default(), TRIAL_MEMORY_MB, None)
            .ok()?;
        reach.walls = walls.to_vec();
        let mut spawned = os::spawn(command, reach).await.ok()?;
        tokio::spawn(read_stderr(spawned.errors, |_| false));
        // A ready engine says so.
        timeout(TRIAL_TIMEOUT, spawned.output.read_u8())
            .await
            .ok()?
            .ok()
    };
    for count in (0..=os::WALLS.len()).rev() {
        if starts_behind(&os::WALLS[..count]).await.is_some() {
            let wall = os::WALLS.get(count)?;
            return Some(format!(
                ", because of the {wall} wall, without which it starts"
            ));
        }
    }
    None
}

/// Only the engine writes here, and only as it starts or dies.
async fn read_stderr(pipe: ErrorPipe, is_secret: impl Fn(&str) -> bool) -> String {
    let (mut pipe, mut kept, mut line) = (BufReader::new(pipe), String::new(), Vec::new());
    loop {
        line.clear();
        let mut limited = (&mut pipe).take(KEPT_STDERR_BYTES as u64);
        let Ok(1..) = limited.read_until(b'\n', &mut line).await else {
            return kept;
        };
        let line = String::from_utf8_lossy(&line);
        let is_routine = is_secret(&line)
            || line.trim().is_empty()
            || ROUTINE_REMARKS.iter().any(|remark| line.contains(remark));
        if !is_routine && kept.len() < KEPT_STDERR_BYTES {
            kept += &line;
        }
    }
}
