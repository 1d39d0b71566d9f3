//! What depends on the operating system.

/// Opens the null device for any standard stream that the game has closed, as a Rust program does
/// at its start. Otherwise the store's file could take that number, and be written to as the log.
pub fn fill_standard_streams() -> std::io::Result<()> {
    #[cfg(unix)]
    loop {
        use std::os::fd::AsRawFd;
        let null = std::fs::File::options()
            .read(true)
            .write(true)
            .open("/dev/null")?;
        if null.as_raw_fd() > libc::STDERR_FILENO {
            break;
        }
        std::mem::forget(null);
    }
    Ok(())
}
