//! A sidecar that the game started.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::PipeWriter;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use outrigger_proto::limits::LOG_LINE_BYTES;
use outrigger_proto::os::CloseOnFork;
use outrigger_proto::transport::Transport;
use outrigger_proto::v1::LogLevel;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStderr;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout};

use crate::environment::Environment;
use crate::options::Options;
use crate::os;

const NAME: &str = "outrigger";
const KEPT_LINES: usize = 8;
/// How long a dying process gets to show its exit status and last words.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// How long it gets to exit by itself at shutdown.
const EXIT_TIMEOUT: Duration = Duration::from_millis(400);

/// The child exits when its standard input closes, so it cannot outlive the
/// game. Dropping this kills it.
///
/// It is not tokio's `Child`, which may install a signal handler in the game.
pub struct Process {
    path: PathBuf,
    child: os::Child,
    stdin: Option<CloseOnFork<PipeWriter>>,
    last_lines: JoinHandle<VecDeque<String>>,
}

impl Process {
    pub fn spawn(options: &Options, environment: &Arc<Environment>) -> Result<Self, String> {
        if let Some(reason) = os::NO_SIDECAR {
            return Err(reason.to_owned());
        }
        let path = options.sidecar.clone().unwrap_or_else(find_sidecar);
        let mut arguments = Vec::from(["serve", "--child", "--run-dir"].map(OsString::from));
        arguments.push(environment.run_dir.clone().into());
        for directory in &options.mods_dirs {
            arguments.extend(["--mods".into(), directory.into()]);
        }
        if matches!(options.transport, Transport::Tcp(_)) {
            arguments.extend(["--tcp".into(), "0".into()]);
        }
        let spawn = || {
            let (stdin_reader, stdin) = io::pipe()?;
            let stdin = CloseOnFork::new(stdin);
            let (stderr, stderr_writer) = io::pipe()?;
            let child = os::spawn_process(&path, &arguments, stdin_reader, stderr_writer)?;
            Ok((child, stdin, os::convert_stderr(stderr)))
        };
        let (child, stdin, stderr) = spawn().map_err(|error| cannot_start(&path, &error))?;
        Ok(Self {
            path,
            child,
            stdin: Some(stdin),
            last_lines: tokio::spawn(relay(stderr, Arc::clone(environment))),
        })
    }

    /// `try_wait` fails if the game ignores `SIGCHLD` or has reaped the child itself.
    pub fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    pub async fn stop(mut self) {
        self.stdin = None;
        self.wait_for_exit(EXIT_TIMEOUT).await;
    }

    async fn wait_for_exit(&mut self, timeout: Duration) {
        let started = Instant::now();
        while !self.has_exited() && started.elapsed() < timeout {
            sleep(Duration::from_millis(1)).await;
        }
    }

    fn kill(&mut self) {
        // The id of a child that was reaped elsewhere may be another process's by now.
        if !self.has_exited() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }

    /// Lines to follow the account of a fault.
    pub async fn kill_and_examine(mut self) -> String {
        self.wait_for_exit(LAST_WORDS).await;
        let ending = match self.child.try_wait() {
            Ok(Some(status)) => format!("ended with {status}"),
            Err(_) => "ended with an unknown status, because the game ignores SIGCHLD or reaps all of its children".to_owned(),
            Ok(None) => {
                self.kill();
                "was killed by the game".to_owned()
            }
        };
        let mut evidence = format!("\n  {} {ending}", describe(&self.path));
        match timeout(LAST_WORDS, &mut self.last_lines).await {
            Ok(lines) => lines
                .into_iter()
                .flatten()
                .for_each(|line| evidence += &format!("\n  it said: {line}")),
            Err(_) => self.last_lines.abort(),
        }
        evidence
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Returns the sidecar that a host starts by default: `OUTRIGGER_SIDECAR`, then the one beside the
/// game, then its bare name for a search of `PATH`.
pub fn find_sidecar() -> PathBuf {
    if let Some(named) = env::var_os("OUTRIGGER_SIDECAR").filter(|named| !named.is_empty()) {
        return named.into();
    }
    let game = env::current_exe().unwrap_or_default();
    let folder = folder_of_binaries(&game);
    let beside = folder.map(|folder| folder.join(format!("{NAME}{}", env::consts::EXE_SUFFIX)));
    beside
        .filter(|path| path.is_file() && *path != game)
        .unwrap_or_else(|| NAME.into())
}

/// Cargo puts an example in `examples` below its binaries, and a test in `build/PACKAGE/HASH/out`.
fn folder_of_binaries(game: &Path) -> Option<&Path> {
    let above = |levels| game.ancestors().nth(levels);
    let is_named = |levels, name| above(levels).is_some_and(|folder| folder.ends_with(name));
    if is_named(1, "examples") {
        above(2)
    } else if is_named(1, "out") && is_named(4, "build") {
        above(5)
    } else {
        above(1)
    }
}

fn cannot_start(path: &Path, error: &io::Error) -> String {
    let remedy =
        format!("put `{NAME}` beside the game or on PATH, or name it in OUTRIGGER_SIDECAR");
    format!("cannot start: {}: {error}; {remedy}", describe(path))
}

fn describe(path: &Path) -> String {
    match os::file_mode(path) {
        Some(mode) => format!("{} (mode {mode})", path.display()),
        None => path.display().to_string(),
    }
}

/// Logs what the sidecar writes, and returns its last lines.
async fn relay(
    stderr: std::process::ChildStderr,
    environment: Arc<Environment>,
) -> VecDeque<String> {
    let Ok(stderr) = ChildStderr::from_std(stderr) else {
        return VecDeque::new();
    };
    let (mut stderr, mut kept) = (BufReader::new(stderr), VecDeque::new());
    loop {
        let mut line = Vec::new();
        let mut bounded = (&mut stderr).take(LOG_LINE_BYTES as u64);
        if !matches!(bounded.read_until(b'\n', &mut line).await, Ok(1..)) {
            return kept;
        }
        let line = String::from_utf8_lossy(&line).trim_end().to_owned();
        environment.log("", LogLevel::Warn, format!("sidecar: {line}"));
        if kept.len() == KEPT_LINES {
            kept.pop_front();
        }
        kept.push_back(line);
        tokio::task::consume_budget().await;
    }
}
