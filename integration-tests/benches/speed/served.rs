//! The reference game and the sidecar through gRPC, the pages and the command line.

use std::io::{Read, Write};
use std::net::TcpStream;

use harness::v1::leaderboard_client::LeaderboardClient;
use harness::{Home, Mod, Role, Server, answer, repository, v1};

use crate::features::{FULL_TABS, with_large_library};
use crate::table::{self, Samples, timing};

const RUNS: usize = 100;

pub fn run() {
    let mods = ["a", "b", "c"].map(|id| Mod::setup(id, FULL_TABS));
    let home = with_large_library(mods.iter().fold(Home::new(), Home::with_mod));
    let game = home.game().args(&["--http", "127.0.0.1:0"]).start();
    game.wait_all_running(mods.len());
    game.select(1);
    table::timings_header();
    grpc(&game);
    pages(&game);
    commands(&home);
}

fn grpc(game: &Server) {
    let (mut games, mut tabs, mut mods) =
        (game.game_client(), game.tabs_client(), game.mods_client());
    let mut rankings = LeaderboardClient::new(game.connect(Role::Game));
    let query = v1::RankingQuery {
        chart_id: 1,
        limit: Some(100),
        ..Default::default()
    };
    let search = v1::FindChartsRequest {
        search: "song 99".into(),
        ..Default::default()
    };
    let select = v1::SelectRequest {
        chart_id: 1,
        rate: None,
    };
    timing(
        "`Game/Select`",
        &Samples::of(RUNS, |_| answer(games.select(select)).unwrap()),
    );
    timing(
        "`Tabs/Resolve`, 12 full tabs",
        &Samples::of(RUNS, |_| {
            answer(tabs.resolve(v1::ResolveTabsRequest::default())).unwrap()
        }),
    );
    timing(
        "`Leaderboard/Query`, 100 rows",
        &Samples::of(RUNS, |_| answer(rankings.query(query.clone())).unwrap()),
    );
    timing(
        "`Game/FindCharts` among 10,000",
        &Samples::of(RUNS, |_| answer(games.find_charts(search.clone())).unwrap()),
    );
    timing(
        "`Mods/List`",
        &Samples::of(RUNS, |_| answer(mods.list(v1::ListModsRequest {})).unwrap()),
    );
}

fn pages(game: &Server) {
    let line = game.wait_log(&["http://"]);
    let (_, printed) = line.split_once("http://").unwrap();
    let (address, secret) = printed.split_once("/?").unwrap();
    for (name, path) in [
        ("Song select, 10,000 charts", "/"),
        ("Song select, a mod's full tab", "/?tab=a/a"),
        ("Song select, the leaderboard", "/?tab=leaderboard"),
        ("The codex", "/codex"),
    ] {
        let joint = if path.contains('?') { '&' } else { '?' };
        let request = format!(
            "GET {path}{joint}{secret} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n"
        );
        let get = |_| {
            let (mut stream, mut page) = (TcpStream::connect(address).unwrap(), String::new());
            stream.write_all(request.as_bytes()).unwrap();
            stream.read_to_string(&mut page).unwrap();
            assert!(page.starts_with("HTTP/1.1 200"), "{path}: {page:.200}");
        };
        timing(&format!("Page: {name}"), &Samples::of(RUNS, get));
    }
}

fn commands(home: &Home) {
    let example = repository().join("sdk-ts/examples/skill-radar");
    let example = example.to_str().unwrap();
    let data = home.path("data");
    let data = data.to_str().unwrap();
    for (name, program, arguments) in [
        (
            "`outrigger-game leaderboard`, through the game",
            "outrigger-game",
            &["leaderboard", "--data", data, "1"][..],
        ),
        (
            "`outrigger-game charts`, 10,000, through the game",
            "outrigger-game",
            &["charts", "--data", data],
        ),
        ("`outrigger check`", "outrigger", &["check", example]),
        ("`outrigger pack`", "outrigger", &["pack", example]),
    ] {
        let run = |_| {
            let output = home.command(program).args(arguments).output().unwrap();
            assert!(output.status.success(), "{name}: {output:?}");
        };
        // `check` takes seconds, with its type check.
        let runs = if arguments[0] == "check" { 3 } else { 10 };
        timing(name, &Samples::of(runs, run));
    }
}
