//! A library and a backup that version 1 wrote, with what its commands said of them.
//!
//! The library has leaked: a mod stored 900 kB, and a setting then changed 130 times.

use std::io::Cursor;

use outrigger_host::Store;
use outrigger_library::SledLibrary;
use outrigger_progression::Progression;
use serde_json::{Value, json};

use crate::library::start_game;
use crate::terminal::Terminal;

/// Its `songs` are what was imported, and `mods/keeper` stored, rated and discovered.
const ARCHIVE: &[u8] = include_bytes!("fixtures/version-1.zip");

fn unpacked() -> Terminal {
    let terminal = Terminal::new();
    let mut archive = zip::ZipArchive::new(Cursor::new(ARCHIVE)).unwrap();
    archive.extract(terminal.path("old")).unwrap();
    terminal
}

fn said(terminal: &Terminal, name: &str) -> Value {
    serde_json::from_slice(&terminal.read(&format!("old/said/{name}.json"))).unwrap()
}

/// Later versions may say more.
#[track_caller]
fn assert_has(now: &Value, then: &Value) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            fields
                .iter()
                .for_each(|(name, then)| assert_has(&now[name], then));
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter()
                .zip(then)
                .for_each(|(now, then)| assert_has(now, then));
        }
        _ => assert_eq!(now, then),
    }
}

fn check_whole(terminal: &Terminal, data: &str) {
    let ask = |args: &str| terminal.json(&format!("{args} --data {data}"));
    assert_has(&ask("settings"), &said(terminal, "settings"));
    let charts = ask("charts");
    for (place, then) in said(terminal, "charts")
        .as_array()
        .unwrap()
        .iter()
        .enumerate()
    {
        assert_has(&charts[place], then);
        let mut plays = said(terminal, &format!("plays-{}", place + 1));
        for play in plays.as_array_mut().unwrap() {
            play["abandoned"] = (play["playerName"] == "Failed Bot").into();
        }
        assert_has(&ask(&format!("plays {}", place + 1)), &plays);
    }
    // Version 1 refused it, and now the file's chart for two players would be.
    assert_has(
        &charts[4],
        &json!({ "chartId": 5, "title": "Three", "difficulty": "Medium" }),
    );
    let mut ranking = said(terminal, "leaderboard-3");
    let failed = ranking["entries"].as_array_mut().unwrap().pop().unwrap();
    assert_eq!(failed["playerName"], "Failed Bot");
    ranking["total"] = 3.into();
    assert_has(&ask("leaderboard 3"), &ranking);
    assert_eq!(ask("rebuild")["plays"], 6);
    assert_eq!(ask("charts"), charts);

    let library = SledLibrary::open(terminal.path(data)).unwrap();
    let stored = |key: &str| library.get(key.as_bytes()).unwrap().unwrap();
    assert_eq!(stored("host/storage/keeper/starts"), b"1");
    assert_eq!(stored("host/storage/hoard/pile").len(), 900_002);
    assert_eq!(
        Progression::open(library.clone()).unwrap().owners(),
        ["keeper"]
    );
}

/// The charts that `keeper` has a rating for. It is to go on rating the others.
fn rated(terminal: &Terminal, data: &str) -> Vec<u8> {
    const TABLE: &[u8] = b"host/rating/keeper/size/";
    let (library, mut ids) = (SledLibrary::open(terminal.path(data)).unwrap(), Vec::new());
    assert!(library.get(TABLE).unwrap().is_some());
    let mut visit = |key: &[u8], _: &[u8]| ids.extend(key.get(TABLE.len() + 7));
    library.scan(TABLE, &mut visit).unwrap();
    ids
}

#[test]
fn a_library_opens_whole_and_private_and_gives_back_what_it_leaked() {
    let terminal = unpacked();
    let kilobytes = || {
        let said = terminal.shell("du -sk old/library | cut -f1").stdout;
        said.trim().parse::<u32>().unwrap()
    };
    let open_to_others = || terminal.shell("find old/library -perm /077").stdout;
    assert!(kilobytes() > 20_000 && !open_to_others().is_empty());
    terminal.text("settings --data old/library");
    assert!(kilobytes() < 3000);
    assert_eq!(open_to_others(), "");
    check_whole(&terminal, "old/library");
    // The last has a difficulty of 15, which is now read as 10.
    assert_eq!(rated(&terminal, "old/library"), [1, 2, 3]);

    terminal.text("remove --data old/library --chart 5");
    assert_eq!(terminal.json("rebuild --data old/library")["charts"], 4);
}

#[test]
fn a_backup_restores_whole() {
    let terminal = unpacked();
    terminal.text("restore --data restored old/library.orbackup");
    check_whole(&terminal, "restored");
    // It does not say how its charts were read.
    assert_eq!(rated(&terminal, "restored"), [0; 0]);
}

#[test]
fn a_read_only_library_is_read_and_left_as_it_is() {
    let terminal = unpacked();
    terminal.text("import --data new songs");
    for (data, title) in [("old/library", "Stairs"), ("new", "雪の歌")] {
        let listing = format!("find {data} -type f | sort | xargs cksum");
        let before = terminal.shell(&listing).stdout;
        let reader = terminal.reader_of(data);
        let run = |args: &str| reader(&format!("game {args} --data {data}"));
        assert!(run("charts").stdout.contains(title));
        for args in [
            "leaderboard 1",
            "settings",
            "export out/files",
            "backup out/backup",
        ] {
            let outcome = run(args);
            assert_eq!(outcome.code, 0, "{args}: {}", outcome.stderr);
        }
        for args in [
            "import songs",
            "settings --rate 2",
            "remove --chart 1",
            "rebuild",
        ] {
            let outcome = run(args);
            assert!(
                outcome.stderr.contains("is read-only"),
                "{args}: {}",
                outcome.stderr
            );
        }
        assert_eq!(terminal.shell(&listing).stdout, before);
        terminal.text("restore --data out/restored out/backup");
        assert!(terminal.text("charts --data out/restored").contains(title));
        assert_eq!(terminal.shell("ls -A out/tmp").stdout, "");
        terminal.shell(&format!("chmod -R u+w {data}; rm -r out"));
    }
}

#[test]
fn a_mods_data_leaves_the_disk_whether_or_not_the_game_runs() {
    for is_running in [false, true] {
        let terminal = unpacked();
        terminal.shell("mv old/library lib");
        let _game = is_running.then(|| start_game(&terminal));
        let holders = |text: &str| terminal.shell(&format!("grep -rl {text} lib")).stdout;
        let traces = ["keeper/starts", "keeper/size", "flint"];
        assert!(traces.iter().all(|text| !holders(text).is_empty()));
        terminal.fails("remove-mod-data --data lib typo", 1, &["typo"]);
        let said = terminal.text("remove-mod-data --data lib keeper");
        assert_eq!(said, "Removed the data of keeper.\n");
        assert_eq!(traces.map(holders), [""; 3]);
        assert_ne!(holders("hoard/pile"), "");
    }
}

/// Version 8 read 1 of the 5 notes of its Pump It Up co-op chart.
#[test]
fn a_chart_that_an_earlier_version_misread_is_read_again() {
    let terminal = Terminal::new();
    let fixture = Cursor::new(include_bytes!("fixtures/coop-version-8.zip"));
    let mut archive = zip::ZipArchive::new(fixture).unwrap();
    archive.extract(terminal.path("old")).unwrap();
    assert_has(
        &terminal.json("charts --data old/library"),
        &json!([{ "chartId": 1, "title": "Duet", "notes": 5, "holds": 1 }]),
    );
}
