//! The sidecar as a game's child process.

use std::io;
use std::os::fd::AsFd;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{PidfdFlags, Signal, getppid, pidfd_open, set_parent_process_death_signal};

use super::{inheritance, spawn};

/// How often the parent's id is checked before Linux 5.3, which has no `pidfd_open`.
const POLL_INTERVAL: Timespec = Timespec {
    tv_sec: 1,
    tv_nsec: 0,
};

/// Returns a function that blocks until standard input closes or the parent process exits.
/// End-of-file alone would not come while a process that the game forked holds the pipe.
pub fn attach_to_parent() -> io::Result<impl FnOnce() + Send> {
    inheritance::close_descriptors();
    let _ = spawn::volunteer_for_killing(b"500");
    // Resumes a stopped sidecar so that it can exit. Not SIGKILL: the signal is also sent when
    // only the parent's spawning thread ends.
    set_parent_process_death_signal(Some(Signal::CONT))?;
    let parent_id = getppid();
    let parent = parent_id.and_then(|id| pidfd_open(id, PidfdFlags::empty()).ok());
    Ok(move || {
        let stdin = io::stdin();
        let timeout = parent.is_none().then_some(&POLL_INTERVAL);
        while getppid() == parent_id {
            let mut descriptors = vec![PollFd::new(&stdin, PollFlags::IN)];
            descriptors.extend(parent.iter().map(|it| PollFd::new(it, PollFlags::IN)));
            let _ = poll(&mut descriptors, timeout);
            if !descriptors[0].revents().is_empty() {
                match rustix::io::read(stdin.as_fd(), &mut [0; 256]) {
                    Ok(1..) | Err(Errno::INTR | Errno::AGAIN) => {}
                    Ok(0) | Err(_) => return,
                }
            }
        }
    })
}
