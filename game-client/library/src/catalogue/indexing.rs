//! Opens an index, and brings it up to date with the journal.

use std::path::Path;

use outrigger_host::journal::{Access, Journal, JournalError};
use parking_lot::Mutex;
use prost::Message;

use super::commit::Commit;
use super::prepare::{Derived, Prepared, prepare};
use super::rows::{self, Head, Original};
use super::table::Table;
use super::{COMMIT_BYTES, COMMIT_FILES, Catalogue};
use crate::error::{Error, Result};
use crate::kinds;
use crate::workers::map_in_order;

pub const PACKED_FILE: &str = "packed";

impl Catalogue {
    /// Opens the index in a folder, and adds to it whatever the journal has beyond it.
    /// `access` is the journal's.
    pub fn open(originals: Journal, access: Access, index: &Path) -> Result<Self> {
        let (table, path) = (Table::open(index)?, index.join(PACKED_FILE));
        let packed = match table.get::<Head>(rows::HEAD)? {
            Some(_) => Journal::open(&path, kinds::PACKED, Access::ReadWrite)?,
            None => start_index(&originals, &path, &table)?,
        };
        let catalogue = Self::checked(originals, access, packed, table)?;
        // What lies beyond is about to be written again, and a removal would miss this copy.
        catalogue.packed.truncate(catalogue.head()?.packed_end)?;
        catalogue.catch_up()?;
        catalogue.clear_traces()?;
        if access == Access::ReadWrite {
            catalogue.number_the_rest()?;
        }
        Ok(catalogue)
    }

    /// Opens an index that is up to date and must not change, with a copy of sled in `scratch`.
    pub fn open_read_only(originals: Journal, index: &Path, scratch: &Path) -> Result<Self> {
        Table::copy_files(index, scratch)?;
        let packed = Journal::open(&index.join(PACKED_FILE), kinds::PACKED, Access::ReadOnly)?;
        let catalogue = Self::checked(originals, Access::ReadOnly, packed, Table::open(scratch)?)?;
        match catalogue.head()?.offset == catalogue.originals.end() {
            true => Ok(catalogue),
            false => Err(Error::Index("it is behind the journal".to_owned())),
        }
    }

    fn checked(originals: Journal, access: Access, packed: Journal, table: Table) -> Result<Self> {
        let catalogue = Self {
            originals,
            access,
            packed,
            table,
            writing: Mutex::default(),
        };
        let (head, packed) = (catalogue.head()?, &catalogue.packed);
        if head.originals_generation != catalogue.originals.generation()
            || (head.packed_generation, kinds::VERSION) != (packed.generation(), packed.version())
            || head.offset > catalogue.originals.end()
            || head.packed_end > packed.end()
        {
            return Err(Error::Index("it belongs to other journals".to_owned()));
        }
        Ok(catalogue)
    }

    pub(super) fn catch_up(&self) -> Result<()> {
        let (start, end) = (self.head()?.offset, self.originals.end());
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for record in self.originals.records_from(start) {
            let record = record?;
            let original: Original = self.originals.decode(&record)?;
            if let Some(removal) = &original.removal {
                self.index(std::mem::take(&mut batch), record.offset)?;
                self.carry_out(removal, record.end())?;
                continue;
            }
            bytes += record.payload.len();
            batch.push((record.offset, original));
            if bytes >= COMMIT_BYTES || batch.len() >= COMMIT_FILES {
                self.index(std::mem::take(&mut batch), record.end())?;
                bytes = 0;
            }
        }
        self.index(batch, end)
    }

    /// Indexes files of the journal, which are all that it has up to `end`.
    fn index(&self, batch: Vec<(u64, Original)>, end: u64) -> Result<()> {
        if self.head()?.offset == end {
            return Ok(());
        }
        let read = |(): &mut (), (_, original): &(u64, Original)| read_again(original);
        let readings: Vec<_> = map_in_order(&batch, read, |files| files.collect());
        let mut commit = Commit::begin(self)?;
        for ((offset, original), (digest, derived)) in batch.into_iter().zip(readings) {
            commit.add(&mut Prepared {
                original,
                digest,
                offset: Some(offset),
                derived,
            })?;
        }
        commit.finish(Some(end))?;
        self.renew_table_if_grown();
        Ok(())
    }

    /// Imports again the files that hold a chart which an earlier build refused.
    fn number_the_rest(&self) -> Result<()> {
        let mut offsets: Vec<u64> = self.table.range(rows::all(rows::UNNUMBERED))?;
        offsets.sort_unstable();
        for offset in offsets {
            let original: Original = self.originals.decode(&self.originals.read(offset)?)?;
            let (digest, derived) = read_again(&original);
            self.add(&mut [Prepared {
                original,
                digest,
                offset: None,
                derived,
            }])?;
        }
        Ok(())
    }
}

/// A file that this build refuses gives nothing, but keeps its place and its ids.
fn read_again(original: &Original) -> (u128, Derived) {
    let kept: Vec<usize> = original.chart_ids.keys().map(|&it| it as usize).collect();
    match prepare(&original.name, &original.bytes, &kept).usable.pop() {
        Some(file) => (file.digest, file.derived),
        None => (0, Derived::Charts(Vec::new())),
    }
}

/// Begins an index of nothing, and returns its packed file.
fn start_index(originals: &Journal, packed: &Path, table: &Table) -> Result<Journal> {
    if !table.is_empty() {
        return Err(Error::Index("its first row is missing".to_owned()));
    }
    let former = Journal::open(packed, kinds::PACKED, Access::ReadOnly);
    if let Err(newer @ JournalError::Newer { .. }) = former {
        return Err(newer.into());
    }
    let packed = Journal::create(packed, kinds::PACKED)?;
    let head = Head {
        originals_generation: originals.generation(),
        packed_generation: packed.generation(),
        offset: Journal::START,
        packed_end: Journal::START,
        ..Head::default()
    };
    table.write([(rows::HEAD.to_vec(), Some(head.encode_to_vec()))].into())?;
    Ok(packed)
}
