//! The job object of one worker.

use std::os::windows::io::{AsRawHandle, BorrowedHandle, OwnedHandle};
use std::{io, ptr};

use outrigger_proto::os::{owned, succeeded};
use windows_sys::Win32::System::JobObjects::*;

const ALWAYS: u32 = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
    | JOB_OBJECT_LIMIT_ACTIVE_PROCESS;

/// Its process dies when it is closed, as it is when the sidecar dies.
#[derive(Debug)]
pub struct Job(OwnedHandle);

impl Job {
    pub fn around(process: BorrowedHandle) -> io::Result<Self> {
        // SAFETY: neither attributes nor a name are given, and the new handle is ours.
        let job = Self(unsafe { owned(CreateJobObjectW(ptr::null(), ptr::null())) }?);
        job.set_limits(ALWAYS, 0)?;
        // SAFETY: both handles are open.
        succeeded(unsafe {
            AssignProcessToJobObject(job.0.as_raw_handle(), process.as_raw_handle())
        })?;
        Ok(job)
    }

    /// Whether the system refuses its process a second one.
    pub fn forbids_processes(&self) -> bool {
        self.limits().BasicLimitInformation.ActiveProcessLimit == 1
    }

    pub fn limit_memory(&self, bytes: usize) -> io::Result<()> {
        self.set_limits(ALWAYS | JOB_OBJECT_LIMIT_PROCESS_MEMORY, bytes)?;
        match self.limits().ProcessMemoryLimit {
            0 => Err(io::ErrorKind::Unsupported.into()),
            _ => Ok(()),
        }
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    fn set_limits(&self, flags: u32, memory_bytes: usize) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags;
        limits.BasicLimitInformation.ActiveProcessLimit = 1;
        limits.ProcessMemoryLimit = memory_bytes;
        // SAFETY: `limits` is of the class and the size that are named.
        succeeded(unsafe {
            SetInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            )
        })
    }

    /// Those in force. Wine accepts limits that it does not keep, and gives zero for them.
    fn limits(&self) -> JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // SAFETY: `limits` is of the class and the size that are named.
        unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                (&raw mut limits).cast(),
                size_of_val(&limits) as u32,
                ptr::null_mut(),
            )
        };
        limits
    }
}
