//! Adds files to the packed file and the journal and, once both are durable, to sled.

use std::collections::{BTreeMap, BTreeSet};

use outrigger_host::journal::Batch;
use prost::Message;

use super::Catalogue;
use super::draft::Draft;
use super::prepare::{Derived, Prepared, PreparedChart};
use super::rows::{self, ChartRow, FileRow, PlayRow};
use crate::Imported;
use crate::error::Result;

/// The greatest integer that JavaScript holds exactly.
const MAX_ID: u64 = (1 << 53) - 1;

/// What a commit did.
#[derive(Default)]
pub struct Added {
    /// For each file, in order.
    pub files: Vec<Imported>,
    pub new_charts: Vec<u64>,
    pub new_plays: u32,
    pub charts_with_new_plays: BTreeSet<u64>,
}

impl Added {
    pub fn extend(&mut self, later: Self) {
        self.files.extend(later.files);
        self.new_charts.extend(later.new_charts);
        self.new_plays += later.new_plays;
        (self.charts_with_new_plays).extend(later.charts_with_new_plays);
    }
}

pub(super) struct Commit<'a> {
    catalogue: &'a Catalogue,
    originals: Batch<'a>,
    packed: Batch<'a>,
    draft: Draft<'a>,
    added: Added,
}

impl<'a> Commit<'a> {
    pub fn begin(catalogue: &'a Catalogue) -> Result<Self> {
        Ok(Self {
            catalogue,
            originals: catalogue.originals.batch(),
            packed: catalogue.packed.batch(),
            draft: Draft::begin(catalogue)?,
            added: Added::default(),
        })
    }

    pub fn add(&mut self, file: &mut Prepared) -> Result<()> {
        if file.offset.is_none() {
            self.number_charts(file)?;
        }
        let imported = match &file.derived {
            Derived::Play { md5, packed } => self.add_play(file, md5, packed)?,
            Derived::Charts(charts) => self.add_charts(file, charts)?,
        };
        self.added.files.push(imported);
        Ok(())
    }

    /// Writes it all or, even after a restart, none of it. The index then stands
    /// at `offset`, or else at the journal's end.
    pub fn finish(mut self, offset: Option<u64>) -> Result<Added> {
        let Catalogue {
            originals, packed, ..
        } = self.catalogue;
        let (originals_end, packed_end) = (originals.end(), packed.end());
        let write = || -> Result<Added> {
            self.originals.write()?;
            self.packed.write_into_reserve()?;
            originals.sync()?;
            packed.sync()?;
            self.draft.head.offset = offset.unwrap_or(originals.end());
            self.draft.head.packed_end = packed.end();
            self.draft.save()?;
            Ok(self.added)
        };
        write().inspect_err(|_| {
            let _ = originals.truncate(originals_end);
            let _ = packed.truncate(packed_end);
        })
    }

    /// Gives each chart of a file that is being imported an id.
    fn number_charts(&mut self, file: &mut Prepared) -> Result<()> {
        let Derived::Charts(charts) = &file.derived else {
            return Ok(());
        };
        let (mut ids, mut last) = (BTreeMap::new(), self.draft.head.last_chart_id);
        for chart in charts {
            let mut known = None;
            for md5 in &chart.md5s {
                known = known.or(self.draft.md5_row(md5)?.chart_id);
            }
            last += u64::from(known.is_none());
            ids.insert(chart.index, known.unwrap_or(last));
        }
        file.original.chart_ids = ids;
        Ok(())
    }

