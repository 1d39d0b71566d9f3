//! Checks the engine's version, once for each build of its executable.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use anyhow::ensure;
use outrigger_proto::version::{Version, parse_version};
use xxhash_rust::xxh3::xxh3_64;

use super::INSTALL_COMMAND;
use crate::os;

/// The worker runtime uses Deno's internal interface, and the sandbox its flags.
const SUPPORTED_MAJOR: u64 = 2;
const MIN_MINOR: u64 = 9;
/// An engine that takes longer is used unchecked, and is queried again at the next start.
const QUERY_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_OUTPUT_BYTES: u64 = 4096;

/// Fails if `executable` is a release of Deno that workers cannot run on. An engine that is not
/// Deno passes: `outrigger-worker` is built from the same source tree as the sidecar.
pub fn check_version(executable: &Path, cache_dir: &Path) -> anyhow::Result<()> {
    let output = read_version_output(executable, cache_dir).unwrap_or_default();
    let Some(version) = parse_deno_version(&output) else {
        return Ok(());
    };
    ensure!(
        version.major() == SUPPORTED_MAJOR && version.minor() >= MIN_MINOR,
        "the engine {} is Deno {version}, and Outrigger needs {SUPPORTED_MAJOR}.{MIN_MINOR} or a later {SUPPORTED_MAJOR}.x. To install it: {INSTALL_COMMAND}",
        executable.display()
    );
    Ok(())
}

fn parse_deno_version(output: &str) -> Option<Version> {
    let version = output.strip_prefix("deno ")?.split_whitespace().next()?;
    parse_version(version)
}

/// The output of `--version`, cached by the executable's path, size and timestamps.
fn read_version_output(executable: &Path, cache_dir: &Path) -> Option<String> {
    let metadata = fs::metadata(executable).ok()?;
    let times = [metadata.modified().ok(), metadata.created().ok()];
    let identity = format!("{executable:?} {} {times:?}", metadata.len());
    let file = cache_dir.join(format!("version-{:016x}", xxh3_64(identity.as_bytes())));
    let cached = fs::read_to_string(&file).ok();
    // A write that was interrupted leaves no final line feed.
    cached.filter(|text| text.ends_with('\n')).or_else(|| {
        let output = query_version(executable)? + "\n";
        let _ = fs::write(&file, &output);
        Some(output)
    })
}

fn query_version(executable: &Path) -> Option<String> {
    let mut command = Command::new(executable);
    os::hide_console(&mut command);
    command.arg("--version").env("NO_COLOR", "1");
    command.stdin(Stdio::null()).stderr(Stdio::null());
    let mut child = command.stdout(Stdio::piped()).spawn().ok()?;
    let mut stdout = child.stdout.take()?.take(MAX_OUTPUT_BYTES);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut output = String::new();
        let _ = stdout.read_to_string(&mut output);
        let _ = sender.send(output);
    });
    let output = receiver.recv_timeout(QUERY_TIMEOUT).ok();
    let _ = child.kill();
    let _ = child.wait();
    output
}
