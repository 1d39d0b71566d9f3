//! The disk stays within four times the live data plus 16 MB.

use outrigger_host::Store;
use outrigger_library::scoring::formats::write_osu;

use crate::fixture::*;

#[track_caller]
fn check(dir: &tempfile::TempDir, live_bytes: u64) {
    let size = bytes_in(dir.path());
    assert!(
        size <= 4 * live_bytes + 16_000_000,
        "{size} for {live_bytes}"
    );
}

#[test]
fn small_writes_beside_a_large_value_and_large_writes_take_no_more_room() {
    let dir = folder();
    let library = open(&dir);
    library.write(vec![set("hoard", vec![1; 900_000])]).unwrap();
    for step in 0..500_u32 {
        let size = if step % 4 == 0 { 300_000 } else { 20 };
        library
            .write(vec![set("often", vec![step as u8; size])])
            .unwrap();
        check(&dir, 900_000);
    }
}

#[test]
fn adding_and_removing_takes_no_more_room() {
    let dir = folder();
    let expected = fill(dir.path());
    let library = open(&dir);
    let large = [
        write_osu(&chart(5)),
        format!("//{}\r\n", "x".repeat(1 << 20)).into(),
    ]
    .concat();
    for round in 0..20 {
        let chart_ids = library.import_bytes("large.osu", &large).unwrap().chart_ids;
        assert_eq!(chart_ids, [4 + round]);
        library.remove(&chart_ids, &[]).unwrap();
        check(&dir, 0);
    }
    assert_eq!(contents(&library), expected);
}

#[test]
fn a_large_row_of_the_index_that_is_rewritten_takes_no_more_room() {
    let (dir, files) = (folder(), folder());
    let text = String::from_utf8(write_osu(&chart(0))).unwrap();
    // A chart's row lists every form of its file, and each new play rewrites that row.
    let mut live_bytes = 0;
    for form in 0..2500_u64 {
        let ending = |line: usize| {
            if form >> line.min(63) & 1 == 1 {
                "\n"
            } else {
                "\r\n"
            }
        };
        let lines = text.lines().enumerate();
        let mixed: String = lines
            .map(|(at, line)| format!("{line}{}", ending(at)))
            .collect();
        live_bytes += mixed.len() as u64;
        std::fs::write(files.path().join(format!("{form}.osu")), mixed).unwrap();
    }
    let library = open(&dir);
    assert_eq!(import(&library, &[files.path().into()]).charts_added, 1);
    for seed in 0..300 {
        library.record(1, play(&chart(0), seed)).unwrap();
        check(&dir, live_bytes);
    }
    assert_eq!(ranking(&library, 1).total, 300);
}
