//! The files that a program needs in order to start.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::Command;

const LOADER_CACHE: &str = "/etc/ld.so.cache";

/// Asks the program's own loader, since the libraries may be anywhere: Steam's runtime links them
/// from `/run/host`, and Nix keeps them in its store.
pub fn libraries_of(program: &Path) -> Vec<PathBuf> {
    let Some(loader) = loader_of(program) else {
        return Vec::new();
    };
    // The loader is another process, so `/proc/self` must be resolved for it.
    let directory = program.parent().and_then(|it| it.canonicalize().ok());
    let program = (directory.unwrap_or_default()).join(program.file_name().unwrap_or_default());
    let listing = Command::new(&loader)
        .env_clear()
        .arg("--list")
        .arg(program)
        .output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    // Each line is `NAME => PATH (ADDRESS)` or `PATH (ADDRESS)`.
    let libraries = listing.split(|&byte| byte == b'\n').filter_map(|line| {
        let start = line.iter().position(|&byte| byte == b'/')?;
        let end = line.iter().rposition(|&byte| byte == b' ')?;
        Some(OsStr::from_bytes(line.get(start..end)?).into())
    });
    libraries.chain([loader, LOADER_CACHE.into()]).collect()
}

/// What a 64-bit ELF file names as its interpreter. A static program has none.
fn loader_of(program: &Path) -> Option<PathBuf> {
    let file = File::open(program).ok()?;
    let read = |offset: u64, length: u64| {
        let mut bytes = vec![0; length.min(libc::PATH_MAX as u64) as usize];
        file.read_exact_at(&mut bytes, offset).ok().map(|()| bytes)
    };
    let number = |offset: u64, length| {
        let bytes = read(offset, length)?.into_iter().rev();
        Some(bytes.fold(0, |number, byte| number << 8 | u64::from(byte)))
    };
    read(0, 6).filter(|start| start == b"\x7fELF\x02\x01")?;
    let (table, size, count) = (number(32, 4)?, number(54, 2)?, number(56, 2)?);
    let mut segments = (0..count).map(|index| table + index * size);
    let segment = segments.find(|&at| number(at, 4) == Some(libc::PT_INTERP.into()))?;
    let name = read(number(segment + 8, 8)?, number(segment + 32, 8)?)?;
    Some(OsStr::from_bytes(name.strip_suffix(b"\0")?).into())
}
