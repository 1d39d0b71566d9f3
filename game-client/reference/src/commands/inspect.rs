//! `outrigger-game inspect`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use outrigger_library::load_file;
use outrigger_library::scoring::formats::{self, ChartEntry, Charts, Contents, ErrorKind};
use outrigger_library::scoring::{ChartMetrics, Metadata};
use outrigger_proto::log::printable;
use serde::Serialize;

use super::report::{Output, chart_name, count, json_array, print, table};

const EXAMPLES: &str = "\
Examples:
  outrigger-game inspect song.sm
  outrigger-game inspect pack.osz --json";

/// Describe the charts in a file, with no library
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An .osu, .osz, .olz, .sm, .ssc or .qua file
    chart_file: PathBuf,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Description<'a> {
    #[serde(flatten)]
    names: &'a Metadata,
    #[serde(flatten)]
    metrics: ChartMetrics,
}

pub fn run(args: Args) -> Result<()> {
    let bytes = load_file(&args.chart_file)?;
    let charts = read_charts(&args.chart_file, &bytes)?;
    for refusal in &charts.refused {
        eprintln!("{}", printable(&refusal.to_string()));
    }
    let path = args.chart_file.display();
    ensure!(!charts.files.is_empty(), "{path} has no usable chart");

    let described = charts.iter().map(|(_, entry)| describe(entry));
    let headings = [
        ">Keys",
        ">Notes",
        ">Holds",
        ">Mines",
        ">First ms",
        ">Last ms",
        "Chart",
    ];
    print(&match args.output.json {
        true => json_array(described.map(|chart| serde_json::json!(chart))),
        false => table(&headings, described.map(row)),
    })?;
    let is_fault = |kind: &ErrorKind| {
        !matches!(
            kind,
            ErrorKind::OtherMode | ErrorKind::TwoPlayers | ErrorKind::Empty
        )
    };
    let kinds = charts.refused.iter().map(|refusal| refusal.kind);
    match kinds.filter(is_fault).count() as u32 {
        0 => Ok(()),
        faults => bail!("{} in {path} could not be read", count(faults, "chart")),
    }
}

pub fn read_charts<'a>(path: &Path, bytes: &'a [u8]) -> Result<Charts<'a>> {
    let name = path.to_string_lossy();
    match formats::read(&name, bytes)? {
        Contents::Charts(charts) => Ok(charts),
        Contents::Replay(_) => bail!("{name} is a replay, and a chart file is needed here"),
    }
}

fn describe(entry: &ChartEntry) -> Description<'_> {
    Description {
        names: &entry.chart.metadata,
        metrics: entry.chart.metrics(),
    }
}

fn row(Description { names, metrics }: Description) -> Vec<String> {
    vec![
        metrics.keys.to_string(),
        metrics.notes.to_string(),
        metrics.holds.to_string(),
        metrics.mines.to_string(),
        format!("{:.1}", metrics.first_note_ms),
        format!("{:.1}", metrics.last_note_ms),
        chart_name(&names.artist, &names.title, &names.difficulty),
    ]
}
