//! Starts a process that inherits its standard streams and no other handle.
//!
//! `std::process::Command` passes on every inheritable handle, which includes each file that the
//! game opened with `fopen` and each of its sockets. Its attribute lists are not stable yet.

#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::{env, iter, ptr};

use outrigger_proto::os::{owned, succeeded};
use windows_sys::Win32::Foundation::{
    HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_OBJECT_0,
};
use windows_sys::Win32::System::Threading::*;

const BACKSLASH: u16 = b'\\' as u16;
const QUOTE: u16 = b'"' as u16;

/// The methods are those of [`std::process::Child`].
pub struct Child(OwnedHandle);

impl Child {
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.wait_for_exit(0)
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.wait_for_exit(INFINITE)?;
        status.ok_or_else(io::Error::last_os_error)
    }

    pub fn kill(&mut self) -> io::Result<()> {
        // SAFETY: the handle is open.
        succeeded(unsafe { TerminateProcess(self.0.as_raw_handle(), 1) })
    }

    fn wait_for_exit(&self, timeout_ms: u32) -> io::Result<Option<ExitStatus>> {
        let (process, mut code) = (self.0.as_raw_handle(), 0);
        // SAFETY: the handle is open, and `code` is writable.
        unsafe {
            if WaitForSingleObject(process, timeout_ms) != WAIT_OBJECT_0 {
                return Ok(None);
            }
            succeeded(GetExitCodeProcess(process, &mut code))?;
        }
        Ok(Some(ExitStatus::from_raw(code)))
    }
}

/// The child has no console, so it opens no window and does not receive the game's Ctrl-C.
pub fn spawn_process(
    executable: &Path,
    arguments: &[OsString],
    stdin: PipeReader,
    stderr: PipeWriter,
) -> io::Result<Child> {
    let executable = resolve_executable(executable)?;
    let mut command_line = Vec::new();
    for argument in iter::once(executable.as_os_str()).chain(arguments.iter().map(AsRef::as_ref)) {
        append_argument(&mut command_line, argument)?;
    }
    command_line.pop();
    command_line.push(0);
    let executable = Vec::from_iter(executable.as_os_str().encode_wide().chain([0]));

    let stdout = File::options().write(true).open("NUL")?;
    let handles: [HANDLE; 3] = [
        stdin.as_raw_handle(),
        stdout.as_raw_handle(),
        stderr.as_raw_handle(),
    ];
    let mut startup = STARTUPINFOEXW::default();
    startup.StartupInfo.cb = size_of_val(&startup) as u32;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = handles[0];
    startup.StartupInfo.hStdOutput = handles[1];
    startup.StartupInfo.hStdError = handles[2];
    let mut process = PROCESS_INFORMATION::default();
    // SAFETY: the list's buffer has the size that the system asked for, and it and `handles`
    // outlive the list. Both strings end in zero. The returned handles are this function's.
    unsafe {
        for handle in handles {
            let flag = HANDLE_FLAG_INHERIT;
            succeeded(SetHandleInformation(handle, flag, flag))?;
        }
        let mut list_bytes = 0;
        InitializeProcThreadAttributeList(ptr::null_mut(), 1, 0, &mut list_bytes);
        let mut buffer = vec![0usize; list_bytes.div_ceil(size_of::<usize>())];
        let list = buffer.as_mut_ptr().cast();
        succeeded(InitializeProcThreadAttributeList(
            list,
            1,
            0,
            &mut list_bytes,
        ))?;
        startup.lpAttributeList = list;
        let result = succeeded(UpdateProcThreadAttribute(
            list,
            0,
            PROC_THREAD_ATTRIBUTE_HANDLE_LIST as usize,
            handles.as_ptr().cast(),
            size_of_val(&handles),
            ptr::null_mut(),
            ptr::null(),
        ))
        .and_then(|()| {
            succeeded(CreateProcessW(
                executable.as_ptr(),
                command_line.as_mut_ptr(),
                ptr::null(),
                ptr::null(),
                1,
                DETACHED_PROCESS | EXTENDED_STARTUPINFO_PRESENT,
                ptr::null(),
                ptr::null(),
                (&raw const startup).cast(),
                &mut process,
            ))
        });
        DeleteProcThreadAttributeList(list);
        result?;
        drop(owned(process.hThread));
        owned(process.hProcess).map(Child)
    }
}

/// Searches `PATH` for a bare name. `CreateProcessW` would search the working directory too.
fn resolve_executable(name: &Path) -> io::Result<PathBuf> {
    let paths = match name.file_name() == Some(name.as_os_str()) {
        true => {
            let game = env::current_exe()?;
            let path_variable = env::var_os("PATH").unwrap_or_default();
            let directories = game.parent().map(Path::to_owned).into_iter();
            let directories = directories.chain(env::split_paths(&path_variable));
            Vec::from_iter(
                directories
                    .filter(|it| it.is_absolute())
                    .map(|it| it.join(name)),
            )
        }
        false => vec![std::path::absolute(name)?],
    };
    let mut candidates =
        (paths.into_iter()).flat_map(|path| [path.with_added_extension("exe"), path]);
    let executable = candidates.find(|path| path.is_file());
    executable.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "executable not found"))
}

/// Appends `argument` in quotes, then a space. Only backslashes before a quote are escapes.
fn append_argument(command_line: &mut Vec<u16>, argument: &OsStr) -> io::Result<()> {
    command_line.push(QUOTE);
    let mut backslash_count = 0;
    for unit in argument.encode_wide() {
        match unit {
            0 => return Err(io::ErrorKind::InvalidInput.into()),
            QUOTE => command_line.extend(iter::repeat_n(BACKSLASH, backslash_count + 1)),
            _ => {}
        }
        backslash_count = if unit == BACKSLASH {
            backslash_count + 1
        } else {
            0
        };
        command_line.push(unit);
    }
    command_line.extend(iter::repeat_n(BACKSLASH, backslash_count));
    command_line.extend([QUOTE, b' '.into()]);
    Ok(())
}

pub fn convert_stderr(reader: PipeReader) -> std::process::ChildStderr {
    OwnedHandle::from(reader).into()
}
