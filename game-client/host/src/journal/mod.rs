//! An append-only file of checksummed records, private to the user.
//! [`DiskStore`](crate::DiskStore) and the ready-made library keep their data in these.

mod error;
mod header;
mod record;
mod salvage;
mod write;

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;

pub(crate) use self::error::Result;
pub use self::error::{At, JournalError};
use self::header::Header;
pub use self::header::Kind;
pub(crate) use self::header::has_flipped_version;
use self::record::Reader;
pub use self::record::Record;
pub use self::salvage::salvage;
pub(crate) use self::salvage::{Fragment, scan_fragments};
pub use self::write::Batch;
pub use crate::os::{make_private, private_file_options, sync_folder};

/// An open journal. Any thread may read or append at any time.
pub struct Journal {
    file: File,
    path: PathBuf,
    kind: Kind,
    version: u32,
    generation: u64,
    end: AtomicU64,
    appending: Mutex<()>,
    /// The file is durable up to here.
    committed: Mutex<u64>,
    /// A sync has failed: the system may then drop the data and call the next one a success.
    has_failed: AtomicBool,
}

/// What may be done to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It is read, and stays as it is.
    ReadOnly,
    /// This process alone writes it.
    ReadWrite,
}

impl Journal {
    /// The offset of the first record.
    pub const START: u64 = Header::BYTES as u64;

    /// Makes an empty journal, in place of any file. It is durable after [`Self::seal`].
    pub fn create(path: &Path, kind: Kind) -> Result<Self> {
        let file = private_file_options().truncate(true).open(path);
        Self::create_in(file.at(path)?, path, kind)
    }

    /// Makes a journal of an empty file, which errors will call `path`.
    pub fn create_in(file: File, path: &Path, kind: Kind) -> Result<Self> {
        let header = Header {
            version: kind.version,
            generation: RandomState::new().hash_one(outrigger_proto::unix_ms()),
            committed: Self::START,
        };
        header.write(&file, kind).at(path)?;
        Ok(Self::new(file, path, kind, &header))
    }

    /// Opens a journal, without a last write that a crash left unfinished.
    pub fn open(path: &Path, kind: Kind, access: Access) -> Result<Self> {
        let is_writable = access == Access::ReadWrite;
        if is_writable {
            crate::os::recover_replaced(path).at(path)?;
        }
        let file = match File::options().read(true).write(is_writable).open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(kind.damaged(path, "it is missing"));
            }
            opened => opened.at(path)?,
        };
        let header = Header::read(&file, kind, path)?;
        let length = file.metadata().at(path)?.len();
        if length < header.committed {
            let cause = format!("it has {length} of its {} bytes", header.committed);
            return Err(kind.damaged(path, cause));
        }
        let mut tail = Reader::many(&file, header.committed, length);
        while tail.next().at(path)?.is_some() {}
        let end = tail.offset;
        let journal = Self::new(file, path, kind, &header);
        journal.end.store(end, Ordering::Release);
        if !is_writable {
            *journal.committed.lock() = end;
        } else if length > header.committed {
            journal.file.set_len(end).at(path)?;
            journal.sync()?;
        }
        Ok(journal)
    }

    fn new(file: File, path: &Path, kind: Kind, header: &Header) -> Self {
        Self {
            file,
            path: path.to_owned(),
            kind,
            version: header.version,
            generation: header.generation,
            end: AtomicU64::new(header.committed),
            appending: Mutex::default(),
            committed: Mutex::new(header.committed),
            has_failed: AtomicBool::new(false),
        }
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The format's version, which only [`Self::stamp`] changes.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Tells this file from any other that had or will have its name.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Where the next record will go.
    pub fn end(&self) -> u64 {
        self.end.load(Ordering::Acquire)
    }

    /// The record at an offset.
    pub fn read(&self, offset: u64) -> Result<Record> {
        let record = self.next_of(&mut Reader::one(&self.file, offset, self.end()))?;
        (!record.is_erased)
            .then_some(record)
            .ok_or_else(|| self.damaged_at(offset))
    }

    /// A record's payload as the message that it encodes.
    pub fn decode<M: prost::Message + Default>(&self, record: &Record) -> Result<M> {
        M::decode(&record.payload[..]).map_err(|_| self.damaged_at(record.offset))
    }

    /// The records from `offset` to the present end, or up to the first error,
    /// but for those that are erased.
    pub fn records_from(&self, offset: u64) -> impl Iterator<Item = Result<Record>> {
        let end = self.end();
        let mut reader = Reader::many(&self.file, offset, end);
        let all = std::iter::from_fn(move || {
            let record = (reader.offset < end).then(|| self.next_of(&mut reader))?;
            Some(record.inspect_err(|_| reader.offset = end))
        });
        all.filter(|record| !record.as_ref().is_ok_and(|record| record.is_erased))
    }

    /// [`Self::records_from`] the start.
    pub fn records(&self) -> impl Iterator<Item = Result<Record>> {
        self.records_from(Self::START)
    }

    /// Reads every record.
    pub fn verify(&self) -> Result<()> {
        self.records().try_for_each(|record| record.map(drop))
    }

    fn next_of(&self, reader: &mut Reader) -> Result<Record> {
        let record = reader.next().at(&self.path)?;
        record.ok_or_else(|| self.damaged_at(reader.offset))
    }

    fn damaged_at(&self, offset: u64) -> JournalError {
        let cause = format!("the record at byte {offset} cannot be read");
        self.kind.damaged(&self.path, cause)
    }
}
