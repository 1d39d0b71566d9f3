//! Runs the bundler as `outrigger bundle DIRECTORY`, in a worker's sandbox and on its budgets.
//!
//! The child reads a `Request` as JSON from standard input, and writes one [`Message`] per line.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, panic, process, thread};

use outrigger_bundler::{BundleError, Entry, Metadata, Output, UsedFile};
use outrigger_proto::check::checked;
use outrigger_proto::v1::Budgets;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use tokio::task::spawn_blocking;

use super::{Bundle, BundleSpec, Failure, cache};
use crate::os::{self, Reach, Usage};

pub const BUNDLE_SUBCOMMAND: &str = "bundle";
const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// Each level of nesting in a source file takes a frame of the parser.
const STACK_BYTES: u64 = 16 << 20;
/// The kernel's limit also counts the stacks and the arenas' unused capacity.
const RESERVED_BYTES: u64 = 8 * STACK_BYTES;
/// An unoptimized rolldown is about this much slower, which is not the mod's doing.
const TIME_FACTOR: f64 = if cfg!(debug_assertions) { 10.0 } else { 1.0 };
const MAX_STDERR_BYTES: u64 = 4096;

/// This executable, and then its shared libraries.
static EXECUTABLE_FILES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let executable = os::get_own_executable();
    [vec![executable.clone()], os::libraries_of(&executable)].concat()
});

#[derive(Serialize, Deserialize)]
enum Message {
    /// Sent at once, so that the inputs of an aborted build are known too.
    Input(String, Entry),
    Finished(Metadata, Result<Output, BundleError>),
}

/// The child's `main`.
pub fn run_child(directory: PathBuf) -> ExitCode {
    fn send_message(message: &Message) {
        let mut stdout = io::BufWriter::new(io::stdout().lock());
        let sent = serde_json::to_writer(&mut stdout, message).map_err(io::Error::from);
        if sent
            .and_then(|()| writeln!(stdout))
            .and_then(|()| stdout.flush())
            .is_err()
        {
            process::exit(1);
        }
    }
    // rolldown would wait forever for a task that has panicked.
    panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        process::exit(1);
    }));
    let Ok(request) = serde_json::from_reader(io::stdin().lock()) else {
        eprintln!("error: `outrigger {BUNDLE_SUBCOMMAND}` is internal; mods need no build step");
        return ExitCode::from(2);
    };
    let run = move || {
        let on_lookup = |path: &str, entry: &Entry| {
            send_message(&Message::Input(path.to_owned(), entry.clone()));
        };
        let (metadata, result) =
            outrigger_bundler::bundle(&directory, request, Box::new(on_lookup));
        send_message(&Message::Finished(metadata, result));
    };
    ExitCode::from(u8::from(thread::spawn(run).join().is_err()))
}

/// Builds a bundle and stores it in the cache. An absent budget has its default.
pub async fn build_bundle(spec: &BundleSpec, budgets: &Budgets) -> Bundle {
    let build = async {
        // `budgets` is not checked, since a test or a debugger lifts some past their bounds.
        let defaults = checked(&Budgets::default()).map_err(io::Error::other)?;
        let budgets = defaults.overridden_by(budgets);
        let (stdout, abort_reason) = run_sandboxed(spec, &budgets).await?;
        let spec = spec.clone();
        Ok(spawn_blocking(move || parse_and_store(&spec, &stdout, &abort_reason)).await?)
    };
    build.await.unwrap_or_else(|error: io::Error| {
        Bundle::from_failure(Failure::System(format!("cannot run the bundler: {error}")))
    })
}

