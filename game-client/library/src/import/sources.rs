//! Finds the files to import, and loads them.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use outrigger_proto::v1::ImportProgress;
use outrigger_scoring::formats::{self, Contents, ErrorKind, Format, FormatError};
use walkdir::{DirEntry, WalkDir};

use super::problems::{note_hidden, note_unloadable};
use super::{REPORT_INTERVAL, Report};

pub struct Source {
    pub path: PathBuf,
    /// The player named it, as opposed to its folder.
    pub named: bool,
}

/// Sorted, so that charts are numbered alike whatever order the paths came in.
/// None if `report` stops the search.
pub fn find(
    paths: &[PathBuf],
    progress: &mut ImportProgress,
    report: Report,
) -> Option<Vec<Source>> {
    let (mut sources, mut reported) = (Vec::new(), Instant::now());
    let walk = |path| WalkDir::new(path).follow_links(true);
    progress.is_searching = true;
    for entry in paths.iter().flat_map(walk) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if entry.depth() > 0 && !is_importable(&entry) => {}
            Ok(entry) => sources.push(Source {
                named: entry.depth() == 0,
                path: entry.into_path(),
            }),
            Err(error) => {
                // The error with no cause is a link back to a folder that is being read.
                if let (Some(path), Some(cause)) = (error.path(), error.io_error())
                    && (error.depth() == 0 || format_of(path).is_some() || path.is_dir())
                {
                    note_unloadable(progress, &unreadable(path, cause));
                }
            }
        }
        if reported.elapsed() >= REPORT_INTERVAL {
            (progress.files, reported) = (sources.len() as u32, Instant::now());
            if let ControlFlow::Break(()) = report(progress) {
                return None;
            }
            progress.problems.clear();
        }
    }
    progress.is_searching = false;
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    sources.dedup_by(|a, b| a.path == b.path);
    progress.files = sources.len() as u32;
    drop_hidden(&mut sources, progress);
    Some(sources)
}

/// StepMania reads a song's `.ssc` in place of its `.sm`. It takes a folder for one song, but
/// players also keep loose files together, so the two must share a name or a title.
fn drop_hidden(sources: &mut Vec<Source>, progress: &mut ImportProgress) {
    let folder = |path: &Path| path.parent().map(Path::to_owned);
    let stem = |path: &Path| Some(path.file_stem()?.to_string_lossy().to_lowercase());
    let is_hider = |format| Format::ALL.iter().any(|it| it.hidden_by() == Some(format));
    let mut hiders = HashMap::<_, Vec<PathBuf>>::new();
    for Source { path, .. } in &*sources {
        if let Some(format) = format_of(path).filter(|&format| is_hider(format)) {
            let beside = hiders.entry((folder(path), format)).or_default();
            beside.push(path.clone());
        }
    }
    let mut titles = HashMap::new();
    sources.retain(|Source { path, .. }| {
        let format = format_of(path).and_then(Format::hidden_by);
        let Some(beside) = format.and_then(|format| hiders.get(&(folder(path), format))) else {
            return true;
        };
        let namesake = beside.iter().find(|hider| stem(hider) == stem(path));
        let hider = namesake.or_else(|| {
            let [only] = &beside[..] else { return None };
            let title = titles.entry(only).or_insert_with(|| title_of(only));
            (title.is_some() && *title == title_of(path)).then_some(only)
        });
        hider
            .inspect(|hider| note_hidden(progress, path, hider))
            .is_none()
    });
}

fn title_of(path: &Path) -> Option<String> {
    let bytes = load_file(path).ok()?;
    let Ok(Contents::Charts(charts)) = formats::read(&path.to_string_lossy(), &bytes) else {
        return None;
    };
    let title = charts.iter().next()?.1.chart.metadata.title.to_lowercase();
    (!title.is_empty()).then_some(title)
}

/// Reads a chart or replay file, unless its name, kind or size rules it out.
pub fn load_file(path: &Path) -> Result<Vec<u8>, FormatError> {
    let name = path.to_string_lossy();
    let failed = |cause| unreadable(path, &cause);
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err(failed(io::Error::other("it is not a plain file")));
    }
    let Some(format) = recognise(path).map_err(failed)? else {
        return Err(formats::read(&name, &[]).expect_err("no format has this name"));
    };
    let named = |error| FormatError {
        file: name.into_owned(),
        ..error
    };
    format.check_size(metadata.len()).map_err(named)?;
    fs::read(path).map_err(failed)
}

fn is_importable(entry: &DirEntry) -> bool {
    // macOS leaves a `._` twin beside each file that it copies to a foreign disk.
    let is_twin = entry.file_name().to_string_lossy().starts_with("._");
    let format = match entry.file_type().is_file() {
        true => recognise(entry.path()).unwrap_or_default(),
        // Opening a pipe would wait for its writer.
        false => format_of(entry.path()),
    };
    format.is_some() && !is_twin
}

fn format_of(path: &Path) -> Option<Format> {
    Format::of(&path.to_string_lossy())
}

fn recognise(path: &Path) -> io::Result<Option<Format>> {
    let (name, mut start) = (path.to_string_lossy(), Vec::new());
    if Format::needs_content(&name) {
        let mut file = File::open(path)?.take(Format::START_BYTES as u64);
        file.read_to_end(&mut start)?;
    }
    Ok(Format::recognise(&name, &start))
}

fn unreadable(path: &Path, cause: &io::Error) -> FormatError {
    FormatError {
        file: path.display().to_string(),
        line: None,
        kind: ErrorKind::Unsupported,
        message: format!("cannot be read: {cause}; check the path and its permissions"),
    }
}
