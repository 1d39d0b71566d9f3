//! Starts workers behind their walls.

use std::io;
use std::process::Stdio;
use std::sync::{LazyLock, mpsc};

use outrigger_proto::Priority;
use rustix::fs::{Mode, OFlags};
use rustix::process::{
    Resource, Rlimit, Signal, getpid, getppid, set_parent_process_death_signal, setrlimit,
};
use tokio::process::Command;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::Usage;
use super::walls::Walls;
use crate::os::{Reach, Spawned};

type Job = Box<dyn FnOnce() + Send>;

/// A start blocks for a millisecond, which no other mod's events should wait for. The thread
/// lives as long as the process because a child's death signal is tied to its parent thread.
static SPAWNER: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
    let (jobs, queue) = mpsc::channel::<Job>();
    std::thread::spawn(move || queue.into_iter().for_each(|job| job()));
    jobs
});

/// Starts a process that reaches only `reach`.
pub async fn spawn(command: Command, reach: Reach) -> io::Result<Spawned> {
    let (answer, spawned) = oneshot::channel();
    let runtime = Handle::current();
    let _ = SPAWNER.send(Box::new(move || {
        let _context = runtime.enter();
        if !answer.is_closed() {
            let _ = answer.send(spawn_now(command, &reach));
        }
    }));
    spawned.await.map_err(io::Error::other)?
}

/// When memory runs out, the kernel kills the largest process. This one then counts as larger by
/// so many thousandths of all memory: workers go first, then a game's sidecar, and the game last.
/// Makes system calls only.
pub fn volunteer_for_killing(thousandths: &[u8]) -> io::Result<()> {
    let flags = OFlags::WRONLY | OFlags::CLOEXEC;
    let score = rustix::fs::open(c"/proc/self/oom_score_adj", flags, Mode::empty())?;
    rustix::io::write(score, thousandths)?;
    Ok(())
}

#[allow(unsafe_code)]
fn spawn_now(mut command: Command, reach: &Reach) -> io::Result<Spawned> {
    let mut walls = Walls::build(reach)?;
    let names = walls.names();
    let parent = getpid();
    let prepare = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        if getppid() != Some(parent) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        Priority::Background.adopt();
        let _ = volunteer_for_killing(b"1000");
        setrlimit(
            Resource::Core,
            Rlimit {
                current: Some(0),
                maximum: Some(0),
            },
        )?;
        walls.raise()
    };
    // SAFETY: between fork and exec, `prepare` makes system calls only: no lock, no allocation.
    unsafe { command.pre_exec(prepare) };
    // In a group of its own, so that Ctrl-C in the terminal is not taken for the mod's fault.
    command.process_group(0).kill_on_drop(true);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let piped = "it was just piped";
    Ok(Spawned {
        input: child.stdin.take().expect(piped),
        output: child.stdout.take().expect(piped),
        errors: child.stderr.take().expect(piped),
        usage: Usage::of(child.id().expect("it was not waited for")),
        walls: names,
        child,
    })
}