/// Returns the child's output, and the reason to give if that is incomplete.
async fn run_sandboxed(spec: &BundleSpec, budgets: &Budgets) -> io::Result<(Vec<u8>, String)> {
    let executable_files = spawn_blocking(|| EXECUTABLE_FILES.clone()).await?;
    let executable = &executable_files[0];
    let inherited = os::NEEDED_VARIABLES.iter();
    let mut command = Command::new(executable);
    command
        .arg(BUNDLE_SUBCOMMAND)
        .arg(&spec.directory)
        .current_dir(executable.ancestors().last().unwrap_or(Path::new(".")))
        .env_clear()
        .envs(inherited.filter_map(|name| Some((name, env::var_os(name)?))))
        .env("RAYON_NUM_THREADS", "1")
        .env("RUST_MIN_STACK", STACK_BYTES.to_string());
    let reach = Reach {
        run: executable_files,
        read: vec![spec.directory.clone()],
        write: Vec::new(),
        listen: None,
        may_profile: false,
        walls: os::WALLS.to_vec(),
    };
    let mut spawned = os::spawn(command, reach).await?;
    let memory_bytes = u64::from(budgets.memory_mb()) << 20;
    // `wait_for_overrun` enforces the budget where the kernel cannot.
    let _ = spawned
        .usage
        .limit_growth(2 * memory_bytes + RESERVED_BYTES);

    let request = serde_json::to_vec(&spec.request)?;
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let exchange = async {
        let mut stdin = spawned.input;
        let _ = stdin.write_all(&request).await;
        drop(stdin);
        let (mut output, mut errors) = (
            spawned.output.take(memory_bytes),
            spawned.errors.take(MAX_STDERR_BYTES),
        );
        let _ = tokio::join!(
            output.read_to_end(&mut stdout),
            errors.read_to_end(&mut stderr)
        );
        spawned.child.wait().await
    };
    let exit = tokio::select! {
        biased;
        status = exchange => Ok(status?),
        overrun = wait_for_overrun(&spawned.usage, budgets) => Err(overrun),
    };
    let stderr = String::from_utf8_lossy(&stderr);
    let abort_reason = match exit {
        Err(overrun) => overrun,
        Ok(_) if stderr.contains("overflowed its stack") => {
            "its code is nested too deeply".to_owned()
        }
        Ok(_)
            if ["memory allocation", "out of memory"]
                .iter()
                .any(|it| stderr.contains(it)) =>
        {
            describe_memory_overrun(budgets)
        }
        Ok(status) => format!(
            "the bundler {}: {:.300}",
            os::describe_exit(status),
            stderr.trim()
        ),
    };
    Ok((stdout, abort_reason))
}

/// As for a worker, time spent waiting for a CPU or the disk does not count against `setupMs`.
async fn wait_for_overrun(usage: &Usage, budgets: &Budgets) -> String {
    let (mut blocked, mut cpu) = (Duration::ZERO, Duration::ZERO);
    let max_blocked_ms = budgets.setup_ms().max(os::STARTUP_WAIT_MS);
    // Wine copies the executable into private memory, which is not the mod's doing.
    let max_bytes = usage.private_memory() + (u64::from(budgets.memory_mb()) << 20);
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        if !usage.is_runnable() {
            blocked += POLL_INTERVAL;
        }
        let previous_cpu = std::mem::replace(&mut cpu, usage.cpu());
        usage.adjust_priority(cpu.saturating_sub(previous_cpu) > POLL_INTERVAL / 2);
        if cpu.as_secs_f64() * 1000.0 > budgets.setup_ms() * TIME_FACTOR {
            return format!("that takes more than {} ms (setupMs)", budgets.setup_ms());
        }
        if blocked.as_secs_f64() * 1000.0 > max_blocked_ms {
            return format!("the bundler was blocked for more than {max_blocked_ms} ms");
        }
        if usage.private_memory() > max_bytes {
            return describe_memory_overrun(budgets);
        }
    }
}

fn describe_memory_overrun(budgets: &Budgets) -> String {
    format!(
        "that takes more than {} MB of memory (memoryMb)",
        budgets.memory_mb()
    )
}

fn parse_and_store(spec: &BundleSpec, stdout: &[u8], abort_reason: &str) -> Bundle {
    let mut bundle = Bundle::from_failure(Failure::Aborted(format!(
        "cannot be bundled: {abort_reason}"
    )));
    let to_failure = |error| {
        Failure::System(cache::describe_cache_error(
            &cache::get_cache_directory(),
            &error,
        ))
    };
    let lines = stdout.split(|&byte| byte == b'\n');
    for message in lines.map_while(|line| serde_json::from_slice(line).ok()) {
        match message {
            Message::Input(path, entry) => {
                // An aborted build has no other list of files, and its mod needs a fingerprint.
                if let Entry::Content(hash) = entry {
                    let file = UsedFile {
                        hash,
                        root_package: None,
                    };
                    bundle.metadata.used_files.insert(path.clone(), file);
                }
                bundle.inputs.insert(path, entry);
            }
            Message::Finished(metadata, result) => {
                bundle.metadata = metadata;
                bundle.result = result.map_err(Failure::Source).and_then(|output| {
                    cache::store_code(&spec.mod_id, &output).map_err(to_failure)
                });
            }
        }
    }
    if !bundle.is_retryable()
        && let Err(error) = cache::store_index(spec, &bundle)
    {
        bundle.result = Err(to_failure(error));
    }
    bundle
}
