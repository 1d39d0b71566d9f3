//! Takes charts and plays off the disk.
//!
//! A removal is first noted in the journal, and then carried out as that note is indexed.
//! Carrying it out again is harmless, so the start after a crash finishes it.

use std::collections::BTreeSet;

use outrigger_host::journal::Access;
use prost::Message;

use super::Catalogue;
use super::draft::Draft;
use super::rows::{self, ChartRow, FileRow, Original, PlayRow, Removal};
use super::table::ROWS_BETWEEN_FLUSHES;
use crate::error::Result;

/// What a removal did.
#[derive(Default)]
pub struct Removed {
    pub chart_ids: Vec<u64>,
    pub plays: u32,
    /// Charts that remain, with fewer plays.
    pub charts_with_fewer_plays: BTreeSet<u64>,
    /// Files that stay, for the sake of their other charts.
    pub shared_files: BTreeSet<u64>,
}

struct Remover<'a> {
    catalogue: &'a Catalogue,
    draft: Draft<'a>,
    originals: Vec<u64>,
    packed: Vec<u64>,
    removed: Removed,
}

impl Catalogue {
    /// Removes charts, with their plays, and plays: all of them or, if one is unknown, none.
    pub fn remove(&mut self, chart_ids: &[u64], replay_ids: &[u64]) -> Result<Removed> {
        self.catch_up()?;
        chart_ids
            .iter()
            .try_for_each(|&id| self.chart_row(id).map(drop))?;
        replay_ids
            .iter()
            .try_for_each(|&id| self.play_row(id).map(drop))?;
        let removal = Removal {
            chart_ids: chart_ids.to_vec(),
            replay_ids: replay_ids.to_vec(),
        };
        let note = Original {
            removal: Some(removal.clone()),
            ..Original::default()
        };
        let mut batch = self.originals.batch();
        batch.push(&note.encode_to_vec())?;
        batch.write_into_reserve()?;
        self.originals.sync()?;
        let removed = self.carry_out(&removal, self.originals.end())?;
        self.clear_traces()?;
        Ok(removed)
    }

    pub(super) fn clear_traces(&self) -> Result<()> {
        let mut draft = Draft::begin(self)?;
        if std::mem::take(&mut draft.head.has_traces) {
            self.table.renew()?;
            draft.save()?;
        }
        Ok(())
    }

    /// The index then stands at `end`, where the removal's note ends.
    pub(super) fn carry_out(&self, removal: &Removal, end: u64) -> Result<Removed> {
        let mut remover = Remover {
            catalogue: self,
            draft: Draft::begin(self)?,
            originals: Vec::new(),
            packed: Vec::new(),
            removed: Removed::default(),
        };
        for &replay_id in &removal.replay_ids {
            remover.remove_play(replay_id)?;
        }
        for &chart_id in &removal.chart_ids {
            remover.remove_chart(chart_id)?;
        }
        let head = &mut remover.draft.head;
        if removal.is_lasting() {
            head.kept_bytes += rows::stored_bytes(removal.encoded_len());
        }
        head.offset = end;
        remover.save()?;
        Ok(remover.removed)
    }
}

impl Remover<'_> {
    fn remove_chart(&mut self, chart_id: u64) -> Result<()> {
        let head = &mut self.draft.head;
        head.last_chart_id = head.last_chart_id.max(chart_id);
        let key = rows::chart_key(chart_id);
        let Some(chart) = self.draft.get::<ChartRow>(&key)? else {
            return Ok(());
        };
        for play in self.catalogue.plays(&chart, 0..u64::MAX)? {
            self.remove_play(play.replay_id)?;
        }
        for md5 in &chart.md5s {
            self.draft.remove(rows::md5_key(md5));
        }
        for digest in &chart.digests {
            self.draft.remove(rows::digest_key(digest));
        }
        for &original in &chart.originals {
            let key = rows::file_key(original);
            let mut file: FileRow = self.draft.get(&key)?.unwrap_or_default();
            file.chart_ids.retain(|&other| other != chart_id);
            if file.chart_ids.is_empty() {
                self.draft.remove(key);
                self.originals.push(original);
                self.removed.shared_files.remove(&original);
            } else {
                self.draft.put(key, &file);
                self.removed.shared_files.insert(original);
            }
        }
        self.packed.push(chart.packed);
        self.draft.remove(key);
        self.draft.head.charts -= 1;
        self.draft.head.has_traces = true;
        self.removed.chart_ids.push(chart_id);
        self.removed.charts_with_fewer_plays.remove(&chart_id);
        self.save_if_large()
    }

    fn remove_play(&mut self, replay_id: u64) -> Result<()> {
        let Some(play) = self.draft.get::<PlayRow>(&rows::replay_key(replay_id))? else {
            return Ok(());
        };
        let md5 = play.md5.as_deref().unwrap_or_default();
        self.draft.remove(rows::replay_key(replay_id));
        self.draft.remove(rows::play_key(md5, play.original));
        let chart_id = self.draft.count_play(md5, -1)?;
        self.originals.push(play.original);
        self.packed.push(play.packed);
        self.removed.plays += 1;
        self.removed.charts_with_fewer_plays.extend(chart_id);
        self.save_if_large()
    }

    fn save_if_large(&mut self) -> Result<()> {
        match self.draft.changes.len() >= ROWS_BETWEEN_FLUSHES {
            true => self.save(),
            false => Ok(()),
        }
    }

    /// Erases first, since the rows say what there is to erase.
    fn save(&mut self) -> Result<()> {
        let catalogue = self.catalogue;
        let mut erased = catalogue.packed.erase(&std::mem::take(&mut self.packed))?;
        let originals = std::mem::take(&mut self.originals);
        if catalogue.access == Access::ReadWrite {
            erased += catalogue.originals.erase(&originals)?;
        }
        self.draft.head.kept_bytes = self.draft.head.kept_bytes.saturating_sub(erased);
        self.draft.save()
    }
}
