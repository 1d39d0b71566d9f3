//! Appending to a journal, making it durable and taking records back.

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering;

use parking_lot::MutexGuard;

use super::error::{At, JournalError, Result};
use super::record::{self, CHECKSUM_AT, ERASED, Reader};
use super::{Header, Journal};
use crate::os;

/// Space that appending leaves, since an index may not even open on a full disk.
const RESERVED_BYTES: u64 = 8 << 20;

/// Records that go to the file in one write. No other can be begun meanwhile.
pub struct Batch<'a> {
    journal: &'a Journal,
    bytes: Vec<u8>,
    _turn: MutexGuard<'a, ()>,
}

impl Journal {
    /// Begins a write of several records.
    pub fn batch(&self) -> Batch<'_> {
        Batch {
            journal: self,
            bytes: Vec::new(),
            _turn: self.appending.lock(),
        }
    }

    /// Writes one record.
    pub fn append(&self, payload: &[u8]) -> Result<()> {
        let mut batch = self.batch();
        batch.push(payload)?;
        batch.write()
    }

    /// Returns once every record written so far would survive a power cut. If it
    /// fails, those that were not durable are taken back, and no more can be written.
    pub fn sync(&self) -> Result<()> {
        let mut committed = self.committed.lock();
        self.check_usable()?;
        let end = self.end();
        if end > *committed {
            if let Err(cause) = self.file.sync_data() {
                self.has_failed.store(true, Ordering::SeqCst);
                let _ = self.cut(*committed);
                return Err(JournalError::io(&self.path, cause));
            }
            *committed = end;
            // If this is lost or late, the older header is still true.
            let _ = self.write_header(end);
        }
        Ok(())
    }

    /// Makes a new journal durable, header and all, before it is given its name.
    pub fn seal(&self) -> Result<()> {
        self.sync()?;
        self.file.sync_all().at(&self.path)
    }

    /// Seals a new journal, and puts it in the place of any file at `path`.
    /// An error leaves that file as it was.
    pub fn install(mut self, path: &Path) -> Result<Self> {
        self.seal()?;
        os::replace_file(&self.path, path).at(path)?;
        path.clone_into(&mut self.path);
        let folder = path.parent().unwrap_or(path);
        // A power cut could bring the former file back, without what is appended to this one.
        *self.has_failed.get_mut() = os::sync_folder(folder).is_err();
        Ok(self)
    }

    /// Durably gives the file another version, and closes it.
    pub fn stamp(mut self, version: u32) -> Result<()> {
        self.version = version;
        self.write_header(*self.committed.lock()).at(&self.path)?;
        self.seal()
    }

    /// Takes back the records from `offset` on, durably.
    pub fn truncate(&self, offset: u64) -> Result<()> {
        let mut committed = self.committed.lock();
        *committed = offset.min(*committed);
        if offset < self.end() {
            self.write_header(*committed).at(&self.path)?;
            // A header that counts more than the file holds would be damage.
            let synced = self.file.sync_data();
            self.cut(offset).and(synced).at(&self.path)?;
        }
        Ok(())
    }

    /// Overwrites records with zeros, durably, and says how many bytes they take.
    /// No other record moves. After a crash each is whole or reads as erased, and
    /// erasing it again finishes the work. Nobody may be reading them.
    pub fn erase(&self, offsets: &[u64]) -> Result<u64> {
        if offsets.is_empty() {
            return Ok(0);
        }
        let mut spans = Vec::new();
        for &offset in offsets {
            let end = self.next_of(&mut Reader::one(&self.file, offset, self.end()))?;
            spans.push(offset..end.end());
        }
        let overwrite = || -> io::Result<()> {
            for span in &spans {
                os::write_at(&self.file, span.start, &ERASED)?;
            }
            self.file.sync_data()?;
            for span in &spans {
                let start = span.start + CHECKSUM_AT as u64;
                os::write_at(&self.file, start, &vec![0; (span.end - start) as usize])?;
            }
            self.file.sync_data()
        };
        overwrite().at(&self.path)?;
        Ok(spans.iter().map(|span| span.end - span.start).sum())
    }

    fn cut(&self, offset: u64) -> io::Result<()> {
        let _turn = self.appending.lock();
        self.end.store(offset, Ordering::Release);
        self.file.set_len(offset)?;
        self.file.sync_data()
    }

    fn write_header(&self, committed: u64) -> io::Result<()> {
        let header = Header {
            version: self.version,
            generation: self.generation,
            committed,
        };
        header.write(&self.file, self.kind)
    }

    /// Fails if the disk has no space for another write, beyond any reserve.
    pub(crate) fn check_free_space(&self, keeps_reserve: bool) -> Result<()> {
        let reserved_bytes = if keeps_reserve { RESERVED_BYTES } else { 0 };
        match os::free_bytes(&self.file) {
            Some(free) if free <= reserved_bytes => Err(JournalError::DiskFull(self.path.clone())),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_usable(&self) -> Result<()> {
        if self.has_failed.load(Ordering::SeqCst) {
            let cause = io::Error::other("an earlier write did not reach the disk; start again");
            return Err(JournalError::io(&self.path, cause));
        }
        Ok(())
    }
}

impl Batch<'_> {
    /// Adds a record, and says at what offset it will be.
    pub fn push(&mut self, payload: &[u8]) -> Result<u64> {
        if payload.len() > record::MAX_PAYLOAD_BYTES {
            let limit = record::MAX_PAYLOAD_BYTES >> 20;
            let cause = io::Error::other(format!("one write is past the limit of {limit} MiB"));
            return Err(JournalError::io(&self.journal.path, cause));
        }
        let offset = self.journal.end() + self.bytes.len() as u64;
        self.bytes.extend(record::frame(offset, payload));
        self.bytes.extend(payload);
        Ok(offset)
    }

    /// The size of the records that have not been written yet.
    pub(crate) fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    /// Writes all of the records or none, unless that would nearly fill the disk.
    pub fn write(self) -> Result<()> {
        let length = self.bytes.len() as u64;
        // What goes into a journal must fit in an index too.
        let is_short = |free| free < 2 * length + RESERVED_BYTES;
        if length > 0 && os::free_bytes(&self.journal.file).is_some_and(is_short) {
            return Err(JournalError::DiskFull(self.journal.path.clone()));
        }
        self.write_into_reserve()
    }

    /// Like [`Self::write`], for what the last free space is kept for.
    pub fn write_into_reserve(mut self) -> Result<()> {
        self.write_pending()
    }

    /// Writes the records pushed so far, and keeps the journal locked for more. Drop the
    /// batch before a sync, which takes that lock if it fails.
    pub(crate) fn write_pending(&mut self) -> Result<()> {
        let Journal { file, path, .. } = self.journal;
        self.journal.check_usable()?;
        let start = self.journal.end();
        let written = os::write_at(file, start, &self.bytes);
        written
            .inspect_err(|_| drop(file.set_len(start)))
            .at(path)?;
        let end = start + self.bytes.len() as u64;
        self.journal.end.store(end, Ordering::Release);
        self.bytes.clear();
        Ok(())
    }
}
