//! The commands that need no library.

use outrigger_library::scoring::formats::file_md5;
use serde_json::json;

use crate::terminal::Terminal;

#[test]
fn judge_prints_a_leaderboard_entry() {
    let terminal = Terminal::new();
    let entry = terminal.json("judge songs/song.osu songs/best.osr");
    assert_eq!(entry["playerName"], "Best Bot");
    assert_eq!(entry["accuracy"].as_f64(), Some(100.0));
    assert_eq!((&entry["rank"], &entry["misses"]), (&json!(1), &json!(0)));
    assert_eq!(entry["tiers"][0]["count"], 60);
    let quaver = terminal.json("judge songs/song.osu songs/best.osr --judgement quaver");
    assert_eq!(quaver.get("performance"), Some(&json!(null)));
    assert!(
        terminal
            .text("judge songs/song.osu songs/sly.orplay")
            .contains("Sly")
    );
}

#[test]
fn judge_refuses_another_chart_by_both_md5s() {
    let terminal = Terminal::new();
    let chart = terminal.read("songs/song.osu");
    let other = [&chart[..], b"// edited\n"].concat();
    terminal.write("other.osu", &other);
    let md5s = [&*file_md5(&chart), &*file_md5(&other)];
    terminal.fails("judge other.osu songs/best.osr", 1, &md5s);
    terminal.fails("judge songs/best.osr songs/song.osu", 1, &["chart first"]);
    terminal.fails("judge absent.osu songs/best.osr", 1, &["absent.osu"]);
}

#[test]
fn inspect_lists_charts_in_file_order() {
    let terminal = Terminal::new();
    let notes = |rows| format!("#NOTES:dance-single::Hard:9::{rows};\n");
    let song = "#BPMS:0=120;\n".to_owned() + &notes("2000\n3M00") + &notes("0000\n0110");
    terminal.write("song.SM", song);
    let charts = terminal.json("inspect song.SM");
    let fields = [
        "keys",
        "notes",
        "holds",
        "mines",
        "firstNoteMs",
        "lastNoteMs",
    ];
    let numbers = |index: usize| fields.map(|field| charts[index][field].as_f64().unwrap());
    assert_eq!(numbers(0), [4.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(numbers(1), [4.0, 2.0, 0.0, 0.0, 1000.0, 1000.0]);
    terminal.fails("inspect songs", 1, &["not a plain file"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let terminal = Terminal::new();
    terminal.fails("", 2, &["Usage"]);
    terminal.fails("import", 2, &["PATH"]);
    terminal.fails("leaderboard 1 --limit 0", 2, &["--limit"]);
    terminal.fails("leaderboard 1 --judgement wife3", 2, &["wife3-j"]);
    terminal.fails("judge a.osu b.osr --judgement none", 2, &["osu-v1"]);
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let terminal = Terminal::new();
    assert!(terminal.text("--help").contains("Examples:"));
    assert!(
        terminal
            .text("import --help")
            .contains("outrigger-game import ~")
    );
    assert!(terminal.text("completions bash").contains("--judgement"));
}
