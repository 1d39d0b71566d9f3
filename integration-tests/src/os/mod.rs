//! Processes and folders, as each system has them. Linux's module tells more of a process.

#[cfg_attr(unix, path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use self::system::*;
use crate::wait_until;

/// Waits for each of these processes to exit.
#[track_caller]
pub fn wait_gone(pids: &[u32]) {
    for &pid in pids {
        wait_until(&format!("process {pid} to exit"), || !is_alive(pid));
    }
}

/// The process and all below it, unreaped ones included.
pub fn family(pid: u32) -> Vec<u32> {
    let parents = parents();
    let mut family = vec![pid];
    let mut next = 0;
    while let Some(&member) = family.get(next) {
        let children = parents.iter().filter(|pair| pair.1 == member);
        family.extend(children.map(|pair| pair.0));
        next += 1;
    }
    family
}
