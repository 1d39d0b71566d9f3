//! `outrigger replay --profile`: maps V8's profile of a worker to the mod's source, and reports it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use outrigger_bundler::decode_text;
use outrigger_proto::{Contract, terminal};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::report::say;
use crate::mods::ModSource;
use crate::worker::{Engine, Profiler, file_url, get_location_prefix};

const MAX_ROWS: usize = 10;
const MAX_CODE_CHARACTERS: usize = 72;
const HEADINGS: [&str; 5] = [">ms", ">Share", "Line", "Function", "Code"];

/// One profiled replay.
pub struct ProfileSession {
    profiler: Profiler,
    output_path: PathBuf,
    _directory: TempDir,
}

/// The `Profile` type of the DevTools protocol. Its times are microseconds.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Profile {
    nodes: Vec<Node>,
    start_time: i64,
    end_time: i64,
    samples: Vec<u32>,
    time_deltas: Vec<i64>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: u32,
    call_frame: CallFrame,
    #[serde(default)]
    hit_count: u64,
    #[serde(default)]
    children: Vec<u32>,
    #[serde(default)]
    position_ticks: Vec<LineTicks>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
    script_id: String,
    url: String,
    /// Both start at 0.
    line_number: i32,
    column_number: i32,
}

#[derive(Deserialize, Serialize)]
struct LineTicks {
    /// Starts at 1.
    line: u32,
    ticks: u64,
}

/// A source file of the mod or of one of its libraries.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct SourceFile {
    label: String,
    path: PathBuf,
}

/// One row of the report.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HotSpot {
    file: SourceFile,
    line: u32,
    function_name: String,
    /// The SDK's or the engine's function that the time was spent in. V8 does not give the line of
    /// such a call, so `line` is the caller's first.
    callee_name: Option<String>,
}

impl ProfileSession {
    /// The profile is written to `output_path`, or else to `MOD_ID.cpuprofile`.
    pub fn new(output_path: Option<PathBuf>, mod_id: &str) -> anyhow::Result<Self> {
        let directory = TempDir::with_prefix("outrigger-profile-")?;
        Ok(Self {
            profiler: Profiler {
                directory: dunce::canonicalize(directory.path())?,
            },
            output_path: output_path.unwrap_or_else(|| format!("{mod_id}.cpuprofile").into()),
            _directory: directory,
        })
    }

    pub fn create_engine(&self, contract: &Contract) -> anyhow::Result<Engine> {
        let engine = Engine::deno(contract).context("profiling needs Deno")?;
        Ok(engine.with_profiler(self.profiler.clone()))
    }

    /// Prints the hottest lines, and writes the profile. Call it once the replay has ended.
    pub fn report(&self, source: &ModSource, has_faulted: bool) -> anyhow::Result<()> {
        let json = match fs::read(self.profiler.get_path()) {
            Err(_) if has_faulted => {
                say(
                    "There is no profile, because the mod had to be stopped. With --inspect, a debugger can pause it.",
                );
                return Ok(());
            }
            json => json.context("the engine wrote no profile")?,
        };
        let mut profile: Profile =
            serde_json::from_slice(&json).context("the engine wrote an invalid profile")?;
        let files = map_to_source(&mut profile, source);
        say(format_report(&profile, count_samples(&profile, &files)));
        let path = self.output_path.display();
        fs::write(&self.output_path, serde_json::to_vec(&profile)?)
            .with_context(|| format!("cannot write {path}"))?;
        say(format!(
            "Wrote {path}. Open it in the Performance panel of Chrome's DevTools, or in VS Code."
        ));
        Ok(())
    }
}

