//! Recordings and `outrigger replay`.

use harness::{Home, Mod, Role, Server, assert_mentions};
use serde_json::json;

use super::{command, findings, outrigger};

/// Its fault's message depends on everything that a worker can learn.
const GAMBLER: &str = r#"
let sum = Math.random() + (storage.get("start") ?? 0);
storage.set("start", Math.random());
const mix = (...numbers) => numbers.forEach((number) => sum = (sum * 31 + number) % 1e6);
setInterval(() => mix(performance.now()), 5);
ctx.on("chart.selected", ({ chartId }) => {
  mix(Date.now(), performance.now(), game.notes.length, leaderboard.best(chartId));
  report("selected", chartId);
});
ctx.on("leaderboard.result", ({ entries }) => mix(entries[0].accuracy));
ctx.on("play.end", async ({ replayId }) => {
  const [{ hits }, { plays }] = await Promise.all([library.hits({ replayId }), library.plays()]);
  mix(hits.length, plays[0].accuracy, (await library.chart({ chartId: 2 })).notes[5].timeMs);
  mix(...game.hits.map((hit) => hit.timeMs));
  throw new Error(`${game.hits.length} hits gave ${sum}`);
});
"#;

#[test]
fn a_fault_in_a_real_game_replays_exactly_and_an_edit_shows_as_a_fix() {
    let home = Home::new()
        .with_library()
        .with_mod(&Mod::setup("gambler", GAMBLER));
    let game = home.game().start();
    game.wait_running("gambler");
    // The second worker finds what the first one stored.
    game.reload("gambler");
    game.select(1);
    game.report("gambler", "selected");
    game.play(1, 100.0);
    let fault = game.wait_fault("gambler");
    game.wait_log(&["outrigger replay", &fault.recording]);
    drop(game);

    let replay = |flags: &str| outrigger(&home, &format!("replay {}{flags}", fault.recording));
    let report = findings(replay(""));
    assert_mentions(
        &report,
        &[
            &format!("Reproduced the fault: {}", fault.message),
            "[gambler] selected 1",
            "throw new Error(",
        ],
    );
    assert!(
        !report.contains("too short") && !report.contains(" 0 hits"),
        "{report}"
    );

    home.install(&Mod::setup("gambler", &format!("// an idea\n{GAMBLER}")));
    assert_mentions(&findings(replay("")), &["have changed", "It still faults"]);

    home.uninstall("gambler");
    assert_mentions(&replay("").failure(), &["--mod"]);
    let fixed = GAMBLER.replace("throw new Error", "console.log") + "setTimeout(() => {}, 1);";
    Mod::setup("gambler", &fixed).write(&home.path("fixed"));
    assert_mentions(&replay(" --mod fixed").success(), &["hits gave", "Fixed"]);
}

#[test]
fn faults_of_setup_and_of_each_budget_replay() {
    let cases = [
        ("setup", "throw new Error(`${Math.random()}`);"),
        ("cpu", "setTimeout(() => { for (;;) Date.now(); });"),
        (
            "memory",
            "const kept = []; setInterval(() => kept.push(new Uint8Array(18 << 20).fill(1)));",
        ),
        (
            "calls",
            r#"setTimeout(() => { for (;;) values.set("a", 1); });"#,
        ),
    ];
    let home = Home::new();
    cases
        .iter()
        .for_each(|(id, body)| home.install(&Mod::setup(id, body)));
    let sidecar = home
        .sidecar()
        .budget("memoryMb=32,callsPerSecond=50")
        .start();
    let faults = cases.map(|(id, _)| sidecar.wait_fault(id));
    drop(sidecar);
    for (fault, (id, _)) in faults.iter().zip(cases) {
        let report = findings(outrigger(&home, &format!("replay {}", fault.recording)));
        assert_mentions(&report, &[&format!("Reproduced the fault: {id} 1.2.3")]);
    }
}

