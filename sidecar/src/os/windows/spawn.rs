//! Starts workers in their jobs.

use std::fs::File;
use std::io;
use std::os::windows::io::BorrowedHandle;

use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use tokio::process::Command;
use windows_sys::Win32::System::Threading::{BELOW_NORMAL_PRIORITY_CLASS, DETACHED_PROCESS};

use super::Usage;
use super::job::Job;
use crate::os::{Reach, Spawned};

pub const WALLS: [&str; 1] = ["job"];

/// The job is closed around the engine as it starts, before any of a mod's code reaches it.
pub async fn spawn(mut command: Command, reach: Reach) -> io::Result<Spawned> {
    let (input, their_input) = pipe().await?;
    let (output, their_output) = pipe().await?;
    let (errors, their_errors) = pipe().await?;
    command
        .stdin(their_input)
        .stdout(their_output)
        .stderr(their_errors)
        // With no console it opens no window, and Ctrl-C is not taken for the mod's fault.
        .creation_flags(DETACHED_PROCESS | BELOW_NORMAL_PRIORITY_CLASS)
        .kill_on_drop(true);
    // A start blocks for milliseconds, which no other mod's events should wait for.
    let child = tokio::task::spawn_blocking(move || command.spawn()).await??;
    let (pid, handle) = child.id().zip(child.raw_handle()).expect("it is new");
    // SAFETY: `child` keeps the handle open.
    let process = unsafe { BorrowedHandle::borrow_raw(handle) };
    let job = reach.walls.contains(&"job").then(|| Job::around(process));
    let job = job.transpose()?;
    let walls = [
        job.is_some().then_some("job"),
        job.as_ref()
            .is_some_and(Job::forbids_processes)
            .then_some("processes"),
    ];
    Ok(Spawned {
        usage: Usage::new(pid, process.try_clone_to_owned()?, job),
        walls: walls.into_iter().flatten().collect(),
        child,
        input,
        output,
        errors,
    })
}

/// The usual pipes to a child would each take a thread to wait on.
async fn pipe() -> io::Result<(NamedPipeServer, File)> {
    let number = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
    let name = format!(r"\\.\pipe\outrigger-{number:016x}");
    let ours = ServerOptions::new()
        .first_pipe_instance(true)
        .max_instances(1)
        .create(&name)?;
    // This fails if anybody else has taken the one instance.
    let theirs = File::options().read(true).write(true).open(&name)?;
    ours.connect().await?;
    Ok((ours, theirs))
}
