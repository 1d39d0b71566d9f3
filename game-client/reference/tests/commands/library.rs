//! The commands on a library, directly and through a running game.

use outrigger_host::Host;
use outrigger_library::SledLibrary;
use outrigger_progression::Progression;
use serde_json::{Value, json};

use crate::terminal::Terminal;

/// A game with `lib` open, and no sidecar.
pub fn start_game(terminal: &Terminal) -> impl Sized + use<> {
    let library = SledLibrary::open(terminal.path("lib")).unwrap();
    let service = library.grpc_service();
    let progression = Progression::open(library.clone()).unwrap();
    let (host, game) = progression
        .attach(Host::builder(), None)
        .attach_only()
        .run_dir(terminal.path("run"))
        .library(library.clone())
        .store(library.clone())
        .services(|_, services| services.add(service))
        .start()
        .unwrap();
    library.announce(host.run_dir()).unwrap();
    (host, game)
}

fn use_every_command(terminal: &Terminal) -> Vec<Value> {
    terminal.write("bad\u{1b}[2J.osr", "no replay");
    terminal.fails(
        "import --data lib bad*.osr songs/*.osr",
        1,
        &["[2J.osr", "again"],
    );
    terminal.fails("leaderboard --data lib 1", 1, &["unknown chart 1"]);
    terminal.fails("settings --data lib --rate 9", 1, &["rate"]);
    terminal.fails("export --data lib out --replay 7", 1, &["unknown replay 7"]);
    let commands = [
        "import songs",
        "charts",
        "plays 1",
        "leaderboard 1 --offset 1 --limit 1",
        "settings --judgement quaver --player-name Ada",
        "rebuild",
        "settings",
        "leaderboard 1",
        "leaderboard 1 --judgement osu-v2",
        "export out --chart 1",
    ];
    let outputs = commands.map(|args| terminal.json(&format!("{args} --data lib")));
    assert_eq!(
        terminal.read("out/best.osr"),
        terminal.read("songs/best.osr")
    );
    assert!(terminal.text("charts --data lib").contains("雪の歌"));
    assert!(terminal.text("plays --data lib 1").contains("Sly"));
    assert!(terminal.text("leaderboard --data lib 1").contains("Sly"));

    terminal.text("backup --data lib backup");
    terminal.fails("backup --data lib backup", 1, &["exists already"]);
    terminal.text("restore --data copy backup");
    assert_eq!(terminal.json("leaderboard --data copy 1"), outputs[7]);

    terminal.fails("remove --data lib", 2, &["--chart"]);
    terminal.fails(
        "remove --data lib --chart 1 --replay 7",
        1,
        &["unknown replay 7"],
    );
    let best = &outputs[7]["entries"][0]["replayId"];
    let said = terminal.text(&format!("remove --data lib --replay {best}"));
    assert_eq!(said, "Removed 0 charts and 1 play.\n");
    assert_eq!(terminal.json("leaderboard --data lib 1")["total"], 2);
    assert_eq!(terminal.json("remove --data lib --chart 1")["plays"], 2);
    assert_eq!(terminal.json("charts --data lib"), json!([]));
    outputs.into()
}

#[test]
fn commands_answer_alike_with_and_without_a_running_game() {
    let direct = use_every_command(&Terminal::new());
    assert_eq!(direct[0]["alreadyPresent"], 2);
    assert_eq!(
        (&direct[1][0]["chartId"], &direct[1][0]["plays"]),
        (&json!(1), &json!(3))
    );
    let page = &direct[3];
    assert_eq!(
        (&page["total"], page.get("error")),
        (&json!(3), Some(&json!(null)))
    );
    assert_eq!(page["entries"].as_array().unwrap().len(), 1);
    assert_eq!(page["entries"][0]["rank"], 2);
    assert_eq!(page["entries"][0]["playerName"], "Fair Bot");
    assert_eq!(direct[6]["playerName"], "Ada");
    assert_ne!(direct[7]["judgement"], page["judgement"]);

    let terminal = Terminal::new();
    let _game = start_game(&terminal);
    assert_eq!(use_every_command(&terminal), direct);
    terminal.fails("restore --data lib backup --replace", 1, &["stop it"]);
}

