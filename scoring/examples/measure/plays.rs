//! Pairs replays with their charts.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use outrigger_scoring::formats::{self, Contents, Format};
use outrigger_scoring::{Chart, Judgement, PackedReplay, PlayInfo, Scorer};
use walkdir::WalkDir;

/// A finished play with a header, which can be judged.
pub struct Play {
    pub file: File,
    pub chart: Arc<Chart>,
    packed: Vec<u8>,
}

pub struct File {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Play {
    pub fn replay(&self) -> PackedReplay<'_> {
        PackedReplay::read(&self.packed).expect("it was packed by this build")
    }
}

/// The plays in a folder, at any depth.
pub fn load(folder: &Path) -> Result<Vec<Play>, Box<dyn Error>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        let format = Format::of(&path.to_string_lossy()).filter(|_| path.is_file());
        if matches!(format, Some(Format::Osr | Format::Osu | Format::Osz)) {
            let bytes = std::fs::read(&path)?;
            files.push(File { path, bytes });
        }
    }
    pair(files)
}

/// Plays of one chart come together. Replays that are left out are counted on stderr.
pub fn pair(files: Vec<File>) -> Result<Vec<Play>, Box<dyn Error>> {
    let mut charts = HashMap::new();
    let mut replays = Vec::new();
    let mut found = 0;
    for file in files {
        let name = file.path.to_string_lossy().into_owned();
        found += usize::from(Format::of(&name) == Some(Format::Osr));
        match formats::read(&name, &file.bytes) {
            Ok(Contents::Replay(replay)) => replays.push((file, replay)),
            Ok(Contents::Charts(read)) => {
                for (file, entry) in read.iter() {
                    let chart = Arc::new(entry.chart.clone());
                    charts.extend(file.md5s(entry).into_iter().map(|md5| (md5, chart.clone())));
                }
            }
            Err(_) => {}
        }
    }
    replays.sort_by(|a, b| a.1.info.chart_md5.cmp(&b.1.info.chart_md5));

    let mut plays = Vec::new();
    for (file, replay) in replays {
        if let Some(chart) = charts.get(&replay.info.chart_md5)
            && replay.info.unreproducible.is_none()
            && is_finished(chart, &replay.info)
        {
            plays.push(Play {
                file,
                chart: chart.clone(),
                packed: replay.pack()?,
            });
        }
    }
    if plays.is_empty() {
        return Err("the folder has no osu!mania replay with its chart".into());
    }
    if found > plays.len() {
        let left_out = found - plays.len();
        eprintln!("{left_out} of {found} replays left out: unreadable, unfinished or chartless");
    }
    Ok(plays)
}

fn is_finished(chart: &Arc<Chart>, info: &PlayInfo) -> bool {
    let even_if_autoplay = PlayInfo {
        autoplay: false,
        ..info.clone()
    };
    Scorer::new(chart.clone(), &Judgement::default(), None).ranks(&even_if_autoplay)
}
