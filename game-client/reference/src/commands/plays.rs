//! `outrigger-game plays`

use anyhow::Result;
use outrigger_proto::v1::{LibraryChartRequest, PlaySummary};

use super::access::{Access, DataDir};
use super::report::{Output, date, player, table};

const EXAMPLES: &str = "\
Example:
  outrigger-game plays 1";

/// List every play of a chart, and why any does not rank
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The chart, as `charts` lists it
    chart_id: u64,
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let chart_id = args.chart_id;
    let plays = match args.data.existing()?.open()? {
        Access::Direct(library) => library.plays(chart_id)?,
        Access::Game(game) => {
            let (request, mut plays) = (LibraryChartRequest { chart_id }, Vec::new());
            game.each(game.library().plays(request), |page| {
                plays.extend(page.plays)
            })?;
            plays
        }
    };
    let headings = [">Replay", "Played (UTC)", "Player", ">Rate", "Notes"];
    let text = |plays: &[PlaySummary]| table(&headings, plays.iter().map(row));
    args.output.list(&plays, text)
}

fn row(play: &PlaySummary) -> Vec<String> {
    let flags = [
        (!play.received, "recorded here"),
        (play.abandoned, "abandoned"),
        (play.autoplay, "autoplay"),
    ];
    let flags = flags
        .into_iter()
        .filter_map(|(set, note)| set.then_some(note));
    let details = play.modifiers.iter().chain(&play.unavailable);
    let notes: Vec<&str> = flags.chain(details.map(String::as_str)).collect();
    vec![
        play.replay_id.to_string(),
        date(play.played_at_ms),
        player(&play.player_name),
        format!("{:.2}", play.rate),
        notes.join(", "),
    ]
}
