//! Keys and values in memory.

use std::collections::BTreeMap;

use parking_lot::{RwLock, RwLockReadGuard};

use super::{Change, Store, StoreError};

/// A store that lasts as long as the process, for tests and examples.
#[derive(Debug, Default)]
pub struct MemoryStore(RwLock<Contents>);

#[derive(Debug, Default)]
pub(super) struct Contents {
    pub entries: BTreeMap<Box<[u8]>, Box<[u8]>>,
    /// Of every key and value.
    pub bytes: usize,
}

impl MemoryStore {
    pub(super) fn lock_contents(&self) -> RwLockReadGuard<'_, Contents> {
        self.0.read()
    }

    /// Takes the contents of `new`, and returns each key that differs, with its previous value.
    pub(super) fn replace(&self, new: Self) -> BTreeMap<Vec<u8>, Option<Vec<u8>>> {
        let mut contents = self.0.write();
        let old = std::mem::replace(&mut *contents, new.0.into_inner()).entries;
        let keys = old.keys().chain(contents.entries.keys());
        keys.filter(|&key| old.get(key) != contents.entries.get(key))
            .map(|key| (key.to_vec(), old.get(key).map(|value| value.to_vec())))
            .collect()
    }

    pub(super) fn apply(&self, changes: Vec<Change>) {
        let mut contents = self.0.write();
        for Change { key, value } in changes {
            let key_bytes = key.len();
            let former = match value {
                Some(value) => {
                    contents.bytes += key_bytes + value.len();
                    contents.entries.insert(key.into(), value.into())
                }
                None => contents.entries.remove(&key[..]),
            };
            contents.bytes -= former.map_or(0, |value| key_bytes + value.len());
        }
    }
}

impl Store for MemoryStore {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self
            .lock_contents()
            .entries
            .get(key)
            .map(|value| value.to_vec()))
    }

    fn scan(&self, prefix: &[u8], visit: &mut dyn FnMut(&[u8], &[u8])) -> Result<(), StoreError> {
        let contents = self.lock_contents();
        let from_prefix = contents.entries.range(Box::<[u8]>::from(prefix)..);
        let matching = from_prefix.take_while(|(key, _)| key.starts_with(prefix));
        // Gathered first, so that `visit` may use the store and holds up no write.
        let (mut bytes, mut lengths) = (Vec::new(), Vec::new());
        for (key, value) in matching {
            bytes.extend_from_slice(key);
            bytes.extend_from_slice(value);
            lengths.push((key.len(), value.len()));
        }
        drop(contents);
        let mut rest = &bytes[..];
        for (key_length, value_length) in lengths {
            let entry;
            (entry, rest) = rest.split_at(key_length + value_length);
            visit(&entry[..key_length], &entry[key_length..]);
        }
        Ok(())
    }

    fn write(&self, changes: Vec<Change>) -> Result<(), StoreError> {
        self.apply(changes);
        Ok(())
    }

    fn flush(&self) -> Result<(), StoreError> {
        Ok(())
    }
}
