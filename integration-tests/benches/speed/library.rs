//! Import, rankings and the commands, on generated libraries.
//!
//! Bots write a frame only when a key moves, so LZMA has less to do here than with a real
//! replay, and the targets that are set against it are harder to meet.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use harness::{Bot, ChartPlan, Home};
use liblzma::stream::{Action, Status, Stream};
use outrigger_host::{Library, RankingRequest, Store};
use outrigger_library::SledLibrary;
use outrigger_proto::v1::{PlayOrder, PlaysQuery};
use outrigger_scoring::formats::{file_md5, write_osr, write_osu};
use outrigger_scoring::{Judgement, calculator_in_force};

use crate::rig::{generate_in_parallel, remove_files};
use crate::table::{self, Samples, at_most, timed, timing};

/// A placeholder of the same length as each player's name.
const NAME: &str = "Bot ######";

pub fn run() {
    thousand_plays();
    hundred_thousand_plays();
    fifty_thousand_charts();
}

fn thousand_plays() {
    let home = Home::new();
    let replays = write_plays(&home, &generate_plays(2000), 0..1000);
    let lzma = Samples::of(3, |_| lzma_alone(&replays));
    let import = Samples((0..3).map(|_| import_afresh(&home)).collect());
    let cold = command(&home, 10, "leaderboard 1");

    table::header(&["1,000 plays of 2,000 notes", "Median", "p99"]);
    timing("LZMA alone, one core", &lzma);
    timing("`import`", &import);
    timing("`leaderboard`", &cold);
    for line in ["import songs", "charts", "plays 1", "settings", "rebuild"] {
        timing(&format!("then `{line}`"), &command(&home, 3, line));
    }
    let backup = Samples::of(3, |run| {
        run_command(&home, &format!("backup {run}.orbackup"))
    });
    timing("then `backup`", &backup);
    timing("then `export`", &command(&home, 1, "export exported"));
    for args in [
        &["judge", "songs/chart.osu", "songs/0.osr"][..],
        &["inspect", "songs/chart.osu"],
    ] {
        let run = |_| succeed(home.command("outrigger-game").args(args));
        timing(&format!("`{}`", args[0]), &Samples::of(10, run));
    }
    timing("Open, and read one stored value", &opening(&home));

    let library = SledLibrary::open(home.path("data")).unwrap();
    for judgement in ["osu-v1", "wife3-j4", "quaver"] {
        let request = request(judgement, 0);
        let unit = request
            .calculator
            .map_or("no performance", |one| one.unit());
        let first = Samples::of(1, |_| library.ranking(&request).unwrap());
        timing(&format!("First ranking, `{judgement}`, {unit}"), &first);
    }
    let request = request("osu-v1", 0);
    let again = Samples::of(200, |_| library.ranking(&request).unwrap());
    let judged = library.plays_judged();
    let (record, after) = record_and_rank(&library, &request);
    timing("Record a play durably", &record);

    table::targets_header();
    let lzma = lzma.median();
    at_most("Import: at most 2× LZMA alone", import.median(), lzma, 2.0);
    at_most(
        "First ranking, cold process: at most 0.25× LZMA alone",
        cold.median(),
        lzma,
        0.25,
    );
    at_most(
        "The same again: 0.02× the first",
        again.median(),
        cold.median(),
        0.02,
    );
    at_most(
        "After one new play: 0.02× the first",
        after.median(),
        cold.median(),
        0.02,
    );
    let each = (library.plays_judged() - judged) as f64 / after.0.len() as f64;
    table::target("One new play re-judges one play", each, each == 1.0);
}

/// Short plays, since memory does not depend on their length and making long ones takes minutes.
fn hundred_thousand_plays() {
    let home = Home::new();
    let plays = generate_plays(200);
    write_plays(&home, &plays, 0..10_000);
    run_command(&home, "import songs");
    let tenth = command(&home, 3, "leaderboard 1 --limit 100 --offset 9900");
    remove_files(&home.path("songs"));
    write_plays(&home, &plays, 10_000..100_000);
    let import = command(&home, 1, "import songs");
    remove_files(&home.path("songs"));
    let last_page = "leaderboard 1 --limit 100 --offset 99900";
    let whole = command(&home, 3, last_page);

    table::header(&["100,000 plays of 200 notes", "Median", "p99"]);
    timing("`leaderboard`, last page of the first 10,000", &tenth);
    timing("`import` of the other 90,000", &import);
    timing("`leaderboard`, offset 99,900", &whole);
    timing("Open, and read one stored value", &opening(&home));

    let (library, request) = (
        SledLibrary::open(home.path("data")).unwrap(),
        request("osu-v1", 99_900),
    );
    assert_eq!(library.ranking(&request).unwrap().entries.len(), 100);
    let (_, after) = record_and_rank(&library, &request);
    let [first_by_date, warm_by_date] = all_plays(&library, &request, PlayOrder::Date);
    all_plays(&library, &request, PlayOrder::Performance);
    drop(library);
    let game = home.game().start();
    run_command(&home, last_page);
    let peak = harness::os::status(game.pid(), "VmHWM").unwrap();
    let megabytes = peak.trim().trim_end_matches(" kB").parse::<u64>().unwrap() * 1024 / 1_000_000;

    table::targets_header();
    at_most(
        "Ten times the plays: at most 12× the time",
        whole.median(),
        tenth.median(),
        12.0,
    );
    table::target(
        "The game's peak memory: under 300 MB",
        format!("{megabytes} MB"),
        megabytes < 300,
    );
    let wording = "A page of all plays by date, again: 0.005× the first";
    at_most(wording, warm_by_date, first_by_date, 0.005);
    at_most(
        "After one new play: 0.0015× the first",
        after.median(),
        whole.median(),
        0.0015,
    );
}

