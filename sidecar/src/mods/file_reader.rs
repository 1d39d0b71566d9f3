//! The files that a mod names in its calls.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use outrigger_proto::limits::{CALL_BYTES, SETUP_BYTES};
use outrigger_proto::sdk::ModFiles;
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_128;

use super::ModSource;
use super::assets::describe_io_error;

/// Reads the files of one call, which count towards its size. Its assets do not.
pub struct FileReader {
    source: Arc<ModSource>,
    max_total_bytes: usize,
    read_bytes: AtomicUsize,
    /// Of each file that was read or made an asset, by path.
    hashes: Mutex<BTreeMap<String, u128>>,
}

impl FileReader {
    pub fn new(source: Arc<ModSource>, max_total_bytes: usize) -> Self {
        Self {
            source,
            max_total_bytes,
            read_bytes: AtomicUsize::new(0),
            hashes: Mutex::default(),
        }
    }

    pub fn count_read_bytes(&self) -> usize {
        self.read_bytes.load(Relaxed)
    }

    pub(super) fn into_hashes(self) -> BTreeMap<String, u128> {
        self.hashes.into_inner()
    }
}

impl ModFiles for FileReader {
    /// A file that exceeds a limit is rejected by its size, and is not read.
    fn read_file(&self, path: &str, max_bytes: usize) -> Result<Vec<u8>, String> {
        let opened = self.source.files.open_file(path)?;
        let (size, max_bytes) = (opened.stamp.byte_count, max_bytes.min(SETUP_BYTES));
        if size > max_bytes as u64 {
            return Err(format!("must be at most {max_bytes} bytes"));
        }
        if size > (self.max_total_bytes - self.count_read_bytes()) as u64 {
            return Err(format!(
                "does not fit: a call with its files may be {CALL_BYTES} bytes, and setup's together {SETUP_BYTES}"
            ));
        }
        self.read_bytes.fetch_add(size as usize, Relaxed);
        let mut bytes = Vec::with_capacity(size as usize);
        (opened.file.take(size).read_to_end(&mut bytes)).map_err(describe_io_error)?;
        self.hashes.lock().insert(path.to_owned(), xxh3_128(&bytes));
        Ok(bytes)
    }

    fn get_asset_key(&self, path: &str, is_image: bool) -> Result<String, String> {
        let (key, hash) = self.source.files.create_asset_key(path, is_image)?;
        self.hashes.lock().insert(path.to_owned(), hash);
        Ok(key)
    }
}
