//! `outrigger-game leaderboard`

use anyhow::Result;
use clap::value_parser;
use outrigger_host::rules::Judgement;
use outrigger_host::{format_accuracy, read_leaderboard};
use outrigger_proto::log::printable;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::v1::leaderboard_client::LeaderboardClient;
use outrigger_proto::v1::{LeaderboardEntry, LeaderboardResult, RankingQuery};

use super::access::{Access, DataDir};
use super::report::{Output, count, date, player, table};

const EXAMPLES: &str = "\
Examples:
  outrigger-game leaderboard 1
  outrigger-game leaderboard 1 --offset 20 --limit 20
  outrigger-game leaderboard 1 --judgement wife3-j4 --json";

/// Rank a chart's plays, all judged by the same rules
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The chart, as `charts` lists it
    #[arg(value_parser = value_parser!(u64).range(1..))]
    chart_id: u64,
    /// How many entries to show, up to 100 [default: 20]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
    limit: Option<u32>,
    /// How many entries to skip, up to 100000
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=100_000))]
    offset: Option<u32>,
    /// A built-in judgement, or MOD/ID while a game runs that mod [default: the player's setting]
    #[arg(long, value_name = "ID", value_parser = judgement)]
    judgement: Option<String>,
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let query = RankingQuery {
        chart_id: args.chart_id,
        limit: args.limit,
        offset: args.offset,
        judgement: args.judgement.unwrap_or_default(),
    };
    let result = match args.data.existing()?.open()? {
        Access::Direct(library) => read_leaderboard(&*library, &*library, &query)?,
        Access::Game(game) => {
            game.answer(LeaderboardClient::new(game.connection()).query(query))?
        }
    };
    args.output.one(&result, text)
}

/// Only a game can tell whether a mod's judgement exists.
fn judgement(key: &str) -> Result<String, String> {
    if key.contains('/') || Judgement::built_in(key).is_some() {
        return Ok(key.to_owned());
    }
    let built_in = Judgement::built_ins().iter().map(Judgement::id);
    Err(unknown_name("judgement", key, built_in))
}

/// A ranking for the terminal.
pub fn text(result: &LeaderboardResult) -> String {
    let judgement = printable(&result.judgement);
    let order = get_order_unit(result).unwrap_or("accuracy");
    let play_count = count(result.total, "play");
    let mut text = format!("{play_count} under {judgement}, ranked by {order}\n");
    let Some(first) = result.entries.first() else {
        return text + &footnotes(result);
    };
    let unit = result.performance.as_ref().map(|scale| scale.unit.as_str());
    let unit = format!(">{}", unit.unwrap_or("Performance"));
    let tiers = first.tiers.iter().map(|tier| format!(">{}", tier.name));
    let tiers: Vec<String> = tiers.collect();
    let mut headings = vec![">#", "Player", ">Accuracy", &unit, ">Combo"];
    headings.extend(tiers.iter().map(String::as_str));
    headings.extend([">Rate", "Played (UTC)"]);
    text += &table(&headings, result.entries.iter().map(row));
    text + &footnotes(result)
}

/// The unit of the performance that orders `page`. Without one, accuracy orders it.
pub fn get_order_unit(page: &LeaderboardResult) -> Option<&str> {
    page.entries.first()?.performance?;
    Some(&page.performance.as_ref()?.unit)
}

fn row(entry: &LeaderboardEntry) -> Vec<String> {
    let mark = |is_set: bool, mark| if is_set { mark } else { "" };
    let nonstandard = mark(entry.performance_nonstandard, "*");
    let performance = entry
        .performance
        .map(|value| format!("{value:.2}{nonstandard}"));
    let mut row = vec![
        entry.rank.to_string(),
        player(&entry.player_name) + mark(entry.modified, " (modified)"),
        format_accuracy(entry.accuracy),
        performance.unwrap_or("-".to_owned()),
        entry.max_combo.to_string(),
    ];
    row.extend(entry.tiers.iter().map(|tier| tier.count.to_string()));
    row.extend([format!("{:.2}", entry.rate), date(entry.played_at_ms)]);
    row
}

fn footnotes(result: &LeaderboardResult) -> String {
    let mut text = String::new();
    let mut entries = result.entries.iter();
    if entries.any(|entry| entry.performance_nonstandard) {
        text += "* Not official: the calculator was made for another judgement.\n";
    }
    if result.unavailable_replays > 0 {
        text += &format!(
            "{} cannot be judged; `outrigger-game plays {}` says why.\n",
            count(result.unavailable_replays, "replay"),
            result.chart_id
        );
    }
    text
}
