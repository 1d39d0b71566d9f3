//! Landlock and seccomp: what still holds if a mod finds a hole in the engine.

use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::{io, thread};

use landlock::{
    ABI, Access, AccessFs, AccessNet, NetPort, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::fs::{Mode, OFlags};
use rustix::io::FdFlags;
use seccompiler::BpfProgram;

use super::syscalls;
use crate::os::Reach;

pub const WALLS: [&str; 2] = ["landlock", "seccomp"];

/// The newest version that the rules are written for. An older kernel enforces what it can.
const LANDLOCK: ABI = ABI::V6;
const SYSTEM_DATA: [&str; 4] = [
    "/dev/urandom",
    "/etc/localtime",
    "/usr/share/zoneinfo",
    "/sys/devices/system/cpu",
];
const V9FS_MAGIC: rustix::fs::FsWord = 0x0102_1997;

/// Walls that are built and wait to be raised in a child.
pub struct Walls {
    /// Absent on a kernel without Landlock, or on a file system where it cannot grant access.
    files: Option<OwnedFd>,
    /// A rule applies to an inode, and 9p makes a new inode at each lookup of a path that nobody
    /// has open. The worker inherits these `O_PATH` descriptors, which grant it no access.
    pinned_paths: Vec<OwnedFd>,
    /// Absent on a kernel or processor without seccomp filters.
    calls: Option<BpfProgram>,
}

impl Walls {
    pub fn build(reach: &Reach) -> io::Result<Self> {
        let [files, calls] = WALLS.map(|wall| reach.walls.contains(&wall));
        let pinned_paths = list_paths(reach).filter_map(pin_if_on_9p).collect();
        let files = files.then(|| ruleset(reach)).transpose();
        let files = files.map_err(io::Error::other)?.flatten();
        let calls = calls.then(|| syscalls::filter(reach));
        Ok(Self {
            files: files.filter(|ruleset| grants_access(ruleset, reach)),
            pinned_paths,
            calls: calls.flatten(),
        })
    }

    pub fn names(&self) -> Vec<&'static str> {
        let walls = [
            self.files.as_ref().map(|_| "landlock"),
            self.calls.as_ref().map(|_| "seccomp"),
        ];
        walls.into_iter().flatten().collect()
    }

    /// Confines the calling thread for good. Makes system calls only.
    pub fn raise(&mut self) -> io::Result<()> {
        rustix::thread::set_no_new_privs(true)?;
        if let Some(ruleset) = &self.files {
            for pinned in &self.pinned_paths {
                rustix::io::fcntl_setfd(pinned, FdFlags::empty())?;
            }
            restrict_thread(ruleset)?;
        }
        self.calls.iter_mut().for_each(syscalls::insert_own_pid);
        let applied = self
            .calls
            .as_deref()
            .map_or(Ok(()), seccompiler::apply_filter);
        applied.map_err(|_| io::Error::last_os_error())
    }
}

/// Needs `no_new_privs`. Makes system calls only.
#[allow(unsafe_code)]
fn restrict_thread(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: the call takes a descriptor and flags, and touches no memory.
    match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn list_paths(reach: &Reach) -> impl Iterator<Item = &Path> {
    let paths = reach.run.iter().chain(&reach.read).chain(&reach.write);
    paths.map(AsRef::as_ref).chain(SYSTEM_DATA.map(Path::new))
}

fn pin_if_on_9p(path: &Path) -> Option<OwnedFd> {
    let is_9p = rustix::fs::statfs(path).ok()?.f_type == V9FS_MAGIC;
    is_9p.then(|| rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok())?
}

/// Tests on a temporary thread that `ruleset` denies no path of `reach`. It does on eCryptfs, which
/// opens the underlying encrypted directory under the caller's rules. No worker could start then.
fn grants_access(ruleset: &OwnedFd, reach: &Reach) -> bool {
    let list_denied = || {
        rustix::thread::set_no_new_privs(true)?;
        restrict_thread(ruleset)?;
        let is_denied = |path: &&Path| {
            File::open(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
        };
        io::Result::Ok(Vec::from_iter(list_paths(reach).filter(is_denied)))
    };
    // A test that cannot run is no reason to go without the sandbox.
    let denied = thread::scope(|scope| {
        let probe = thread::Builder::new().spawn_scoped(scope, list_denied);
        probe.ok()?.join().ok()?.ok()
    });
    let Some(path) = denied
        .into_iter()
        .flatten()
        .find(|it| File::open(it).is_ok())
    else {
        return true;
    };
    tracing::warn!(
        "Landlock cannot grant access to {} on its file system, so the worker runs without it",
        path.display()
    );
    false
}

fn ruleset(reach: &Reach) -> Result<Option<OwnedFd>, RulesetError> {
    let read = AccessFs::ReadFile | AccessFs::ReadDir;
    let write = AccessFs::WriteFile
        | AccessFs::Truncate
        | AccessFs::MakeReg
        | AccessFs::MakeDir
        | AccessFs::RemoveFile
        | AccessFs::Refer;
    let listen = |port| Ok::<_, RulesetError>(NetPort::new(port, AccessNet::BindTcp));
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(LANDLOCK))?
        .handle_access(AccessNet::from_all(LANDLOCK))?
        .scope(Scope::from_all(LANDLOCK))?
        .create()?
        .add_rules(path_beneath_rules(
            &reach.run,
            AccessFs::from_read(LANDLOCK),
        ))?
        .add_rules(path_beneath_rules(SYSTEM_DATA, read))?
        .add_rules(path_beneath_rules(&reach.read, read))?
        .add_rules(path_beneath_rules(&reach.write, read | write))?
        .add_rules(reach.listen.map(listen))?;
    Ok(ruleset.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ruleset_that_denies_a_required_path_is_detected() {
        let directories = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let create_reach = |count| Reach {
            run: Vec::new(),
            read: Vec::from_iter(directories.iter().take(count).map(|it| it.path().into())),
            write: vec!["/nonexistent".into()],
            listen: None,
            may_profile: false,
            walls: WALLS.to_vec(),
        };
        let ruleset = ruleset(&create_reach(1)).unwrap();
        let ruleset = ruleset.expect("this test needs a kernel with Landlock");
        assert!(grants_access(&ruleset, &create_reach(1)));
        assert!(!grants_access(&ruleset, &create_reach(2)));
        // The probe restricts no other thread.
        File::open(directories[1].path()).unwrap();
    }
}
