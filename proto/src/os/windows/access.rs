//! Users, and what they may do to files.

use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::{io, ptr};

use windows_sys::Win32::Foundation::{HANDLE, LocalFree};
use windows_sys::Win32::Security::Authorization::{GetNamedSecurityInfoW, SE_FILE_OBJECT};
use windows_sys::Win32::Security::*;
use windows_sys::Win32::Storage::FileSystem::FILE_ALL_ACCESS;
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
};

use super::{owned, succeeded};

/// `SECURITY_DESCRIPTOR_REVISION`.
const DESCRIPTOR_REVISION: u32 = 1;

/// Room, well aligned, for an identifier with what points to it, or for a list of one entry.
type Room = Box<[usize; 32]>;

/// A user, as a process's token names it.
struct User(Room);

impl User {
    fn of(process: HANDLE) -> io::Result<Self> {
        let (mut token, mut room, mut used) = (ptr::null_mut(), Room::default(), 0);
        // SAFETY: each result has a valid place, of the size that is named, and the token is ours.
        unsafe {
            succeeded(OpenProcessToken(process, TOKEN_QUERY, &mut token))?;
            let token = owned(token)?;
            let (place, size) = (room.as_mut_ptr().cast(), size_of_val(&*room) as u32);
            succeeded(GetTokenInformation(
                token.as_raw_handle(),
                TokenUser,
                place,
                size,
                &mut used,
            ))?;
        }
        Ok(Self(room))
    }

    fn own() -> io::Result<Self> {
        // SAFETY: the call has no conditions.
        Self::of(unsafe { GetCurrentProcess() })
    }

    /// `TOKEN_USER` starts with a pointer into the rest.
    fn sid(&self) -> PSID {
        self.0[0] as PSID
    }

    /// # Safety
    ///
    /// `other` is null or points to an identifier.
    unsafe fn is(&self, other: PSID) -> bool {
        // SAFETY: both point to identifiers.
        !other.is_null() && unsafe { EqualSid(self.sid(), other) } != 0
    }
}

/// Whether this user runs that process.
pub fn is_own_process(pid: u32) -> bool {
    // SAFETY: the new handle is ours, and `theirs` outlives the comparison.
    let compare = || unsafe {
        let process = owned(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid))?;
        let theirs = User::of(process.as_raw_handle())?;
        io::Result::Ok(User::own()?.is(theirs.sid()))
    };
    compare().unwrap_or(false)
}

/// Whether no other user owns it.
pub fn is_own(path: &Path) -> io::Result<bool> {
    let user = User::own()?;
    let (mut owner, mut descriptor) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the name ends in zero. `owner` points into `descriptor`, which is freed after its use.
    unsafe {
        no_error(GetNamedSecurityInfoW(
            wide(path).as_ptr(),
            SE_FILE_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            ptr::null_mut(),
            ptr::null_mut(),
            ptr::null_mut(),
            &mut descriptor,
        ))?;
        // Administrators can read anything, and a disk that keeps no owners names everyone.
        let is_nobodys = !owner.is_null()
            && [WinBuiltinAdministratorsSid, WinWorldSid]
                .into_iter()
                .any(|group| IsWellKnownSid(owner, group) != 0);
        let is_own = is_nobodys || user.is(owner);
        LocalFree(descriptor);
        Ok(is_own)
    }
}

/// Removes other users' access to a file, or to a directory and what is created in it later.
///
/// `SetNamedSecurityInfoW` would also rewrite every existing file below the directory, at each
/// start, including files that are not Outrigger's. `SetFileSecurityW` does not propagate.
pub fn make_private(path: &Path) -> io::Result<()> {
    let (user, mut room) = (User::own()?, Room::default());
    let (list, size) = (room.as_mut_ptr().cast(), size_of_val(&*room) as u32);
    let mut descriptor = SECURITY_DESCRIPTOR::default();
    let descriptor = (&raw mut descriptor).cast();
    let inherited = OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE;
    // SAFETY: `list` has the size that is named, `user` outlives the calls, and the name ends in zero.
    unsafe {
        succeeded(InitializeAcl(list, size, ACL_REVISION))?;
        succeeded(AddAccessAllowedAceEx(
            list,
            ACL_REVISION,
            inherited,
            FILE_ALL_ACCESS,
            user.sid(),
        ))?;
        succeeded(InitializeSecurityDescriptor(
            descriptor,
            DESCRIPTOR_REVISION,
        ))?;
        succeeded(SetSecurityDescriptorDacl(descriptor, 1, list, 0))?;
        let protected = SE_DACL_PROTECTED;
        succeeded(SetSecurityDescriptorControl(
            descriptor, protected, protected,
        ))?;
        let name = wide(path);
        succeeded(SetFileSecurityW(
            name.as_ptr(),
            DACL_SECURITY_INFORMATION,
            descriptor,
        ))
    }
}

/// In its verbatim form, which may be of any length.
fn wide(path: &Path) -> Vec<u16> {
    let whole = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    whole.as_os_str().encode_wide().chain([0]).collect()
}

fn no_error(code: u32) -> io::Result<()> {
    match code {
        0 => Ok(()),
        _ => Err(io::Error::from_raw_os_error(code as i32)),
    }
}
