//! Progress outlives restarts, absences and upgrades.

use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_host::{Change, Store, v1};
use outrigger_progression::{Report, parse_catalogue};
use serde_json::json;

use crate::fixture::{Disk, Game, START_MS, contents, ids, isle, item};

fn disk_with(key: &str, value: &str) -> Arc<Disk> {
    let disk = Disk::default();
    let (key, value) = (key.into(), Some(value.into()));
    disk.write(vec![Change { key, value }]).unwrap();
    Arc::new(disk)
}

#[test]
fn a_discovery_that_was_shown_survives_a_crash_in_its_order() {
    let game = Game::new();
    game.discover("un fox pre");
    let history = |game: &Game| game.player.list_history(&Default::default()).unwrap();
    let shown = history(&game);
    assert_eq!(history(&game.after_crash()), shown);
    assert_eq!(game.after_crash().quests(), game.quests());
}

#[test]
fn a_counter_reaches_the_disk_with_nobody_looking() {
    let game = Game::new();
    let deadline = Instant::now() + Duration::from_secs(30);
    for expected in [3, 6] {
        game.report(&[Report::Count("steps".into(), 3)]);
        while game.after_crash().steps() != expected {
            assert!(Instant::now() < deadline, "never flushed");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

#[test]
fn queued_reports_are_stored_by_the_time_the_game_ends() {
    let game = Game::open(Arc::default(), START_MS).unwrap();
    let own = parse_catalogue(&isle().to_string()).unwrap();
    game.progression.declare("Game", &own).unwrap();
    assert!((0..100).all(|_| game.progression.queue(Report::Count("steps".into(), 1))));
    let disk = Arc::clone(&game.disk);
    drop(game);
    let game = Game::open(disk, START_MS).unwrap().after_crash();
    game.progression.declare("Game", &own).unwrap();
    assert_eq!(game.steps(), 100);
}

#[test]
fn progress_survives_the_mods_absence() {
    let game = Game::new();
    game.discover("pre un re");
    game.claim("first/prefixes", "k").unwrap();
    let before = (game.codex(), game.quests());
    game.progression.withdraw("isle");
    assert_eq!(
        (game.codex().entries, game.quests().wallet),
        (vec![], vec![])
    );
    assert_eq!(
        game.player.list_history(&Default::default()).unwrap().lines,
        []
    );
    game.install("isle", &isle());
    assert_eq!((game.codex(), game.quests()), before);
}

#[test]
fn progress_follows_ids_through_an_upgrade_and_back() {
    let game = Game::new();
    game.discover("pre fox");
    game.report(&[Report::Count("steps".into(), 5)]);
    let entry = |id| json!({ "id": id, "category": "all", "name": "Renamed" });
    let upgraded = json!({
        "categories": [{ "id": "all", "name": "All" }],
        "entries": [entry("new"), entry("fox")],
        "statistics": [{ "id": "steps", "name": "Steps" }],
        "feats": [{ "id": "stroll", "name": "Stroll", "goal": { "statistic": "steps", "count": 5 } }],
    });
    game.install("isle", &upgraded);
    assert_eq!(ids(&game.codex().entries, |it| &it.key), "fox");
    assert_eq!(game.passport().feats, 1);
    game.install("isle", &isle());
    assert_eq!(ids(&game.codex().entries, |it| &it.key), "pre fox");
}

#[test]
fn an_absent_field_means_none_and_reading_rewrites_nothing() {
    let disk = disk_with(
        "progression/local/profile",
        r#"{"format":1,"fact":{"profile":{}}}"#,
    );
    let before = contents(&*disk);
    let game = Game::open(disk, START_MS).unwrap();
    game.install("isle", &isle());
    let passport = game.passport();
    assert_eq!((passport.since_ms, passport.pinned), (None, vec![]));
    assert_eq!(contents(&*game.disk), before);
}

#[test]
fn a_newer_or_damaged_record_is_refused_by_name_and_kept() {
    for (value, problem) in [
        (r#"{"format":3,"fact":{"unheardOf":1}}"#, "has format 3"),
        (r#"{"format":3,"fact":{"stateVersion":1}}"#, "has format 3"),
        (r#"{"format":1,"fa"#, "is damaged"),
    ] {
        let disk = disk_with("progression/local/version", value);
        let refusal = Game::open(Arc::clone(&disk), 0).err().unwrap().to_string();
        assert!(
            refusal.contains(&format!("\"progression/local/version\" {problem}")),
            "{refusal}"
        );
        assert_eq!(contents(&*disk).len(), 1);
    }
}

#[test]
fn removal_leaves_nothing_of_one_catalogue_and_all_of_another() {
    let game = Game::new();
    game.install("isle2", &isle());
    game.progression.name_player("guest", "Guest").unwrap();
    let found = ["pre", "un", "re"].map(|id| Report::Discover(id.into()));
    let more = [Report::Award("a".into()), Report::Count("steps".into(), 1)];
    for (player, catalogue) in [("local", "isle"), ("guest", "isle"), ("local", "isle2")] {
        let reports = [&found[..], &more].concat();
        (game.progression.report(player, catalogue, &reports)).unwrap();
        let viewer = game.progression.viewer(player);
        let claim = v1::ClaimRequest {
            quest: format!("{catalogue}/first/prefixes"),
            idempotency_key: format!("key{}", catalogue.len()),
            state_version: viewer
                .list_quests(&Default::default())
                .unwrap()
                .state_version,
            view: 0,
        };
        viewer.claim(&claim).unwrap();
        let feat = format!("{catalogue}/a");
        (viewer.pin_feat(&v1::PinFeatRequest {
            feat,
            ..Default::default()
        }))
        .unwrap();
    }
    game.report(&more);
    let version = game.quests().state_version;

    game.progression.remove_progress("isle").unwrap();
    game.progression.flush().unwrap();
    for game in [&game, &game.after_crash()] {
        game.install("isle2", &isle());
        assert_eq!(game.progression.owners(), ["isle2"]);
        let (passport, quests) = (game.passport(), game.quests());
        assert_eq!((passport.discovered, passport.absent_pins.len()), (3, 0));
        assert_eq!(ids(&passport.pinned, |it| &it.key), "isle2/a");
        assert_eq!((quests.wallet[0].amount, quests.wallet[2].amount), (0, 20));
        assert!(quests.state_version > version);
        for Change { key, value } in contents(&*game.disk) {
            let text = String::from_utf8([key, value.unwrap()].concat()).unwrap();
            assert!(!text.replace("isle2", "").contains("isle"), "{text}");
        }
    }
}

/// `format-1.txt` has each key and value that version 0.1.0 stored for one player.
#[test]
fn a_record_of_format_1_opens_whole_and_goes_on() {
    let stored = include_str!("format-1.txt").lines().map(|line| {
        let (key, value) = line.split_once(' ').unwrap();
        let (key, value) = (key.into(), Some(value.into()));
        Change { key, value }
    });
    let disk = Disk::default();
    disk.write(stored.collect()).unwrap();
    let before = contents(&disk);
    let game = Game::open(Arc::new(disk), START_MS).unwrap();
    game.install("isle", &isle());

    let history = game.player.list_history(&Default::default()).unwrap();
    assert_eq!(
        ids(&history.lines, |it| &it.key),
        "chase hut map a re pre fox un"
    );
    let passport = game.passport();
    assert_eq!(ids(&passport.pinned, |it| &it.key), "a");
    assert_eq!(
        passport.favourites[0].entry.as_ref().unwrap().key,
        "isle/fox"
    );
    assert_eq!(game.player.get_map(&item("isle")).unwrap().cells.len(), 1);
    assert_eq!(
        (game.steps(), game.ink(), game.quests().state_version),
        (7, 20, 3)
    );
    assert_eq!(game.claim("first/prefixes", "k").unwrap().state_version, 3);
    assert_eq!(contents(&*game.disk), before);

    game.claim("first/milestone-2", "new").unwrap();
    assert_eq!(game.after_crash().quests().state_version, 4);
}
