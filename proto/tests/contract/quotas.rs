//! What a mod may accumulate.

use outrigger_proto::check::{LiveValues, ModStorage};
use outrigger_proto::v1::{LiveValue, StorageWrite, ValueUpdate, live_value};

fn write(key: impl ToString, bytes: Option<usize>) -> StorageWrite {
    StorageWrite {
        key: key.to_string(),
        value: bytes.map(|bytes| "1".repeat(bytes)),
    }
}

#[test]
fn storage_holds_a_mebibyte_of_keys_and_values() {
    let mut storage = ModStorage::default();
    storage.write(&write("a", Some((1 << 20) - 1))).unwrap();
    assert_eq!(
        storage.write(&write("b", Some(1))).unwrap_err().to_string(),
        "value: must fit the mod's storage quota of 1048576 bytes, got 1048578 in all"
    );
    assert_eq!(storage.values().len(), 1);

    // Overwriting and deleting give the room back, also to storage that was loaded.
    let mut storage = ModStorage::new(storage.values().clone());
    storage.write(&write("a", Some((1 << 20) - 3))).unwrap();
    storage.write(&write("b", Some(1))).unwrap();
    storage.write(&write("a", None)).unwrap();
    storage.write(&write("c", Some((1 << 20) - 3))).unwrap();
}

#[test]
fn storage_holds_4096_keys() {
    let mut storage = ModStorage::default();
    (0..4096).for_each(|key| storage.write(&write(key, Some(1))).unwrap());
    assert_eq!(
        storage
            .write(&write("more", Some(1)))
            .unwrap_err()
            .to_string(),
        r#"key: must fit the quota of 4096 keys, got one more: "more""#
    );
    storage.write(&write(0, Some(2))).unwrap();
}

#[test]
fn a_mod_holds_256_live_values_and_the_latest_wins() {
    let number = |number| LiveValue {
        value: Some(live_value::Value::Number(number)),
    };
    let update = |key: u32, value| ValueUpdate {
        key: key.to_string(),
        value,
    };
    let mut values = LiveValues::default();
    (0..256).for_each(|key| values.set(update(key, Some(number(1.0)))).unwrap());
    assert!(values.set(update(256, Some(number(1.0)))).is_err());

    values.set(update(0, Some(number(2.0)))).unwrap();
    values.set(update(1, None)).unwrap();
    values.set(update(256, Some(number(3.0)))).unwrap();
    assert_eq!(
        ["0", "1", "256"].map(|key| values.get(key).map(|value| &**value)),
        [Some(&number(2.0)), None, Some(&number(3.0))]
    );
}
