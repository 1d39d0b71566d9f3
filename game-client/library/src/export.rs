//! Gives back the files that were imported or recorded.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::Write;
use std::path::Path;

use outrigger_host::journal::{JournalError, Record};
use outrigger_proto::v1::ExportReport;
use outrigger_scoring::formats::Format;

use crate::catalogue::{Catalogue, Original};
use crate::error::{At, Result};
use crate::library::SledLibrary;

/// Leaves room for a number and an extension in the 255 bytes that a name may have.
const MAX_STEM_BYTES: usize = 230;

impl SledLibrary {
    /// Writes originals to `folder`: these charts with all of their plays and
    /// these plays, or everything if there is no id. No file is replaced; a
    /// name that is taken gets a number.
    pub fn export(
        &self,
        folder: &Path,
        chart_ids: &[u64],
        replay_ids: &[u64],
    ) -> Result<ExportReport> {
        self.with_disk(|disk| {
            let journal = &disk.catalogue.originals;
            let chosen = offsets(&disk.catalogue, chart_ids, replay_ids)?;
            let records: Box<dyn Iterator<Item = Result<Record, JournalError>>> =
                match chosen.is_empty() {
                    true => Box::new(journal.records()),
                    false => Box::new(chosen.into_iter().map(|offset| journal.read(offset))),
                };
            fs::create_dir_all(folder).at(folder)?;
            let mut export = Export {
                folder,
                numbers: HashMap::new(),
                report: ExportReport::default(),
            };
            for record in records {
                let original: Original = journal.decode(&record?)?;
                if original.removal.is_none() {
                    export.write(&original)?;
                }
            }
            Ok(export.report)
        })
    }
}

fn offsets(catalogue: &Catalogue, chart_ids: &[u64], replay_ids: &[u64]) -> Result<BTreeSet<u64>> {
    let mut offsets = BTreeSet::new();
    for &chart_id in chart_ids {
        let chart = catalogue.chart_row(chart_id)?;
        let plays = catalogue.plays(&chart, 0..u64::MAX)?;
        offsets.extend(chart.originals.first());
        offsets.extend(plays.iter().map(|play| play.original));
    }
    for &replay_id in replay_ids {
        offsets.insert(catalogue.play_row(replay_id)?.original);
    }
    Ok(offsets)
}

struct Export<'a> {
    folder: &'a Path,
    /// The last number tried for each name, so that many files of one name take linear time.
    numbers: HashMap<String, u32>,
    report: ExportReport,
}

impl Export<'_> {
    fn write(&mut self, original: &Original) -> Result<()> {
        // The name may come from someone else's backup.
        let is_unsafe = |c: char| c.is_control() || matches!(c, '/' | '\\');
        let name = original.name.replace(is_unsafe, "_");
        let (stem, extension) = name.rsplit_once('.').unwrap_or_else(|| {
            // lazer's files have none, and no other game would take them so.
            let format = Format::recognise(&name, &original.bytes);
            (&name, format.map_or("", Format::extension))
        });
        let mut stem = stem.to_owned();
        while stem.len() > MAX_STEM_BYTES {
            stem.pop();
        }
        let number = self.numbers.entry(name.clone()).or_default();
        let path = loop {
            *number += 1;
            let path = self.folder.join(match *number {
                1 => format!("{stem}.{extension}"),
                number => format!("{stem} ({number}).{extension}"),
            });
            let Ok(taken) = path.symlink_metadata() else {
                break path;
            };
            if taken.len() == original.bytes.len() as u64
                && fs::read(&path).is_ok_and(|bytes| bytes == original.bytes)
            {
                self.report.already_present += 1;
                return Ok(());
            }
        };
        let mut file = fs::File::create_new(&path).at(&path)?;
        let written = file.write_all(&original.bytes).at(&path);
        written.inspect_err(|_| drop(fs::remove_file(&path)))?;
        self.report.written += 1;
        Ok(())
    }
}
