//! The store, against the host's in-memory one.

use outrigger_host::{Change, MemoryStore, Store};

use crate::fixture::*;

#[test]
fn it_agrees_with_a_map_across_restarts_and_compactions() {
    let dir = folder();
    let (mut library, model) = (open(&dir), MemoryStore::default());
    let mut random = fastrand::Rng::with_seed(3);
    let mut written = 0;
    for round in 0..400 {
        let change = |_| Change {
            key: (0..random.usize(0..3)).map(|_| random.u8(253..)).collect(),
            value: (random.u8(0..4) > 0).then(|| vec![random.u8(..); random.usize(0..40_000)]),
        };
        let changes: Vec<Change> = (0..3).map(change).collect();
        let sizes = changes.iter().flat_map(|change| &change.value);
        written += sizes.map(Vec::len).sum::<usize>();
        let key = changes[0].key.clone();
        library.write(changes.clone()).unwrap();
        model.write(changes).unwrap();
        if round % 50 == 49 {
            drop(library);
            library = open(&dir);
        }
        assert_eq!(library.get(&key), model.get(&key));
        assert!(values(&*library, &key) == values(&model, &key));
    }
    let journal = dir.path().join("journals/store").metadata().unwrap();
    assert!(journal.len() < written as u64 / 3);
    library.rebuild().unwrap();
    assert!(values(&*library, b"") == values(&model, b""));
}