/// Times the last page, first and again.
fn all_plays(library: &SledLibrary, rules: &RankingRequest, order: PlayOrder) -> [Duration; 2] {
    let query = PlaysQuery {
        order: Some(order.into()),
        limit: Some(100),
        offset: Some(99_900),
        ..PlaysQuery::default()
    };
    let slice = || library.all_plays(&query, &rules.judging());
    let page = |_| while slice().unwrap().is_pending() {};
    let first = Samples::of(1, page);
    timing(&format!("All plays by {order:?}, first"), &first);
    let warm = Samples::of(50, page);
    timing(&format!("All plays by {order:?}, again"), &warm);
    [first.median(), warm.median()]
}

fn fifty_thousand_charts() {
    let home = Home::new();
    let library = SledLibrary::open(home.path("data")).unwrap();
    let chart = |seed| plan(100, seed).generate();
    for first in (0..50_000).step_by(5000) {
        let charts = generate_in_parallel(first..first + 5000, chart);
        library.add_charts(&charts).unwrap();
    }
    drop(library);

    table::header(&["50,000 charts", "Median", "p99"]);
    timing("Open, and read one stored value", &opening(&home));
    let open_and_list = || {
        let library = SledLibrary::open(home.path("data")).unwrap();
        (library.charts().unwrap(), library)
    };
    timing(
        "Open, and list the charts",
        &Samples::of(5, |_| open_and_list()),
    );
    for line in ["charts", "charts --json", "leaderboard 25000"] {
        timing(&format!("`{line}`"), &command(&home, 3, line));
    }
}

fn plan(notes: usize, seed: u64) -> ChartPlan {
    ChartPlan {
        title: format!("Song {seed}"),
        notes,
        seed,
        ..ChartPlan::default()
    }
}

/// Returns a chart's file and a thousand replays of it.
fn generate_plays(notes: usize) -> (Vec<u8>, Vec<Vec<u8>>) {
    let chart = plan(notes, 0).generate();
    let file = write_osu(&chart);
    let play = |seed: u64| {
        let mut replay = Bot::new(NAME, 8.0 + (seed % 30) as f64, seed).play(&chart);
        replay.info.chart_md5 = file_md5(&file);
        write_osr(&replay).unwrap()
    };
    let plays = generate_in_parallel(0..1000, play);
    (file, plays)
}

/// Writes `songs/`. Past a thousand, plays repeat under other names: packing one is slow.
fn write_plays(
    home: &Home,
    (chart_file, plays): &(Vec<u8>, Vec<Vec<u8>>),
    numbers: std::ops::Range<u64>,
) -> Vec<PathBuf> {
    home.write("songs/chart.osu", chart_file);
    let write = |number: u64| {
        let mut bytes = plays[number as usize % plays.len()].clone();
        let at = find(&bytes, NAME.as_bytes());
        bytes[at..][..NAME.len()].copy_from_slice(format!("Bot {number:06}").as_bytes());
        home.write(&format!("songs/{number}.osr"), bytes)
    };
    generate_in_parallel(numbers, write)
}

fn lzma_alone(replays: &[PathBuf]) {
    // The coder's properties and dictionary size, as `write_osr` sets them.
    const BLOCK_START: &[u8] = b"\x5d\0\0\x10\0";
    let mut frames = Vec::with_capacity(1 << 20);
    for path in replays {
        let bytes = fs::read(path).unwrap();
        let block = &bytes[find(&bytes, BLOCK_START)..];
        let mut stream = Stream::new_lzma_decoder(u64::MAX).unwrap();
        frames.clear();
        let status = stream.process_vec(block, &mut frames, Action::Run);
        assert_eq!(status.unwrap(), Status::StreamEnd);
    }
}

fn find(bytes: &[u8], wanted: &[u8]) -> usize {
    let mut windows = bytes.windows(wanted.len());
    windows.position(|found| found == wanted).unwrap()
}

fn import_afresh(home: &Home) -> Duration {
    let _ = fs::remove_dir_all(home.path("data"));
    timed(|| run_command(home, "import songs")).0
}

fn run_command(home: &Home, line: &str) {
    let mut words = line.split(' ');
    succeed(home.game_command(words.next().unwrap()).args(words));
}

/// The harness polls for a program's end, which would add to its time.
fn succeed(command: &mut Command) {
    let status = command.stdout(Stdio::null()).status().unwrap();
    assert!(status.success(), "{command:?}");
}

/// From the start of the process to its end.
fn command(home: &Home, runs: usize, line: &str) -> Samples {
    Samples::of(runs, |_| run_command(home, line))
}

fn opening(home: &Home) -> Samples {
    Samples::of(10, |_| {
        let library = SledLibrary::open(home.path("data")).unwrap();
        (library.get(b"key").unwrap(), library)
    })
}

fn request(judgement: &str, offset: u32) -> RankingRequest {
    let judgement = Judgement::built_in(judgement).unwrap();
    RankingRequest {
        chart_id: 1,
        offset,
        limit: 100,
        judgement: Arc::new(judgement.clone()),
        calculator: calculator_in_force(judgement, None),
    }
}

/// How long each new play takes to record, and how long the ranking takes after it.
fn record_and_rank(library: &SledLibrary, request: &RankingRequest) -> (Samples, Samples) {
    let chart = library.scoring_chart(1).unwrap();
    let times = (0..20).map(|seed| {
        let replay = Bot::new("New Bot", 15.0, seed).play(&chart);
        let record = timed(|| library.record(1, replay).unwrap()).0;
        (record, timed(|| library.ranking(request).unwrap()).0)
    });
    let (record, rank) = times.unzip();
    (Samples(record), Samples(rank))
}
