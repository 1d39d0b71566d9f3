//! What is acknowledged survives a power cut, and what is refused does not come back.

use outrigger_host::{DiskStore, Library, LibraryChange, Store};
use outrigger_library::SledLibrary;

use crate::fixture::*;
use crate::syncs::{Names, Watched};

type IsRefused = fn(&SledLibrary) -> bool;

const NAMES: [Names; 2] = [Names::Synced, Names::Latest];

#[test]
fn a_power_cut_after_any_call_keeps_what_it_did() {
    let (dir, files) = (folder(), folder());
    let disk = Watched::new(dir.path());
    let library = &*open(dir.path().join("games/library"));
    let save = |key: &str, bytes: usize| {
        library.write(vec![set(key, vec![7; bytes])]).unwrap();
        library.flush().unwrap();
    };
    let steps: [&dyn Fn(); 8] = [
        &|| drop(import(library, &write_files(files.path(), 0..2, 2))),
        &|| assert!(library.record(1, play(&chart(0), 9)).is_ok()),
        &|| save("small", 10),
        // The journal is compacted on the way.
        &|| (1..9).for_each(|step| save("large", 700_000 + step)),
        &|| library.purge().unwrap(),
        &|| save("after the purge", 10),
        &|| drop(library.remove(&[2], &[]).unwrap()),
        &|| assert!(library.backup(&dir.path().join("backup")).is_ok()),
    ];
    for (number, step) in steps.iter().enumerate() {
        step();
        for names in NAMES {
            let left = disk.after_a_power_cut(names);
            let found = contents(&open(left.path().join("games/library")));
            assert!(found == contents(library), "step {number}, {names:?}");
        }
    }
    let left = disk.after_a_power_cut(Names::Synced);
    assert!(!holds(left.path(), "Song 1"));
    let restored = left.path().join("restored");
    SledLibrary::restore(&restored, &left.path().join("backup"), false).unwrap();
    assert!(contents(&open(restored)) == contents(library));
}

#[test]
fn a_power_cut_keeps_what_the_default_store_flushed_and_no_more() {
    let dir = folder();
    let disk = Watched::new(dir.path());
    let store = DiskStore::open(dir.path().join("games/arena")).unwrap();
    store.write(vec![set("flushed", "yes")]).unwrap();
    store.flush().unwrap();
    let flushed = values(&store, b"");
    store.write(vec![set("not flushed", "no")]).unwrap();
    for names in NAMES {
        let left = disk.after_a_power_cut(names);
        let found = DiskStore::open(left.path().join("games/arena")).unwrap();
        assert_eq!(values(&found, b""), flushed);
    }
}

#[test]
fn a_write_that_was_refused_is_not_there_after_a_restart() {
    let record = |library: &SledLibrary| library.record(1, play(&chart(9), 2)).is_err();
    let spend = |library: &SledLibrary| {
        let written = library.write(vec![set("first", "spent")]);
        written.and_then(|()| library.flush()).is_err()
    };
    let cases: [(IsRefused, u32); 3] = [(record, 0), (record, 1), (spend, 0)];
    for (is_refused, syncs) in cases {
        let dir = folder();
        let expected = fill(dir.path());
        let (disk, library) = (Watched::new(dir.path()), open(&dir));
        contents(&library);
        disk.fail_after(syncs);
        assert!(is_refused(&library));
        drop(library);
        assert_eq!(contents(&open(&dir)), expected);
    }
}

#[test]
fn a_removal_that_is_cut_short_is_whole_or_not_at_all_after_a_restart() {
    for syncs in 0..5 {
        let dir = folder();
        fill(dir.path());
        let (disk, library) = (Watched::new(dir.path()), open(&dir));
        let before = contents(&library);
        disk.fail_after(syncs);
        assert!(library.remove(&[2], &[]).is_err());
        drop(library);
        let after = contents(&open(&dir));
        assert_eq!(after == before, syncs == 0);
        assert_eq!(holds(dir.path(), "Song 0"), syncs == 0);
    }
}

#[test]
fn listeners_hear_of_the_charts_that_a_failed_import_kept() {
    let dir = folder();
    let (disk, library) = (Watched::new(dir.path()), open(&dir));
    assert!(library.charts().unwrap().is_empty());
    let changes = watch(&library);
    // A commit takes 256 files, and syncs two journals.
    disk.fail_after(2);
    let charts: Vec<_> = (0..300).map(chart).collect();
    assert!(library.add_charts(&charts).is_err());
    let kept = library.charts().unwrap();
    let kept: Vec<u64> = kept.iter().map(|info| info.chart_id).collect();
    assert_eq!(kept.len(), 256);
    assert_eq!(changes.try_recv(), Ok(LibraryChange::ChartsAdded(kept)));
}
