//! Progression on the library's sled store, with every entry discovered, so that each list is at
//! its longest.

use std::time::Duration;

use harness::v1::progression_client::ProgressionClient;
use harness::{Home, Mod, Role, answer, v1};
use outrigger_library::SledLibrary;
use outrigger_progression::{GAME, LOCAL_PLAYER, Progression, Report, parse_catalogue, synthetic};

use crate::table::{self, Samples, timed, timing};

const RUNS: usize = 200;
const ENTRIES: usize = 50_000;
const ENTRIES_PER_SET: usize = 100;
const PAGE: usize = 50;

pub fn run() {
    let [slowest, indexing, loading] = in_process(ENTRIES);
    let [.., loading_more] = in_process(10 * ENTRIES);
    over_grpc();
    table::targets_header();
    let wording = "The slowest of a discovery and each kind of page: 0.02× indexing the catalogue";
    table::at_most(wording, slowest, indexing, 0.02);
    table::at_most(
        "Loading ten times the discoveries: at most 12× the time",
        loading_more,
        loading,
        12.0,
    );
}

/// Returns the medians of the slowest work that the target covers, of indexing and of loading.
fn in_process(entries: usize) -> [Duration; 3] {
    let sets = entries / ENTRIES_PER_SET;
    println!("\n{entries} entries in {sets} sets, through the Rust API:");
    table::timings_header();
    let home = Home::new();
    let store = SledLibrary::open(home.path("data")).unwrap();
    let progression = Progression::open(store.clone()).unwrap();
    let catalogue = parse_catalogue(&synthetic::large(entries, sets).to_string()).unwrap();
    let declare = |_| progression.declare("Game", &catalogue).unwrap();
    // Of the larger size, only loading has a target.
    let (index_runs, page_runs) = if entries == ENTRIES {
        (3, RUNS)
    } else {
        (1, 20)
    };
    let indexing = Samples::of(index_runs, declare);
    timing("Check and index the catalogue", &indexing);

    let mut slowest = Duration::ZERO;
    let mut covered = |work: &str, samples: Samples| {
        timing(work, &samples);
        slowest = slowest.max(samples.median());
    };
    let discoveries = (0..entries).map(|at| Report::Discover(format!("e{at}")));
    let discoveries: Vec<Report> = discoveries.collect();
    let discover = |reports| progression.report(LOCAL_PLAYER, GAME, reports).unwrap();
    discoveries[RUNS..].chunks(100).for_each(discover);
    progression.flush().unwrap();
    covered(
        "Discover",
        Samples::of(RUNS, |run| discover(&discoveries[run..=run])),
    );
    progression.flush().unwrap();

    let player = progression.viewer(LOCAL_PLAYER);
    for (work, set, skipped) in [
        ("Codex, first page", "", 0),
        ("Codex, last page", "", entries - PAGE),
        ("Codex, one set", "_game/s1", 0),
    ] {
        let request = v1::CodexRequest {
            set: set.to_owned(),
            page_token: skipped.to_string(),
            ..Default::default()
        };
        covered(
            work,
            Samples::of(page_runs, |_| player.get_codex(&request).unwrap()),
        );
    }
    for (work, query, skipped) in [
        ("Search, first page", "karen", 0),
        ("Search, no hit", "kalomi suren ka", 0),
        ("Search, last page of all entries", "a", entries - PAGE),
    ] {
        let request = v1::CodexSearchRequest {
            query: query.to_owned(),
            page_token: skipped.to_string(),
            ..Default::default()
        };
        covered(
            work,
            Samples::of(page_runs, |_| player.search(&request).unwrap()),
        );
    }
    let quests = |_| player.list_quests(&Default::default()).unwrap();
    covered("Quests, first page", Samples::of(RUNS, quests));

    let version = quests(0).state_version;
    let claim = |run: usize| {
        let request = v1::ClaimRequest {
            quest: format!("_game/s{run}/even"),
            idempotency_key: run.to_string(),
            state_version: version + run as u64,
            ..Default::default()
        };
        player.claim(&request).unwrap()
    };
    timing("Claim, with its flush", &Samples::of(RUNS, claim));
    let load = |_| Progression::open(store.clone()).unwrap();
    let loading = Samples::of(5, load);
    timing("Load the record", &loading);
    [slowest, indexing.median(), loading.median()]
}

fn over_grpc() {
    println!("\n{ENTRIES} entries from a mod, 1,000 of them discovered:");
    table::timings_header();
    let catalogue = synthetic::large(ENTRIES, ENTRIES / ENTRIES_PER_SET);
    let discover = "for (let at = 0; at < 1000; at++) progression.discover(`e${at * 50}`);";
    let home = Home::new().with_mod(&Mod::registering("big", &catalogue, discover));
    let (taken, game) = timed(|| {
        let game = home.game().start();
        game.wait_all_running(1);
        game
    });
    timing("Start the game and upload it", &Samples(vec![taken]));
    let mut client = ProgressionClient::new(game.connect(Role::Game));
    let codex = |_| answer(client.get_codex(v1::CodexRequest::default())).unwrap();
    timing("`Progression/GetCodex`", &Samples::of(RUNS, codex));
    let quests = |_| answer(client.list_quests(v1::CodexListRequest::default())).unwrap();
    timing("`Progression/ListQuests`", &Samples::of(RUNS, quests));
}