    fn add_charts(&mut self, file: &Prepared, charts: &[PreparedChart]) -> Result<Imported> {
        let (ids, digest) = (&file.original.chart_ids, file.digest.to_be_bytes());
        let head = &mut self.draft.head;
        head.last_chart_id = ids.values().copied().fold(head.last_chart_id, u64::max);
        let mut is_new = file.offset.is_some();
        for md5 in charts.iter().flat_map(|chart| &chart.md5s) {
            is_new |= self.draft.md5_row(md5)?.chart_id.is_none();
        }
        let original = is_new.then(|| self.keep(file)).transpose()?;
        let mut chart_ids = Vec::new();
        for chart in charts {
            if let Some(&chart_id) = ids.get(&chart.index) {
                self.add_chart(chart, chart_id, original, &digest)?;
                chart_ids.push(chart_id);
            }
        }
        if let Some(original) = original {
            let chart_ids = chart_ids.clone();
            (self.draft).put(rows::file_key(original), &FileRow { chart_ids });
        }
        // The next id may be a later file's, so a chart that an earlier build refused must wait.
        match original.filter(|_| chart_ids.len() < charts.len()) {
            Some(original) => self.draft.put(rows::unnumbered_key(&digest), &original),
            None => {
                if self
                    .draft
                    .get::<u64>(&rows::unnumbered_key(&digest))?
                    .is_some()
                {
                    self.draft.remove(rows::unnumbered_key(&digest));
                }
                self.draft.put(rows::digest_key(&digest), &());
            }
        }
        Ok(Imported {
            chart_ids,
            replay_id: None,
            is_new,
        })
    }

    fn add_chart(
        &mut self,
        chart: &PreparedChart,
        chart_id: u64,
        original: Option<u64>,
        digest: &[u8],
    ) -> Result<()> {
        let mut row = match self.draft.get(&rows::chart_key(chart_id))? {
            Some(row) => row,
            None => {
                self.draft.head.charts += 1;
                self.added.new_charts.push(chart_id);
                ChartRow {
                    info: chart.info.clone(),
                    packed: self.keep_packed(&chart.packed)?,
                    ..ChartRow::default()
                }
            }
        };
        row.info.chart_id = chart_id;
        row.originals.extend(original);
        if !row.digests.iter().any(|known| known == digest) {
            row.digests.push(digest.to_vec());
        }
        for md5 in &chart.md5s {
            let mut named = self.draft.md5_row(md5)?;
            if named.chart_id.is_none() {
                named.chart_id = Some(chart_id);
                row.md5s.push(md5.clone());
                row.info.plays += named.plays;
                self.draft.head.plays_waiting -= named.plays;
                if named.plays > 0 {
                    self.added.charts_with_new_plays.insert(chart_id);
                }
                self.draft.put(rows::md5_key(md5), &named);
            }
        }
        self.draft.put(rows::chart_key(chart_id), &row);
        Ok(())
    }

    fn add_play(&mut self, file: &Prepared, md5: &str, packed: &[u8]) -> Result<Imported> {
        let (mut replay_id, check) = identify(file.digest);
        let is_new = loop {
            match self.draft.get::<PlayRow>(&rows::replay_key(replay_id))? {
                Some(other) if other.check != check => replay_id = replay_id % MAX_ID + 1,
                same => break same.is_none(),
            }
        };
        if is_new {
            let mut row = PlayRow {
                replay_id,
                original: self.keep(file)?,
                packed: self.keep_packed(packed)?,
                recorded: file.original.recorded,
                check,
                md5: None,
            };
            self.draft.put(rows::play_key(md5, row.original), &row);
            row.md5 = Some(md5.to_owned());
            self.draft.put(rows::replay_key(replay_id), &row);
            let chart_id = self.draft.count_play(md5, 1)?;
            self.added.new_plays += 1;
            self.added.charts_with_new_plays.extend(chart_id);
        }
        Ok(Imported {
            chart_ids: self.draft.md5_row(md5)?.chart_id.into_iter().collect(),
            replay_id: Some(replay_id),
            is_new,
        })
    }

    /// The file's offset in the journal, where it is put unless it came from there.
    fn keep(&mut self, file: &Prepared) -> Result<u64> {
        self.draft.head.kept_bytes += rows::stored_bytes(file.original.encoded_len());
        match file.offset {
            Some(offset) => Ok(offset),
            None => Ok(self.originals.push(&file.original.encode_to_vec())?),
        }
    }

    fn keep_packed(&mut self, packed: &[u8]) -> Result<u64> {
        self.draft.head.kept_bytes += rows::stored_bytes(packed.len());
        Ok(self.packed.push(packed)?)
    }
}

/// A play's id and [`PlayRow::check`]. The id breaks ties in a ranking, so it
/// comes from the play itself and not from the order of import.
pub(super) fn identify(digest: u128) -> (u64, u64) {
    (digest as u64 % MAX_ID + 1, (digest >> 64) as u64)
}