#[test]
fn the_library_has_a_default_folder_and_a_mistyped_one_is_not_made() {
    let terminal = Terminal::new();
    terminal.fails("charts --data typo", 1, &["no library in typo"]);
    assert!(!terminal.path("typo").exists());
    terminal.text("import songs");
    assert_eq!(terminal.json("charts")[0]["plays"], 3);
    assert!(terminal.path("home").exists());
}

#[test]
fn commands_at_the_same_time_take_turns() {
    let terminal = Terminal::new();
    let outcome = terminal.shell("for file in songs/*; do game import $file & done; wait");
    assert_eq!(outcome.stderr, "");
    assert_eq!(terminal.json("leaderboard 1")["total"], 3);
}

#[test]
fn a_write_that_the_system_refuses_loses_nothing() {
    let terminal = Terminal::new();
    terminal.text("import --data lib songs");
    let before = terminal.json("leaderboard --data lib 1");
    let padding = format!("//{}\n", "x".repeat(4 << 20));
    let large = [terminal.read("songs/song.osu"), padding.into_bytes()].concat();
    terminal.write("large.osu", large);
    // A limit on the size of files fails writes half way, as a full disk does: sled's, then ours.
    for blocks in [1, 4000] {
        let line = format!("trap '' XFSZ; ulimit -f {blocks}; game import --data lib large.osu");
        let outcome = terminal.shell(&line);
        assert_eq!(outcome.code, 1, "{}", outcome.stderr);
        assert!(
            outcome.stderr.contains("File too large"),
            "{}",
            outcome.stderr
        );
        assert_eq!(terminal.json("leaderboard --data lib 1"), before);
    }
    let rescue = terminal
        .shell("rm -r lib/index; trap '' XFSZ; ulimit -f 100; game backup --data lib saved");
    assert_eq!(
        rescue.code, 0,
        "a backup needs no room for an index: {}",
        rescue.stderr
    );
    assert_eq!(
        terminal.json("import --data lib large.osu")["chartsAdded"],
        1
    );
}

#[test]
fn a_killed_backup_leaves_nothing() {
    let terminal = Terminal::new();
    terminal.text("import --data lib songs");
    // The signal for a file past its limit kills it in the middle.
    let killed =
        terminal.shell("mkdir out; ulimit -c 0; ulimit -f 2; game backup --data lib out/saved");
    assert!(killed.code > 128, "{}", killed.stderr);
    assert_eq!(terminal.shell("ls -A out").stdout, "");
}

#[test]
fn a_players_name_holds_no_control_character() {
    let terminal = Terminal::new();
    let mut replay = terminal.read("songs/best.osr");
    let name = replay.windows(8).position(|bytes| bytes == b"Best Bot");
    replay[name.unwrap()..][..8].copy_from_slice(b"\0\x1b[2JBot");
    terminal.write("songs/best.osr", replay);
    terminal.text("import songs");
    for play in terminal.json("plays 1").as_array().unwrap() {
        let name = play["playerName"].as_str().unwrap();
        assert!(
            name.ends_with("Bot") && !name.contains(char::is_control),
            "{name:?}"
        );
    }
}

#[test]
fn an_import_ends_with_counts_by_cause() {
    let terminal = Terminal::new();
    let chart = String::from_utf8(terminal.read("songs/song.osu")).unwrap();
    for number in 0..300 {
        terminal.write(
            &format!("songs/{number}.osu"),
            chart.replace("Mode: 3", "Mode: 1"),
        );
    }
    terminal.write("songs/empty.osr", "");
    let outcome = terminal.shell("game import songs");
    assert_eq!(
        (outcome.code, outcome.stderr.lines().count()),
        (1, 8),
        "{}",
        outcome.stderr
    );
    assert!(outcome.stderr.contains("295 more") && outcome.stderr.contains("empty.osr"));
    let counts = "Passed over: 300 for another game mode.\nCould not be used: 1 cut short.\n";
    assert!(outcome.stdout.ends_with(counts), "{}", outcome.stdout);
    assert_eq!(
        terminal
            .shell("game import -v songs")
            .stderr
            .lines()
            .count(),
        302
    );
}
