//! What stands for signals on Windows, and what it says of a process.

#![allow(unsafe_code)]

use std::fs;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::Path;

use outrigger_proto::os::owned;
use windows_sys::Win32::Foundation::{FILETIME, WAIT_TIMEOUT};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    GetPriorityClass, GetProcessTimes, OpenProcess, PROCESS_ALL_ACCESS, TerminateProcess,
    WaitForSingleObject,
};

use crate::wait_until;

/// How the sidecar tells of a process that [`Signal::KILL`] ended.
pub const KILLED: &str = "exit code: 137";

mod ntdll {
    use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};

    windows_link::link!("ntdll.dll" "system" fn NtSuspendProcess(process: HANDLE) -> NTSTATUS);
    windows_link::link!("ntdll.dll" "system" fn NtResumeProcess(process: HANDLE) -> NTSTATUS);
}

/// Named as on Linux.
#[derive(Clone, Copy, Debug)]
pub enum Signal {
    /// Ends it at once.
    KILL,
    /// Suspends it.
    STOP,
    /// Resumes it.
    CONT,
}

/// Does so to one process, which may already be gone.
pub fn signal(pid: u32, signal: Signal) {
    let Some(process) = open(pid) else { return };
    let process = process.as_raw_handle();
    // SAFETY: the handle is open.
    unsafe {
        match signal {
            Signal::KILL => TerminateProcess(process, 137),
            Signal::STOP => ntdll::NtSuspendProcess(process),
            Signal::CONT => ntdll::NtResumeProcess(process),
        }
    };
}

/// Whether the process has yet to exit.
pub fn is_alive(pid: u32) -> bool {
    // SAFETY: the handle is open.
    open(pid)
        .is_some_and(|it| unsafe { WaitForSingleObject(it.as_raw_handle(), 0) } == WAIT_TIMEOUT)
}

/// Returns a constant such as `NORMAL_PRIORITY_CLASS`, or zero if the process is gone.
pub fn get_priority_class(pid: u32) -> u32 {
    // SAFETY: the handle is open.
    open(pid).map_or(0, |it| unsafe { GetPriorityClass(it.as_raw_handle()) })
}

/// Moves a folder to a place, and what was there to where the folder was.
pub fn put_folder(folder: &Path, place: &Path) {
    let aside = folder.with_extension("aside");
    if place.exists() {
        wait_until("its files to close", || fs::rename(place, &aside).is_ok());
    }
    fs::rename(folder, place).unwrap();
    let _ = fs::rename(aside, folder);
}

/// Each process, with its parent. Consoles are the system's, and are left out.
pub(super) fn parents() -> Vec<(u32, u32)> {
    let mut entry = PROCESSENTRY32W {
        dwSize: size_of::<PROCESSENTRY32W>() as u32,
        ..Default::default()
    };
    let mut all = Vec::new();
    // SAFETY: the new handle is ours, and `entry` states its own size.
    unsafe {
        let snapshot = owned(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)).unwrap();
        let mut has_entry = Process32FirstW(snapshot.as_raw_handle(), &mut entry);
        while has_entry != 0 {
            if !String::from_utf16_lossy(&entry.szExeFile).starts_with("conhost.exe") {
                all.push((entry.th32ProcessID, entry.th32ParentProcessID));
            }
            has_entry = Process32NextW(snapshot.as_raw_handle(), &mut entry);
        }
    }
    // A parent that has ended may have left its number to a younger process.
    all.retain(|&(child, parent)| birth(parent).is_some_and(|first| Some(first) <= birth(child)));
    all
}

fn birth(pid: u32) -> Option<(u32, u32)> {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    let process = open(pid)?;
    let process = process.as_raw_handle();
    // SAFETY: the handle is open, and each time is a valid place for a result.
    unsafe { GetProcessTimes(process, &mut start, &mut end, &mut kernel, &mut user) };
    Some((start.dwHighDateTime, start.dwLowDateTime))
}

fn open(pid: u32) -> Option<OwnedHandle> {
    // SAFETY: the new handle is ours.
    unsafe { owned(OpenProcess(PROCESS_ALL_ACCESS, 0, pid)) }.ok()
}
