//! `outrigger_asset`: reads a mod's asset into memory that belongs to the calling thread.

use std::cell::RefCell;

use outrigger_host::{Control, Error};

use crate::boundary::{Failure, Result};

thread_local! {
    static LAST_ASSET: RefCell<Vec<u8>> = RefCell::default();
}

/// Returns a pointer and a length, which are valid until this thread's next call.
pub fn read_asset(control: &Control, key: &str) -> Result<(*const u8, usize)> {
    LAST_ASSET.take();
    let bytes = control.open_asset(key).map_err(|error| match error {
        // The mod may have been disabled or changed since the game received the key.
        Error::NotFound(cause) | Error::Unavailable(cause) => Failure::Unavailable(cause),
        other => other.into(),
    })?;
    let result = (bytes.as_ptr(), bytes.len());
    LAST_ASSET.set(bytes);
    Ok(result)
}
