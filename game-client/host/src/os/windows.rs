//! Windows, and Wine.

#![allow(unsafe_code)]

use std::fs::{self, File, OpenOptions};
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{io, ptr, thread};

pub use outrigger_proto::os::make_private;
use outrigger_proto::os::{owned, rename};
use tokio::sync::Notify;
use windows_sys::Wdk::Storage::FileSystem::{
    FileFsFullSizeInformation, NtQueryVolumeInformationFile,
};
use windows_sys::Wdk::System::SystemServices::FILE_FS_FULL_SIZE_INFORMATION;
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_BACKUP_SEMANTICS;
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;
use windows_sys::Win32::System::Threading::{
    CreateEventW, GetCurrentProcess, GetCurrentThread, GetProcessTimes, GetThreadTimes, INFINITE,
    SetEvent, WaitForSingleObject,
};

/// Wakes the bridge with one system call that cannot block. tokio's own ways to
/// wake a task take a lock.
pub struct Doorbell {
    rung: AtomicBool,
    event: OwnedHandle,
}

/// The bridge's end of a [`Doorbell`]. tokio cannot wait for an event, so a thread does.
pub struct DoorbellListener<'a> {
    doorbell: &'a Doorbell,
    heard: Option<Arc<Notify>>,
    waiter: Option<thread::JoinHandle<()>>,
}

impl Doorbell {
    pub fn new() -> io::Result<Self> {
        // SAFETY: neither attributes nor a name are given, and the new handle is ours.
        let event = unsafe { owned(CreateEventW(ptr::null(), 0, 0, ptr::null())) }?;
        let rung = AtomicBool::new(false);
        Ok(Self { rung, event })
    }

    pub fn ring(&self) {
        if !self.rung.swap(true, Ordering::AcqRel) {
            self.signal();
        }
    }

    pub fn listen(&self) -> io::Result<DoorbellListener<'_>> {
        let (event, heard) = (self.event.try_clone()?, Arc::new(Notify::new()));
        let listener = Arc::downgrade(&heard);
        let waiter = thread::Builder::new().spawn(move || pass_on(&event, &listener))?;
        Ok(DoorbellListener {
            doorbell: self,
            heard: Some(heard),
            waiter: Some(waiter),
        })
    }

    fn signal(&self) {
        // SAFETY: the handle is open.
        unsafe { SetEvent(self.event.as_raw_handle()) };
    }
}

fn pass_on(event: &OwnedHandle, listener: &Weak<Notify>) {
    while listener.strong_count() > 0 {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(event.as_raw_handle(), INFINITE) };
        listener.upgrade().inspect(|heard| heard.notify_one());
    }
}

impl DoorbellListener<'_> {
    /// Waits for a ring. What was pushed before it can then be read.
    pub async fn rung(&mut self) -> io::Result<()> {
        if let Some(heard) = &self.heard {
            heard.notified().await;
        }
        self.doorbell.rung.swap(false, Ordering::AcqRel);
        Ok(())
    }
}

impl Drop for DoorbellListener<'_> {
    fn drop(&mut self) {
        self.heard = None;
        self.doorbell.signal();
        // A game may unload the library that holds the thread's code.
        self.waiter.take().map(thread::JoinHandle::join);
    }
}

/// Files have none here.
pub fn file_mode(_: &Path) -> Option<String> {
    None
}

pub fn read_at(file: &File, offset: u64, into: &mut [u8]) -> io::Result<()> {
    let mut done = 0;
    while done < into.len() {
        done += match file.seek_read(&mut into[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => count,
        };
    }
    Ok(())
}

pub fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    let mut done = 0;
    while done < bytes.len() {
        done += match file.seek_write(&bytes[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            count => count,
        };
    }
    Ok(())
}

/// Makes the names in a folder durable, on the file systems that can be asked to.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    let mut options = File::options();
    options.write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    let _ = options.open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Gives a file the name of another, which may be open. An open file can be renamed but not
/// renamed over, so that one steps aside first. After a crash, [`recover_replaced`] brings it back.
pub fn replace_file(from: &Path, to: &Path) -> io::Result<()> {
    if !to.exists() {
        return rename(from, to);
    }
    let aside = aside_of(to);
    rename(to, &aside)?;
    rename(from, to).inspect_err(|_| drop(rename(&aside, to)))?;
    let _ = fs::remove_file(aside);
    Ok(())
}

/// Clears up after a [`replace_file`] that was cut short. Call it with the right to write.
pub fn recover_replaced(path: &Path) -> io::Result<()> {
    let aside = aside_of(path);
    match (aside.exists(), path.try_exists()?) {
        (true, false) => rename(&aside, path)?,
        (true, true) => drop(fs::remove_file(aside)),
        (false, _) => {}
    }
    Ok(())
}

fn aside_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".former");
    name.into()
}

/// How many more bytes the file's disk takes, if it says.
pub fn free_bytes(file: &File) -> Option<u64> {
    let mut disk = FILE_FS_FULL_SIZE_INFORMATION::default();
    // SAFETY: the handle is open, and `disk` is of the class and the size that are named.
    let status = unsafe {
        NtQueryVolumeInformationFile(
            file.as_raw_handle(),
            &mut IO_STATUS_BLOCK::default(),
            (&raw mut disk).cast(),
            size_of_val(&disk) as u32,
            FileFsFullSizeInformation,
        )
    };
    let unit = u64::from(disk.SectorsPerAllocationUnit) * u64::from(disk.BytesPerSector);
    (status == 0).then(|| unit.saturating_mul(disk.CallerAvailableAllocationUnits as u64))
}

/// Opens a file to read and write. One that is missing is made, as private as its folder.
pub fn private_file_options() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true).create(true);
    options
}

/// The processor time that this process has used.
pub fn process_time() -> Duration {
    // SAFETY: the pseudo handle is always valid, and each pointer is valid for a write.
    read_cpu_time(|[start, end, kernel, user]| unsafe {
        GetProcessTimes(GetCurrentProcess(), start, end, kernel, user)
    })
}

/// The CPU time that the calling thread has used.
pub fn get_thread_cpu_time() -> Duration {
    // SAFETY: the pseudo handle is always valid, and each pointer is valid for a write.
    read_cpu_time(|[start, end, kernel, user]| unsafe {
        GetThreadTimes(GetCurrentThread(), start, end, kernel, user)
    })
}

fn read_cpu_time<T>(get_times: impl FnOnce(&mut [FILETIME; 4]) -> T) -> Duration {
    let mut times = [FILETIME::default(); 4];
    get_times(&mut times);
    let [_, _, kernel, user] = times;
    let ticks =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_micros((ticks(kernel) + ticks(user)) / 10)
}
