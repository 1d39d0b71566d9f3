//! Charts and plays: their originals in a journal, the forms that judging reads
//! in a second file, and in sled what is where.

mod commit;
mod draft;
mod indexing;
mod prepare;
mod removal;
mod rows;
mod table;

use std::ops::Range;

use outrigger_host::journal::{Access, Journal};
use outrigger_scoring::Chart;
use parking_lot::Mutex;

pub use self::commit::Added;
use self::commit::Commit;
pub use self::indexing::PACKED_FILE;
pub use self::prepare::{Prepared, Reading, digest, prepare};
pub use self::removal::Removed;
use self::rows::Md5Row;
pub use self::rows::{ChartRow, Head, Original, PlayRow, lasting_records};
use self::table::Table;
use crate::error::{Error, Result};

/// How many bytes of originals go into one commit.
pub const COMMIT_BYTES: usize = 16 << 20;
/// How many files go into one commit. A file has about four rows.
pub const COMMIT_FILES: usize = table::ROWS_BETWEEN_FLUSHES / 4;
/// How much removals may leave empty, besides half of what remains.
const SLACK_BYTES: u64 = 2 << 20;

pub struct Catalogue {
    pub originals: Journal,
    access: Access,
    packed: Journal,
    table: Table,
    writing: Mutex<()>,
}

impl Catalogue {
    /// Adds those of up to [`COMMIT_FILES`] files that are new: all of them durably, or none.
    pub fn add(&self, files: &mut [Prepared]) -> Result<Added> {
        let _writing = self.writing.lock();
        // An earlier commit may have failed to take itself back.
        self.catch_up()?;
        let mut commit = Commit::begin(self)?;
        files.iter_mut().try_for_each(|file| commit.add(file))?;
        let added = commit.finish(None)?;
        self.renew_table_if_grown();
        Ok(added)
    }

    /// The rows are safe whether or not it succeeds.
    fn renew_table_if_grown(&self) {
        if self
            .table
            .has_grown(self.originals.end() / 2)
            .unwrap_or(false)
        {
            let _ = self.table.renew();
        }
    }

    /// Whether removals have left so much room that the files should be written anew.
    pub fn is_sparse(&self) -> Result<bool> {
        let (size, kept) = (
            self.originals.end() + self.packed.end(),
            self.head()?.kept_bytes,
        );
        Ok(size > kept + kept / 2 + SLACK_BYTES)
    }

    /// Whether these very bytes are known, which spares reading them.
    pub fn has_file(&self, bytes: &[u8]) -> Result<bool> {
        let digest = digest(bytes);
        let (replay_id, check) = commit::identify(digest);
        let play: Option<PlayRow> = self.table.get(&rows::replay_key(replay_id))?;
        let key = rows::digest_key(&digest.to_be_bytes());
        Ok(play.is_some_and(|play| play.check == check) || self.table.get::<()>(&key)?.is_some())
    }

    pub fn head(&self) -> Result<Head> {
        let head = self.table.get(rows::HEAD)?;
        head.ok_or_else(|| Error::Index("its first row is missing".to_owned()))
    }

    pub fn chart_rows(&self) -> Result<Vec<ChartRow>> {
        self.table.range(rows::all(rows::CHARTS))
    }

    pub fn chart_row(&self, chart_id: u64) -> Result<ChartRow> {
        let row = self.table.get(&rows::chart_key(chart_id))?;
        row.ok_or(Error::UnknownChart(chart_id))
    }

    pub fn chart(&self, row: &ChartRow) -> Result<Chart> {
        Ok(Chart::unpack(&self.packed_chart(row)?)?)
    }

    pub fn packed_chart(&self, row: &ChartRow) -> Result<Vec<u8>> {
        Ok(self.packed.read(row.packed)?.payload)
    }

    pub fn chart_named(&self, md5: &str) -> Result<Option<u64>> {
        let row: Option<Md5Row> = self.table.get(&rows::md5_key(md5))?;
        Ok(row.and_then(|row| row.chart_id))
    }

    /// The chart's plays whose originals lie at these offsets.
    pub fn plays(&self, chart: &ChartRow, offsets: Range<u64>) -> Result<Vec<PlayRow>> {
        let mut plays = Vec::new();
        for md5 in &chart.md5s {
            let keys = rows::play_key(md5, offsets.start)..rows::play_key(md5, offsets.end);
            plays.extend(self.table.range::<PlayRow>(keys)?);
        }
        Ok(plays)
    }

    pub fn play_row(&self, replay_id: u64) -> Result<PlayRow> {
        let row = self.table.get(&rows::replay_key(replay_id))?;
        row.ok_or(Error::UnknownReplay(replay_id))
    }

    pub fn packed_play(&self, row: &PlayRow) -> Result<Vec<u8>> {
        Ok(self.packed.read(row.packed)?.payload)
    }
}
