//! Files that were damaged while the library was closed.

use std::fs;
use std::path::Path;

use outrigger_host::{Library, Store};
use outrigger_library::{Error, SledLibrary};

use crate::fixture::*;

type Harm = fn(&Path);

const HARMS: [Harm; 5] = [
    |path| fs::remove_file(path).unwrap(),
    |path| edit(path, Vec::clear),
    |path| edit(path, |bytes| bytes.truncate(bytes.len() / 2)),
    |path| edit(path, |bytes| fastrand::Rng::with_seed(4).fill(bytes)),
    |path| {
        edit(path, |bytes| {
            bytes.iter_mut().take(40).for_each(|byte| *byte = 0)
        })
    },
];

#[test]
fn any_damage_to_the_index_heals_by_itself() {
    let dir = folder();
    let (expected, index) = (fill(dir.path()), dir.path().join("index"));
    for harm in HARMS {
        for place in 0..files_in(&index).len() {
            if let Some(file) = files_in(&index).keys().nth(place) {
                harm(&index.join(file));
            }
            assert_eq!(contents(&open(&dir)), expected);
        }
    }
}

#[test]
fn flipped_bits_in_the_index_never_give_a_wrong_answer() {
    let dir = folder();
    let (expected, index) = (fill(dir.path()), dir.path().join("index"));
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..40 {
        let (file, bytes) = random.choice(files_in(&index)).unwrap();
        // Most of sled's file is padding.
        let used: Vec<usize> = (0..bytes.len().min(20_000))
            .filter(|&at| bytes[at] > 1)
            .collect();
        // That byte of the packed file is its version.
        if let Some(at) = random.choice(used).filter(|&at| at != 12) {
            edit(&index.join(file), |bytes| bytes[at] ^= 1 << random.u8(..8));
        }
        assert_eq!(contents(&open(&dir)), expected);
    }
}

#[test]
fn a_damaged_journal_is_refused_and_left_as_it_is() {
    for (harm, name) in HARMS
        .iter()
        .flat_map(|harm| [(harm, "originals"), (harm, "store")])
    {
        let dir = folder();
        fill(dir.path());
        harm(&dir.path().join("journals").join(name));
        let before = files_in(&dir.path().join("journals"));
        let Err(error @ Error::Damaged { .. }) = SledLibrary::open_without_repair(&dir) else {
            panic!("damaged {name} opened");
        };
        assert!(error.to_string().contains(name), "{error}");
        assert!(files_in(&dir.path().join("journals")) == before);

        let report = SledLibrary::rebuild_in(dir.path()).unwrap();
        let kept = Path::new(&report.damaged_files.unwrap()).join("journals");
        assert!(files_in(&kept) == before);
        open(&dir).add_chart(&chart(20)).unwrap();
    }
}

#[test]
fn a_rebuild_saves_all_but_the_damaged_records() {
    let dir = folder();
    let mut expected = fill(dir.path());
    let spoil = |name: &str, text: &[u8]| {
        edit(&dir.path().join("journals").join(name), |bytes| {
            let at = bytes.windows(text.len()).position(|found| found == text);
            bytes[at.unwrap()] ^= 1;
        });
    };
    spoil("originals", b"Song 0");
    spoil("store", b"second");
    let library = open(&dir);
    let backup = library.backup(&dir.path().join("backup"));
    assert!(matches!(backup, Err(Error::Damaged { .. })));
    assert!(!dir.path().join("backup").exists());

    let report = library.rebuild().unwrap();
    assert_eq!((report.charts, report.plays), (2, 7));
    assert!(report.lost_bytes > 0);
    expected.charts.remove(1);
    expected.values.remove(1);
    assert_eq!(contents(&library), expected);
    let chart_id = library.add_chart(&chart(0)).unwrap();
    assert_eq!(ranking(&library, chart_id).total, 3);
}

#[test]
fn a_write_that_a_crash_cut_short_is_dropped() {
    let dir = folder();
    let expected = fill(dir.path());
    for name in ["journals/originals", "journals/store", "index/packed"] {
        edit(&dir.path().join(name), |bytes| {
            bytes.extend_from_within(40..70)
        });
    }
    let library = open(&dir);
    assert_eq!(contents(&library), expected);
    library.record(1, play(&chart(9), 2)).unwrap();
    library.write(vec![set("later", "value")]).unwrap();
    assert_eq!(library.rebuild().unwrap().damaged_files, None);
    assert_eq!(ranking(&library, 1).total, 2);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    for name in ["journals/originals", "journals/store", "index/packed"] {
        let dir = folder();
        fill(dir.path());
        let path = dir.path().join(name);
        edit(&path, |bytes| bytes[12] = 99);
        let before = fs::read(&path).unwrap();
        let refusal = match SledLibrary::open(&dir) {
            Ok(library) => library.charts().unwrap_err().to_string(),
            Err(error) => error.to_string(),
        };
        let expected = format!("{name} has format version 99, and this build reads version ");
        assert!(refusal.replace('\\', "/").contains(&expected), "{refusal}");
        if name.starts_with("journals") {
            let rebuilt = SledLibrary::rebuild_in(dir.path());
            assert!(matches!(rebuilt, Err(Error::Newer { .. })));
        }
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn a_corrupt_store_is_repaired_for_a_game_and_kept_as_a_copy() {
    for harm in HARMS {
        let dir = folder();
        let expected = fill(dir.path());
        let path = dir.path().join("journals/store");
        harm(&path);
        let corrupt_bytes = fs::read(&path).ok();
        let library = open(&dir);
        assert_eq!(contents(&library).charts, expected.charts);
        let recovery = library.get_status().recovery.unwrap();
        assert_eq!(fs::read(recovery.copy).ok(), corrupt_bytes);
        library.write(vec![set("later", "value")]).unwrap();
        library.delete_copies().unwrap();
        assert!(!dir.path().join("damaged-1").exists());
        assert_eq!(library.rebuild().unwrap().damaged_files, None);
    }
}
