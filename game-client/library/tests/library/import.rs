//! Import, recorded plays and export.

use std::fs;
use std::ops::ControlFlow;

use outrigger_host::{Library, LibraryChange};
use outrigger_library::scoring::formats::{write_osr, write_osu, write_play};
use outrigger_library::scoring::{Modifier, PackedReplay};
use outrigger_library::{Error, SledLibrary};

use crate::fixture::*;

#[test]
fn the_order_of_import_changes_nothing_but_the_numbering_of_charts() {
    let files = folder();
    let mut paths = write_files(files.path(), 0..3, 7);
    let outcomes = (0..4).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        random.shuffle(&mut paths);
        let dir = folder();
        let library = open(&dir);
        for some in paths.chunks(random.usize(2..8)) {
            import(&library, some);
            // Fills the caches half way.
            contents(&library);
        }
        let mut charts = contents(&library).charts;
        for (info, ranking) in &mut charts {
            info.chart_id = 0;
            (ranking.entries.iter_mut()).for_each(|entry| entry.chart_id = 0);
        }
        charts.sort_by_key(|(info, _)| info.title.clone());
        charts
    });
    let outcomes: Vec<_> = outcomes.collect();
    let counts = outcomes[0]
        .iter()
        .map(|(info, all)| (info.plays, all.total));
    assert_eq!(counts.collect::<Vec<_>>(), [(7, 7); 3]);
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}

#[test]
fn importing_twice_adds_nothing() {
    let (dir, files) = (folder(), folder());
    let paths = write_files(files.path(), 0..2, 3);
    fs::copy(&paths[1], files.path().join("copy.OSR")).unwrap();
    let library = open(&dir);
    let first = import(&library, &[files.path().into()]);
    assert_eq!((first.charts_added, first.plays_added), (2, 6));
    assert_eq!(first.already_present, 1);

    let journals = files_in(&dir.path().join("journals"));
    let again = import(&library, &[files.path().into(), paths[0].clone()]);
    assert_eq!((again.charts_added, again.plays_added), (0, 0));
    assert_eq!((again.files, again.already_present), (9, 9));
    assert_eq!(files_in(&dir.path().join("journals")), journals);
}

#[test]
fn a_replay_waits_for_its_chart_whatever_its_line_endings() {
    let (dir, files) = (folder(), folder());
    let paths = write_files(files.path(), 0..1, 2);
    let library = open(&dir);
    let changes = watch(&library);
    assert_eq!(import(&library, &paths[1..]).plays_waiting, 2);
    assert!(library.charts().unwrap().is_empty());

    let original = fs::read_to_string(&paths[0]).unwrap();
    let converted = format!("\u{feff}{}", original.replace("\r\n", "\n"));
    fs::write(&paths[0], converted).unwrap();
    assert_eq!(import(&library, &paths[..1]).plays_waiting, 0);
    assert_eq!(ranking(&library, 1).total, 2);
    let expected = [
        LibraryChange::ChartsAdded(vec![1]),
        LibraryChange::PlaysAdded(vec![1]),
    ];
    assert_eq!(changes.try_iter().collect::<Vec<_>>(), expected);

    let again = library.import_bytes("a.osu", original.as_bytes()).unwrap();
    assert_eq!((again.chart_ids, again.is_new), (vec![1], false));
}

