//! Removing charts and plays.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use outrigger_host::{Host, Library, LibraryChange, Logger, Store};
use outrigger_library::{Error, SledLibrary};

use crate::fixture::*;

const TWO_CHARTS: &[u8] = b"#TITLE:Twins;#BPMS:0=120;
#NOTES:dance-single::Easy:1::1000\n0100;
#NOTES:dance-single::Hard:9::0010\n0001;";

fn chart_ids(library: &SledLibrary) -> Vec<u64> {
    let charts = library.charts().unwrap();
    charts.iter().map(|info| info.chart_id).collect()
}

/// The library after a rebuild, a backup and a restore, none of which may change it.
fn remade(library: &SledLibrary, elsewhere: &Path) -> Arc<SledLibrary> {
    let expected = contents(library);
    library.rebuild().unwrap();
    assert_eq!(contents(library), expected);
    let (backup, dir) = (elsewhere.join("backup"), elsewhere.join("library"));
    library.backup(&backup).unwrap();
    library.export(&elsewhere.join("export"), &[], &[]).unwrap();
    SledLibrary::restore(&dir, &backup, false).unwrap();
    let restored = open(dir);
    assert_eq!(contents(&restored), expected);
    restored
}

#[test]
fn a_play_leaves_the_ranking_the_disk_and_later_backups() {
    let (dir, elsewhere) = (folder(), folder());
    fill(dir.path());
    let library = open(&dir);
    let before = contents(&library);
    let replay_id = library.record(1, play(&chart(9), 770)).unwrap();
    assert_eq!(ranking(&library, 1).entries[0].replay_id, replay_id);
    assert!(holds(dir.path(), "Bot 770"));

    let changes = watch(&library);
    let unknown = library.remove(&[99], &[replay_id]);
    assert!(matches!(unknown, Err(Error::UnknownChart(99))));
    let report = library.remove(&[], &[replay_id, replay_id]).unwrap();
    assert_eq!((report.charts, report.plays), (0, 1));
    let heard: Vec<_> = changes.try_iter().collect();
    assert_eq!(heard, [LibraryChange::PlaysRemoved(vec![1])]);
    assert_eq!(contents(&library), before);
    assert!(matches!(
        library.replay(replay_id),
        Err(Error::UnknownReplay(_))
    ));
    assert!(!holds(dir.path(), "Bot 770"));
    remade(&library, elsewhere.path());
    assert!(!holds(elsewhere.path(), "Bot 770"));
}

#[test]
fn a_chart_goes_with_its_plays_and_its_id_is_never_used_again() {
    let (dir, elsewhere, files) = (folder(), folder(), folder());
    let paths = write_files(files.path(), 0..2, 3);
    let library = open(&dir);
    import(&library, &paths);
    contents(&library);
    let report = library.remove(&[2], &[]).unwrap();
    assert_eq!((report.charts, report.plays), (1, 3));
    assert_eq!(chart_ids(&library), [1]);
    assert!(library.ranking(&request(2, "osu-v1")).is_err());
    assert!(!holds(dir.path(), "Song 1"));

    let restored = remade(&library, elsewhere.path());
    assert!(!holds(elsewhere.path(), "Song 1"));
    for library in [library, restored] {
        let again = import(&library, &paths);
        assert_eq!((again.charts_added, again.plays_added), (1, 3));
        assert_eq!(chart_ids(&library), [1, 3]);
        assert_eq!(ranking(&remade(&library, folder().path()), 3).total, 3);
    }
}

#[test]
fn a_file_stays_until_its_last_chart_goes() {
    let dir = folder();
    let library = open(&dir);
    library.import_bytes("twins.sm", TWO_CHARTS).unwrap();
    assert_eq!(library.remove(&[1], &[]).unwrap().shared_files, 1);
    assert_eq!(chart_ids(&remade(&library, folder().path())), [2]);

    let again = library.import_bytes("twins.sm", TWO_CHARTS).unwrap();
    assert_eq!(again.chart_ids, [3, 2]);
    assert_eq!(chart_ids(&remade(&library, folder().path())), [2, 3]);
    assert_eq!(library.remove(&[2, 3], &[]).unwrap().shared_files, 0);
    assert!(!holds(dir.path(), "Twins"));
}

#[test]
fn a_running_host_drops_the_selection_the_ranking_and_the_ratings() {
    let dir = folder();
    let library = open(dir.path().join("library"));
    import(&library, &write_files(dir.path(), 0..2, 3));
    let row = |chart_id: u64| {
        let numbers = [chart_id.to_be_bytes(), 1_f64.to_be_bytes()].concat();
        let mut change = set("host/rating/mod/rating/", format!("value for {chart_id}"));
        change.key.extend(numbers);
        change
    };
    library.write(vec![row(1), row(2)]).unwrap();
    let builder = Host::builder()
        .attach_only()
        .run_dir(dir.path().join("run"));
    let builder = builder.library(library.clone()).store(library.clone());
    let (host, _game) = builder.logger(Logger::new(|_| {})).start().unwrap();
    let until_plays = |expected: Option<u32>| {
        let shown = host.control().wait_for(Duration::from_secs(30), |now| {
            let counted = now.state.selected.as_ref().map(|chart| chart.plays);
            (now.leaderboard.as_ref().map(|page| page.total), counted) == (expected, expected)
        });
        assert!(shown.is_some(), "the host never showed {expected:?} plays");
    };
    host.control().select(1, None).unwrap();
    until_plays(Some(3));
    let best = ranking(&library, 1).entries[0].replay_id;
    library.remove(&[], &[best]).unwrap();
    until_plays(Some(2));
    library.remove(&[1], &[]).unwrap();
    until_plays(None);
    drop(host);
    let stored = dir.path().join("library");
    assert!(!holds(&stored, "value for 1") && holds(&stored, "value for 2"));
}
