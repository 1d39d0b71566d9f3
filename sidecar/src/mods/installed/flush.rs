//! Flushes many files to the disk at once.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::thread;

use walkdir::WalkDir;

/// A file system commits concurrent flushes together, where sequential ones each wait for the disk.
const THREAD_COUNT: usize = 16;

/// Flushes every file below `directory`.
pub fn flush_directory(directory: &Path) -> io::Result<()> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(directory) {
        let entry = entry?;
        paths.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    flush_files(&paths)
}

pub fn flush_files(paths: &[PathBuf]) -> io::Result<()> {
    // Windows flushes only a handle that has write access.
    let flush_file = |path: &PathBuf| File::options().write(true).open(path)?.sync_data();
    thread::scope(|scope| {
        let chunks = paths.chunks(paths.len().div_ceil(THREAD_COUNT).max(1));
        let threads =
            chunks.map(|chunk| scope.spawn(move || chunk.iter().try_for_each(flush_file)));
        (Vec::from_iter(threads).into_iter())
            .try_for_each(|it| it.join().expect("flush_file does not panic"))
    })
}