#[test]
fn each_bad_file_is_named_and_the_rest_go_in() {
    let (dir, files) = (folder(), folder());
    let paths = write_files(files.path(), 0..1, 2);
    let at = |name| files.path().join(name);
    edit(&paths[1], |bytes| bytes.truncate(bytes.len() / 2));
    let taiko = fs::read_to_string(&paths[0]).unwrap();
    fs::write(at("taiko.osu"), taiko.replace("Mode: 3", "Mode: 1")).unwrap();
    for name in ["empty.sm", "song.mp3", "named.txt", "._0.osu"] {
        fs::write(at(name), "").unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(files.path(), at("loop")).unwrap();

    let named = [files.path().into(), at("missing.osr"), at("named.txt")];
    let report = import(&open(&dir), &named);
    assert_eq!((report.charts_added, report.plays_added), (1, 1));
    assert_eq!((report.refused, report.skipped), (4, 1));
    let names = [
        "missing.osr",
        "0-0.osr",
        "empty.sm",
        "named.txt",
        "taiko.osu",
    ];
    for (problem, name) in report.problems.iter().zip(names) {
        assert!(problem.contains(name), "{problem}");
    }
}

#[test]
fn a_stopped_import_goes_on_where_it_left_off() {
    let (dir, files) = (folder(), folder());
    let paths = write_files(files.path(), 0..3, 0);
    for path in &paths {
        // Two of them fill a commit.
        let comment = format!("//{}\r\n", "x".repeat(9 << 20));
        edit(path, |bytes| bytes.extend(comment.bytes()));
    }
    let library = open(&dir);
    let stopped = library.import(&paths, &mut |_| ControlFlow::Break(()));
    let done = stopped.unwrap().charts_added;
    assert!((1..3).contains(&done));
    let rest = import(&library, &paths);
    assert_eq!((rest.already_present, rest.charts_added), (done, 3 - done));
}

#[test]
fn a_recorded_play_reaches_a_friend_with_its_name_rate_and_modifiers() {
    let (ours, theirs, shared) = (folder(), folder(), folder());
    let (chart, modifiers) = (chart(0), vec![Modifier::mirror()]);
    let mut replay = play(&chart.modified(&modifiers), 0);
    (replay.info.rate, replay.info.modifiers) = (1.2, modifiers);
    let library = open(&ours);
    let chart_id = library.add_chart(&chart).unwrap();
    let replay_id = library.record(chart_id, replay).unwrap();
    let mut entry = ranking(&library, chart_id).entries.remove(0);
    assert_eq!((entry.replay_id, entry.accuracy), (replay_id, 100.0));
    assert_eq!((entry.rate, entry.modified), (1.2, true));
    assert_eq!(entry.player_name.as_deref(), Some("Bot 0"));
    assert!(!entry.received);
    let stored = library.replay(replay_id).unwrap();
    assert_eq!(stored.chart_id, Some(chart_id));
    assert_eq!(PackedReplay::read(&stored.packed).unwrap().info.rate, 1.2);

    library.export(shared.path(), &[chart_id], &[]).unwrap();
    let friend = open(&theirs);
    import(&friend, &[shared.path().into()]);
    entry.received = true;
    assert_eq!(ranking(&friend, 1).entries, [entry]);
    assert_eq!(import(&library, &[shared.path().into()]).plays_added, 0);
}

#[test]
fn a_play_file_is_the_same_play_however_it_was_saved() {
    let dir = folder();
    let library = open(&dir);
    let text = String::from_utf8(write_play(&play(&chart(0), 1)).unwrap()).unwrap();
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"));
    let first = library.import_bytes("a.orplay", saved.as_bytes()).unwrap();
    let second = library.import_bytes("b.ORPLAY", text.as_bytes()).unwrap();
    assert_eq!((second.replay_id, second.is_new), (first.replay_id, false));
}

#[test]
fn export_gives_back_the_bytes_and_replaces_nothing() {
    let (dir, out) = (folder(), folder());
    let library = open(&dir);
    let replay = write_osr(&play(&chart(0), 1)).unwrap();
    let charts = [write_osu(&chart(0)), write_osu(&chart(1))];
    library.import_bytes("a/play.osr", &replay).unwrap();
    library.import_bytes("a/chart.osu", &charts[0]).unwrap();
    library.import_bytes("b/chart.osu", &charts[1]).unwrap();
    fs::write(out.path().join("play.osr"), "the player's own").unwrap();

    assert_eq!(library.export(out.path(), &[], &[]).unwrap().written, 3);
    let again = library.export(out.path(), &[], &[]).unwrap();
    assert_eq!((again.written, again.already_present), (0, 3));
    let expected = [
        ("chart.osu".into(), charts[0].clone()),
        ("chart (2).osu".into(), charts[1].clone()),
        ("play.osr".into(), b"the player's own".to_vec()),
        ("play (2).osr".into(), replay),
    ];
    assert_eq!(files_in(out.path()), expected.into());
    let unknown = library.export(out.path(), &[], &[7]);
    assert!(matches!(unknown, Err(Error::UnknownReplay(7))));
}

#[test]
fn a_second_program_learns_where_the_game_listens() {
    let dir = folder();
    let told = || match SledLibrary::open(&dir) {
        Err(Error::InUse { run_dir, .. }) => run_dir,
        _ => panic!("the library opened twice"),
    };
    let game = open(&dir);
    let run_dir = std::path::absolute("/run/game").unwrap();
    game.announce(&run_dir).unwrap();
    assert_eq!(told(), Some(run_dir));
    drop(game);
    let _command = open(&dir);
    assert_eq!(told(), None);
}

#[test]
fn an_ssc_hides_the_sm_of_its_song_and_no_other() {
    let (dir, files) = (folder(), folder());
    let write = |name: &str, title: &str| {
        let notes = match name.to_lowercase().ends_with("ssc") {
            true => "#NOTEDATA:;#STEPSTYPE:dance-single;#NOTES:1000\n0100;",
            false => "#NOTES:dance-single::Hard:9::1000\n0100;",
        };
        let path = files.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let text = format!("#TITLE:{title};#ARTIST:{name};#BPMS:0=120;{notes}");
        fs::write(path, text).unwrap();
    };
    write("a/song.SSC", "New title");
    write("a/Song.sm", "Old title");
    write("b/steps.ssc", "Shared");
    write("b/legacy.sm", "Shared");
    write("b/loose.sm", "Another song");
    write("c/song.sm", "Old title");
    let library = open(&dir);
    let report = import(&library, &[files.path().into()]);
    assert_eq!(
        (report.files_done, report.skipped, report.refused),
        (6, 2, 0)
    );
    let charts = library.charts().unwrap();
    let sources: Vec<_> = charts.iter().map(|info| &info.artist).collect();
    assert_eq!(
        sources,
        ["a/song.SSC", "b/loose.sm", "b/steps.ssc", "c/song.sm"]
    );
    assert_eq!(
        import(&library, &[files.path().join("a/Song.sm")]).charts_added,
        1
    );
}

#[test]
fn lazers_files_are_known_by_their_content() {
    let (dir, files, out) = (folder(), folder(), folder());
    let store = files.path().join("osu.data/files/a/ab");
    fs::create_dir_all(&store).unwrap();
    fs::write(store.join("ab01"), write_osu(&chart(0))).unwrap();
    fs::write(store.join("ab02"), write_osr(&play(&chart(0), 1)).unwrap()).unwrap();
    fs::write(store.join("ab03"), b"ID3\x03 and then music").unwrap();
    fs::write(store.join("ab04"), b"").unwrap();
    let library = open(&dir);
    let report = import(&library, &[files.path().into()]);
    assert_eq!((report.files, report.problems), (2, Vec::new()));
    library.rebuild().unwrap();
    assert_eq!(ranking(&library, 1).total, 1);
    library.export(out.path(), &[], &[]).unwrap();
    let names: Vec<_> = files_in(out.path()).into_keys().collect();
    assert_eq!(
        names,
        ["ab01.osu", "ab02.osr"].map(std::path::PathBuf::from)
    );
}
