//! `outrigger-game charts`

use anyhow::Result;
use outrigger_host::Library;
use outrigger_proto::v1::{ChartInfo, LibraryChartsRequest};

use super::access::{Access, DataDir};
use super::report::{Output, chart_name, minutes, table};

const EXAMPLES: &str = "\
Examples:
  outrigger-game charts
  outrigger-game charts --json | jq '.[] | select(.plays > 0) | .chartId'";

/// List the library's charts, with their ids
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let charts = match args.data.existing()?.open()? {
        Access::Direct(library) => library.charts()?,
        Access::Game(game) => {
            let mut charts = Vec::new();
            game.each(game.library().charts(LibraryChartsRequest {}), |page| {
                charts.extend(page.charts);
            })?;
            charts.into()
        }
    };
    args.output.list(&charts, text)
}

fn text(charts: &[ChartInfo]) -> String {
    if charts.is_empty() {
        return "The library has no charts. Add some with `outrigger-game import`.\n".to_owned();
    }
    let row = |chart: &ChartInfo| {
        vec![
            chart.chart_id.to_string(),
            chart.plays.to_string(),
            chart.keys.to_string(),
            chart.notes.to_string(),
            minutes(chart.duration_ms),
            chart_name(&chart.artist, &chart.title, &chart.difficulty),
        ]
    };
    let headings = [">Id", ">Plays", ">Keys", ">Notes", ">Length", "Chart"];
    table(&headings, charts.iter().map(row))
}
