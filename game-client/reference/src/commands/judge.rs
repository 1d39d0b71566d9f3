//! `outrigger-game judge`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use outrigger_library::scoring::formats::{self, Contents};
use outrigger_library::scoring::{Chart, Judgement, PackedReplay, Scorer, calculator_in_force};
use outrigger_library::{leaderboard_entry, load_file};
use outrigger_proto::v1::{LeaderboardResult, PerformanceScale};

use super::inspect::read_charts;
use super::leaderboard;
use super::report::Output;

const EXAMPLES: &str = "\
Examples:
  outrigger-game judge chart.osu play.osr
  outrigger-game judge pack.osz play.osr --judgement wife3-j4 --json";

/// Judge one replay against its chart, with no library
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A chart file, or an .osz that has the chart
    chart: PathBuf,
    /// An .osr, .qr or .orplay file
    replay: PathBuf,
    /// The rules to judge by [default: the replay's own, with Hard Rock or Easy]
    #[arg(long, value_name = "ID", value_parser = built_in_judgement())]
    judgement: Option<&'static Judgement>,
    #[command(flatten)]
    output: Output,
}

fn built_in_judgement() -> impl TypedValueParser<Value = &'static Judgement> {
    let ids = PossibleValuesParser::new(Judgement::built_ins().iter().map(Judgement::id));
    ids.map(|id| Judgement::built_in(&id).expect("the id is from the list"))
}

pub fn run(args: Args) -> Result<()> {
    let name = args.replay.to_string_lossy();
    let Contents::Replay(replay) = formats::read(&name, &load_file(&args.replay)?)? else {
        bail!("{name} is a chart; name the chart first and then the replay");
    };
    let chart = find_chart(&args.chart, &replay.info.chart_md5, &name)?;
    let own_rules = &replay.info.own_rules;
    let judgement = args.judgement.or(own_rules.built_in()).with_context(|| {
        let id = &own_rules.judgement;
        format!("{name} was played under {id}, which is not built in; choose a --judgement")
    })?;
    let calculator = calculator_in_force(judgement, None);
    let mut scorer = Scorer::new(chart, judgement, calculator);
    if args.judgement.is_none() {
        scorer = scorer.with_own_rules(own_rules);
    }
    let packed = replay.pack().with_context(|| name.to_string())?;
    let score = scorer.score(&PackedReplay::read(&packed)?);
    let score = score.with_context(|| name.to_string())?;

    let entry = leaderboard_entry(replay.info, score, judgement);
    args.output.one(&entry, |entry| {
        leaderboard::text(&LeaderboardResult {
            total: 1,
            judgement: judgement.name().to_owned(),
            performance: calculator.map(|calculator| PerformanceScale {
                calculator: calculator.id().to_owned(),
                unit: calculator.unit().to_owned(),
            }),
            entries: vec![entry.clone()],
            ..LeaderboardResult::default()
        })
    })
}

fn find_chart(path: &Path, md5: &str, replay_name: &str) -> Result<Chart> {
    let bytes = load_file(path)?;
    let charts = read_charts(path, &bytes)?;
    let mut all = charts.iter();
    if let Some((_, entry)) = all.find(|(file, entry)| file.md5s(entry).iter().any(|m| m == md5)) {
        return Ok(entry.chart.clone());
    }
    let found = charts
        .files
        .iter()
        .map(|file| formats::file_md5(&file.bytes));
    bail!(
        "{replay_name} was played on the chart with MD5 {md5}, but {} has MD5 {}; \
         name the chart that was played",
        path.display(),
        found.collect::<Vec<_>>().join(", "),
    )
}
