//! Brings files and folders into the library.

mod problems;
mod sources;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use outrigger_proto::v1::ImportProgress;
use outrigger_scoring::Chart;
use outrigger_scoring::formats::{self, FormatError};

use self::problems::{note_refusal, note_unloadable};
use self::sources::Source;
pub use self::sources::load_file;
use crate::catalogue::{COMMIT_BYTES, Prepared, Reading, prepare};
use crate::error::Result;
use crate::library::SledLibrary;
use crate::workers::map_in_order;

/// The most work that an interruption wastes, and the pace of progress reports.
const REPORT_INTERVAL: Duration = Duration::from_millis(250);

/// What the library knows a file as.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Imported {
    /// The file's charts, or a play's chart unless that is still to come.
    pub chart_ids: Vec<u64>,
    /// The play, if the file is one.
    pub replay_id: Option<u64>,
    /// The library did not have it before.
    pub is_new: bool,
}

/// Is told how far an import has come, and may stop it.
type Report<'a> = &'a mut dyn FnMut(&ImportProgress) -> ControlFlow<()>;

enum Loaded {
    /// The library has these very bytes.
    Known,
    Read(Reading),
    Failed(FormatError),
}

impl SledLibrary {
    /// Imports files, and what folders hold at any depth. A file that cannot be
    /// used is reported and the rest go in; an error is the library's own.
    ///
    /// All that `report` is told of is durable, and it may stop the import.
    /// The result has the totals, with no problems left to tell.
    pub fn import(&self, paths: &[PathBuf], report: Report) -> Result<ImportProgress> {
        self.folder.check_writable()?;
        let mut progress = ImportProgress::default();
        let Some(sources) = sources::find(paths, &mut progress, report) else {
            return Ok(progress);
        };
        let read = |(): &mut (), source: &Source| self.read_source(&source.path);
        map_in_order(&sources, read, |readings| {
            let mut readings = sources.iter().zip(readings);
            loop {
                self.import_some(&mut readings, &mut progress)?;
                let flow = report(&progress);
                progress.problems.clear();
                if flow.is_break() || progress.files_done == progress.files {
                    return Ok(progress);
                }
            }
        })
    }

    /// Imports one file from memory: all of it or none. `name` decides the format.
    pub fn import_bytes(&self, name: &str, bytes: &[u8]) -> Result<Imported> {
        let files = self.add(&mut prepare_whole(name, bytes)?)?.files;
        Ok(files
            .into_iter()
            .fold(Imported::default(), |mut all, file| {
                all.chart_ids.extend(file.chart_ids);
                all.replay_id = file.replay_id;
                all.is_new |= file.is_new;
                all
            }))
    }

    /// Adds a chart that the game made, as an `.osu` file, and returns its id.
    pub fn add_chart(&self, chart: &Chart) -> Result<u64> {
        Ok(self.add_charts(std::slice::from_ref(chart))?[0])
    }

    /// Like [`add_chart`](Self::add_chart), but waits for the disk far less often.
    pub fn add_charts(&self, charts: &[Chart]) -> Result<Vec<u64>> {
        let mut files = Vec::new();
        for chart in charts {
            files.extend(prepare_whole("chart.osu", &formats::write_osu(chart))?);
        }
        let files = self.add(&mut files)?.files.into_iter();
        Ok(files.flat_map(|file| file.chart_ids).collect())
    }

    /// Takes files until a commit is due, and makes it.
    fn import_some<'a>(
        &self,
        readings: impl Iterator<Item = (&'a Source, Result<Loaded>)>,
        progress: &mut ImportProgress,
    ) -> Result<()> {
        let started = Instant::now();
        let (mut files, mut counts, mut bytes) = (Vec::new(), Vec::new(), 0);
        for (source, reading) in readings {
            progress.files_done += 1;
            match reading? {
                Loaded::Known => progress.already_present += 1,
                Loaded::Failed(error) => note_unloadable(progress, &error),
                Loaded::Read(Reading { usable, refused }) => {
                    for error in refused {
                        note_refusal(progress, &error, !source.named, !usable.is_empty());
                    }
                    bytes += usable.iter().map(Prepared::bytes).sum::<usize>();
                    counts.push(usable.len());
                    files.extend(usable);
                }
            }
            if bytes >= COMMIT_BYTES || started.elapsed() >= REPORT_INTERVAL {
                break;
            }
        }
        let added = self.add(&mut files)?;
        progress.charts_added += added.new_charts.len() as u32;
        progress.plays_added += added.new_plays;
        let mut outcomes = added.files.iter();
        for count in counts.into_iter().filter(|&count| count > 0) {
            let new = outcomes.by_ref().take(count).filter(|file| file.is_new);
            progress.already_present += u32::from(new.count() == 0);
        }
        progress.plays_waiting = self.with_disk(|disk| disk.catalogue.head())?.plays_waiting;
        Ok(())
    }

    fn read_source(&self, path: &Path) -> Result<Loaded> {
        Ok(match load_file(path) {
            Ok(bytes) if self.with_disk(|disk| disk.catalogue.has_file(&bytes))? => Loaded::Known,
            Ok(bytes) => Loaded::Read(prepare(&path.to_string_lossy(), &bytes, &[])),
            Err(error) => Loaded::Failed(error),
        })
    }
}

/// A file of which no part is refused.
pub fn prepare_whole(name: &str, bytes: &[u8]) -> Result<Vec<Prepared>> {
    let Reading { usable, refused } = prepare(name, bytes, &[]);
    let refusal = refused.into_iter().next();
    refusal.map_or(Ok(usable), |error| Err(error.into()))
}
