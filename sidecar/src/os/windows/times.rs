//! Processor time, of a process and of the whole machine.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr;
use std::time::Duration;

use windows_sys::Win32::Foundation::{FILETIME, HANDLE, NTSTATUS};
use windows_sys::Win32::System::Threading::{
    GetSystemTimes, GetThreadTimes, THREAD_QUERY_LIMITED_INFORMATION,
};

// The documented way to list threads takes a snapshot of every process on the machine.
windows_link::link!("ntdll.dll" "system" fn NtGetNextThread(
    process: HANDLE, previous: HANDLE, access: u32, attributes: u32, flags: u32, next: *mut HANDLE
) -> NTSTATUS);

/// Leaves out the threads that have ended. Asked for a whole process's time, Wine gives the caller's.
pub fn of_threads(process: &OwnedHandle) -> Duration {
    let after = |previous: HANDLE| {
        let (process, mut next) = (process.as_raw_handle(), ptr::null_mut());
        let access = THREAD_QUERY_LIMITED_INFORMATION;
        // SAFETY: the handles are open or null, and a success gives a handle that is ours.
        unsafe {
            let status = NtGetNextThread(process, previous, access, 0, 0, &mut next);
            (status == 0).then(|| OwnedHandle::from_raw_handle(next))
        }
    };
    std::iter::successors(after(ptr::null_mut()), |last| after(last.as_raw_handle()))
        .map(|thread| used(&thread))
        .sum()
}

/// How long the machine's processors have had nothing to do.
pub fn idle() -> Duration {
    let mut idle = FILETIME::default();
    // SAFETY: `idle` is a valid place for the result, and the others are optional.
    unsafe { GetSystemTimes(&mut idle, ptr::null_mut(), ptr::null_mut()) };
    duration(idle)
}

fn used(thread: &OwnedHandle) -> Duration {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    let handle = thread.as_raw_handle();
    // SAFETY: the handle is open, and each time is a valid place for a result.
    unsafe { GetThreadTimes(handle, &mut start, &mut end, &mut kernel, &mut user) };
    duration(kernel) + duration(user)
}

fn duration(time: FILETIME) -> Duration {
    let ticks = u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_micros(ticks / 10)
}
