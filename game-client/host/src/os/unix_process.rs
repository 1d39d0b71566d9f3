//! Starts the sidecar, which closes the descriptors that it inherits and resets its signals.

use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
pub use std::process::Child;
use std::process::{ChildStderr, Command, Stdio};

/// The child has its own process group, so that it does not receive the terminal's Ctrl-C.
pub fn spawn_process(
    executable: &Path,
    arguments: &[OsString],
    stdin: PipeReader,
    stderr: PipeWriter,
) -> io::Result<Child> {
    // No `pre_exec`: with it, `Command` would fork the game instead of calling `posix_spawn`.
    let mut command = Command::new(executable);
    command.args(arguments).process_group(0);
    command.stdin(stdin).stdout(Stdio::null()).stderr(stderr);
    command.spawn()
}

pub fn convert_stderr(reader: PipeReader) -> ChildStderr {
    OwnedFd::from(reader).into()
}
