//! Small charts, plays and libraries.

use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use outrigger_host::{Change, Library, LibraryChange, Ranking, RankingRequest, Store};
use outrigger_library::SledLibrary;
use outrigger_library::scoring::formats::{file_md5, write_osr, write_osu};
use outrigger_library::scoring::synthetic::{Bot, ChartPlan};
use outrigger_library::scoring::{Chart, Judgement, Replay, calculator_in_force};
use outrigger_proto::v1::{ChartInfo, ImportProgress};
use tempfile::TempDir;

pub fn folder() -> TempDir {
    TempDir::new().unwrap()
}

pub fn open(dir: impl AsRef<Path>) -> Arc<SledLibrary> {
    SledLibrary::open(dir).unwrap()
}

pub fn chart(seed: u64) -> Chart {
    let plan = ChartPlan {
        title: format!("Song {seed}"),
        notes: 40,
        seed,
        ..ChartPlan::default()
    };
    plan.generate()
}

pub fn play(chart: &Chart, seed: u64) -> Replay {
    let error_ms = (seed % 5 * 12) as f64;
    let mut replay = Bot::new(&format!("Bot {seed}"), error_ms, seed).play(chart);
    replay.info.chart_md5 = file_md5(&write_osu(chart));
    replay
}

/// Writes charts `seeds`, each with `plays` replays.
pub fn write_files(dir: &Path, seeds: std::ops::Range<u64>, plays: u64) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut write = |name: String, bytes: Vec<u8>| {
        fs::write(dir.join(&name), bytes).unwrap();
        paths.push(dir.join(name));
    };
    for seed in seeds {
        let chart = chart(seed);
        write(format!("{seed}.osu"), write_osu(&chart));
        for number in 0..plays {
            let mut replay = play(&chart, number);
            // The bots that make no error then tie in all but their ids.
            replay.info.played_at_ms = 1_700_000_000_000;
            write(format!("{seed}-{number}.osr"), write_osr(&replay).unwrap());
        }
    }
    paths
}

/// The totals, with every problem.
pub fn import(library: &SledLibrary, paths: &[PathBuf]) -> ImportProgress {
    let mut problems = Vec::new();
    let totals = library.import(paths, &mut |progress| {
        problems.extend(progress.problems.clone());
        ControlFlow::Continue(())
    });
    ImportProgress {
        problems,
        ..totals.unwrap()
    }
}

pub fn request(chart_id: u64, judgement: &str) -> RankingRequest {
    let judgement = Judgement::built_in(judgement).unwrap();
    RankingRequest {
        chart_id,
        offset: 0,
        limit: u32::MAX,
        judgement: Arc::new(judgement.clone()),
        calculator: calculator_in_force(judgement, None),
    }
}

pub fn ranking(library: &SledLibrary, chart_id: u64) -> Ranking {
    library.ranking(&request(chart_id, "osu-v1")).unwrap()
}

pub fn set(key: &str, value: impl Into<Vec<u8>>) -> Change {
    Change {
        key: key.into(),
        value: Some(value.into()),
    }
}

pub fn values(store: &dyn Store, prefix: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)> {
    let mut values = Vec::new();
    let mut visit = |key: &[u8], value: &[u8]| values.push((key.to_vec(), value.to_vec()));
    store.scan(prefix, &mut visit).unwrap();
    values
}

/// All that a library can be asked.
#[derive(Debug, PartialEq)]
pub struct Contents {
    pub charts: Vec<(ChartInfo, Ranking)>,
    pub values: Vec<(Vec<u8>, Vec<u8>)>,
}

pub fn contents(library: &SledLibrary) -> Contents {
    let ranked = |info: &ChartInfo| (info.clone(), ranking(library, info.chart_id));
    Contents {
        charts: library.charts().unwrap().iter().map(ranked).collect(),
        values: values(library, b""),
    }
}

/// Makes a closed library with some of everything.
pub fn fill(dir: &Path) -> Contents {
    let (library, files) = (open(dir), folder());
    // Out of order, so that a rebuild cannot find the ids by sorting.
    library.add_chart(&chart(9)).unwrap();
    import(&library, &write_files(files.path(), 0..2, 3));
    library.record(1, play(&chart(9), 1)).unwrap();
    for key in ["first", "second", "third"] {
        library.write(vec![set(key, key.repeat(20))]).unwrap();
    }
    library.flush().unwrap();
    contents(&library)
}

/// The bytes of every file under `dir`, by relative path.
pub fn files_in(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(dir).into_iter().map(Result::unwrap);
    let read = |path: &Path| {
        (
            path.strip_prefix(dir).unwrap().into(),
            fs::read(path).unwrap(),
        )
    };
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|entry| read(entry.path())).collect()
}

pub fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

pub fn bytes_in(dir: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(dir).into_iter().flatten();
    let sizes = entries.filter_map(|entry| entry.metadata().ok());
    sizes.map(|metadata| metadata.len()).sum()
}

/// Whether any file under `dir` has this text in it.
pub fn holds(dir: &Path, text: &str) -> bool {
    let has_text = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains(text);
    files_in(dir).values().any(has_text)
}

pub fn watch(library: &SledLibrary) -> mpsc::Receiver<LibraryChange> {
    let (sender, changes) = mpsc::channel();
    library.watch(Box::new(move |change| drop(sender.send(change))));
    changes
}
