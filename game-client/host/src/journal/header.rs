//! The first bytes of a journal.

use std::fs::File;
use std::io;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::error::{At, JournalError, Result};
use crate::os;

/// What a journal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    /// The first bytes of such a file.
    pub magic: &'static [u8; 12],
    /// The version of the records that this build writes. It opens older ones too.
    pub version: u32,
}

impl Kind {
    /// The error for damage to such a file.
    pub fn damaged(self, path: &Path, cause: impl Into<String>) -> JournalError {
        JournalError::Damaged {
            kind: self,
            path: path.to_owned(),
            cause: cause.into(),
        }
    }
}

pub struct Header {
    pub version: u32,
    /// Tells this file from any other that had or will have its name.
    pub generation: u64,
    /// The file was durable up to here. A bad record before this point is
    /// damage; one after it is a write that a crash cut short.
    pub committed: u64,
}

impl Header {
    pub const BYTES: usize = 40;

    pub fn write(&self, file: &File, kind: Kind) -> io::Result<()> {
        let mut bytes = kind.magic.to_vec();
        bytes.extend(self.version.to_le_bytes());
        bytes.extend(self.generation.to_le_bytes());
        bytes.extend(self.committed.to_le_bytes());
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        os::write_at(file, 0, &bytes)
    }

    pub fn read(file: &File, kind: Kind, path: &Path) -> Result<Self> {
        let mut bytes = [0; Self::BYTES];
        match os::read_at(file, 0, &mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                return Err(kind.damaged(path, "it is cut short"));
            }
            read => read.at(path)?,
        }
        let word = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let version = u32::from_le_bytes(bytes.as_chunks().0[3]);
        if !bytes.starts_with(kind.magic) {
            return Err(kind.damaged(path, "it does not start as such a file does"));
        }
        // Before the checksum, which a later version may put elsewhere.
        if version > kind.version {
            return Err(JournalError::Newer {
                path: path.to_owned(),
                found: version,
                known: kind.version,
            });
        }
        if word(4) != xxh3_64(&bytes[..32]) {
            return Err(kind.damaged(path, "its header fails its checksum"));
        }
        Ok(Self {
            version,
            generation: word(2),
            committed: word(3),
        })
    }
}

/// Whether a header that names a newer version is one of `kind`'s own with a flipped bit.
pub fn has_flipped_version(path: &Path, kind: Kind) -> bool {
    let mut bytes = [0; Header::BYTES];
    let read = File::open(path).and_then(|file| os::read_at(&file, 0, &mut bytes));
    let version = u32::from_le_bytes(bytes.as_chunks().0[3]);
    bytes[12..16].copy_from_slice(&kind.version.to_le_bytes());
    let (fields, checksum) = bytes.split_at(32);
    read.is_ok()
        && (version ^ kind.version).is_power_of_two()
        && checksum == xxh3_64(fields).to_le_bytes()
}