/// Replaces the positions in bundles with those in source files. Returns the file of each node that
/// has one, by the node's id.
fn map_to_source(profile: &mut Profile, source: &ModSource) -> HashMap<u32, SourceFile> {
    let mut files = HashMap::new();
    for owner in source.with_libraries() {
        let Some(source_map) = owner.get_code().and_then(|code| code.get_source_map()) else {
            continue;
        };
        let bundle_url = owner.get_module_url();
        for node in (profile.nodes.iter_mut()).filter(|it| it.call_frame.url == bundle_url) {
            let frame = &mut node.call_frame;
            let [line, column] =
                [frame.line_number, frame.column_number].map(|it| it.max(0) as u32 + 1);
            let Some(start) = source_map.find_location(line, column) else {
                continue;
            };
            for ticks in &mut node.position_ticks {
                let location = source_map.find_location(ticks.line, 1);
                let location = location.filter(|it| it.file == start.file);
                ticks.line = location.map_or(start.line, |it| it.line);
            }
            let file = SourceFile {
                label: get_location_prefix(owner, source) + &start.file,
                path: owner.dir.join(&start.file),
            };
            frame.url = file_url(&file.path);
            (frame.line_number, frame.column_number) =
                (start.line as i32 - 1, start.column as i32 - 1);
            files.insert(node.id, file);
        }
    }
    files
}

/// Attributes each sample to the innermost frame that is in `files`, if there is one.
fn count_samples(profile: &Profile, files: &HashMap<u32, SourceFile>) -> BTreeMap<HotSpot, u64> {
    let parents: HashMap<u32, &Node> = (profile.nodes.iter())
        .flat_map(|parent| parent.children.iter().map(move |&id| (id, parent)))
        .collect();
    let mut counts = BTreeMap::new();
    for node in profile.nodes.iter().filter(|it| it.hit_count > 0) {
        let stack = std::iter::successors(Some(node), |it| parents.get(&it.id).copied());
        let mut callee = None;
        for frame in stack.take(profile.nodes.len()) {
            let Some(file) = files.get(&frame.id) else {
                callee = Some(frame);
                continue;
            };
            let mut add = |line, sample_count| {
                let hot_spot = HotSpot {
                    file: file.clone(),
                    line,
                    function_name: get_function_name(frame),
                    callee_name: callee.map(get_function_name),
                };
                *counts.entry(hot_spot).or_default() += sample_count;
            };
            if callee.is_none() && !node.position_ticks.is_empty() {
                (node.position_ticks.iter()).for_each(|it| add(it.line, it.ticks));
            } else {
                add(frame.call_frame.line_number as u32 + 1, node.hit_count);
            }
            break;
        }
    }
    counts
}

fn get_function_name(node: &Node) -> String {
    match node.call_frame.function_name.as_str() {
        "" => "(anonymous)".to_owned(),
        name => format!("{name:.40}"),
    }
}

fn format_report(profile: &Profile, counts: BTreeMap<HotSpot, u64>) -> String {
    let total_count: u64 = counts.values().sum();
    let duration_ms = (profile.end_time - profile.start_time) as f64 / 1000.0;
    let sample_ms = duration_ms / profile.samples.len().max(1) as f64;
    if total_count == 0 {
        return "The mod's code took too little time to be sampled.".to_owned();
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let rows = counts.into_iter().take(MAX_ROWS).map(|(spot, count)| {
        vec![
            format!("{:.1}", count as f64 * sample_ms),
            format!("{:.1}%", count as f64 * 100.0 / total_count as f64),
            format!("{}:{}", spot.file.label, spot.line),
            spot.function_name,
            match spot.callee_name {
                Some(name) => format!("(its calls of {name})"),
                None => read_line(&spot.file.path, spot.line).unwrap_or_default(),
            },
        ]
    });
    format!(
        "\nThe mod's code ran for {:.0} ms. Its hottest lines:\n{}\n",
        total_count as f64 * sample_ms,
        terminal::table(&HEADINGS, rows)
    )
}

fn read_line(path: &Path, line: u32) -> Option<String> {
    let bytes = fs::read(path).ok()?;
    let text = decode_text(&bytes);
    let code = text.lines().nth(line.checked_sub(1)? as usize)?.trim();
    Some(code.chars().take(MAX_CODE_CHARACTERS).collect())
}