/// Overfills a recording, then faults because of an event at its start.
const GRUDGE: &str = r#"
let grudge = false;
ctx.on("library.chartAdd", () => grudge = true);
ctx.on("settings.changed", () => {});
ctx.on("play.end", () => { if (grudge) throw new Error("remembered"); });
"#;

fn run_long(sidecar: &Server) -> String {
    sidecar.wait_running("grudge");
    sidecar.emit("", "library.chartAdd", json!({}));
    for _ in 0..20 {
        sidecar.emit(
            "",
            "settings.changed",
            json!({ "language": "x".repeat(200_000) }),
        );
    }
    sidecar.emit("", "play.end", json!({}));
    sidecar.wait_fault("grudge").recording
}

fn recording_dev(home: &Home) -> Server {
    let mut dev = command(home, "dev mods --no-game --record --run-dir run");
    Server::start(&mut dev, Role::Sidecar, &home.path("run"))
}

#[test]
fn a_recording_is_bounded_and_says_so_unless_the_whole_run_is_asked_for() {
    let home = Home::new().with_mod(&Mod::setup("grudge", GRUDGE));
    let short = run_long(&home.sidecar().start());
    let report = outrigger(&home, &format!("replay {short}")).success();
    assert_mentions(&report, &["too short to be exact", "Not reproduced"]);

    let whole = run_long(&recording_dev(&home));
    let report = findings(outrigger(&home, &format!("replay {whole}")));
    assert_mentions(&report, &["Reproduced the fault"]);
    assert!(!report.contains("too short"), "{report}");
}

#[cfg(unix)]
#[test]
fn a_run_with_no_fault_is_recorded_at_exit_and_a_damaged_file_is_refused() {
    let dice = Mod::setup(
        "dice",
        r#"ctx.on("play.end", () => report("roll", Math.random()));"#,
    );
    let home = Home::new().with_mod(&dice);
    assert_mentions(
        &outrigger(&home, "replay").failure(),
        &["there is no recording"],
    );
    let dev = recording_dev(&home);
    dev.wait_state("dice", harness::v1::ModState::Running);
    dev.emit("", "play.end", json!({}));
    let roll = dev.wait_log(&["[dice] roll"]);
    dev.signal(harness::os::Signal::INT);
    dev.finish().success();
    let announced = dev.wait_log(&["outrigger replay"]);
    let file = announced.rsplit(' ').next().unwrap();
    assert_mentions(
        &outrigger(&home, &format!("replay {file}")).success(),
        &[&roll, "No fault."],
    );

    let bytes = std::fs::read(file).unwrap();
    let cases: [(&[u8], _); 3] = [
        (&bytes[..bytes.len() - 1], "damaged or cut short"),
        (b"outrigger-recording 4 later\n", "format version 4"),
        (b"", "not a recording"),
    ];
    for (contents, problem) in cases {
        home.write("bad", contents);
        assert_mentions(&outrigger(&home, "replay bad").failure(), &[problem]);
    }
}

#[test]
fn a_recording_of_the_first_format_still_replays() {
    const TALLY: &str = r#"import { game } from "@outrigger/sdk";
export default { setup(ctx) {
  const seen = [];
  ctx.on("play.start", () => ctx.on("game.hit", (hit) => seen.push(hit.seq, hit.part, hit.offsetMs, performance.now(), performance.now())));
  ctx.on("play.end", () => { throw new Error(`${seen} ${game.hits.length} ${Math.random()}`); });
} };
"#;
    let home = Home::new().with_mod(&Mod::new("tally", TALLY));
    home.write("old", include_bytes!("version_1.recording"));
    let report = findings(outrigger(&home, "replay old --mod mods/tally"));
    let thrown = |line: &str| Some(line.split_once("threw Error: ")?.1.to_owned());
    let [recorded, replayed] = &report.lines().filter_map(thrown).collect::<Vec<_>>()[..] else {
        panic!("{report}");
    };
    assert_eq!(recorded, replayed);
    assert_mentions(replayed, &["2,tail,-3.5,", ",3,tap,,"]);
}
