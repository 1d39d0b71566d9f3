//! Every mod's stored ratings, taken together.

use std::collections::HashSet;

use crate::store::{Change, Store, StoreError};

const PREFIX: &str = "host/rating/";

/// What a stored value's key says.
pub struct Key<'a> {
    pub mod_id: &'a [u8],
    pub rating: &'a [u8],
    row: &'a [u8],
}

pub fn prefix(mod_id: &str) -> String {
    format!("{PREFIX}{mod_id}/")
}

/// Takes every mod's ratings of these charts off the disk.
pub fn forget_ratings(store: &dyn Store, chart_ids: &[u64]) -> Result<(), StoreError> {
    let chart_ids: HashSet<[u8; 8]> = chart_ids.iter().map(|id| id.to_be_bytes()).collect();
    let is_theirs = |key: &Key| {
        key.row
            .first_chunk()
            .is_some_and(|id| chart_ids.contains(id))
    };
    if !chart_ids.is_empty() && remove(store, None, is_theirs)? {
        store.purge()?;
    }
    Ok(())
}

/// Removes those that pass the test, of one mod or of all, and says whether any did.
pub fn remove(
    store: &dyn Store,
    mod_id: Option<&str>,
    is_unwanted: impl Fn(&Key) -> bool,
) -> Result<bool, StoreError> {
    let (prefix, mut changes) = (mod_id.map_or(PREFIX.to_owned(), prefix), Vec::new());
    store.scan(prefix.as_bytes(), &mut |key, _| {
        let mut parts = key[PREFIX.len()..].splitn(3, |&byte| byte == b'/');
        let [mod_id, rating, row] = [(); 3].map(|()| parts.next().unwrap_or_default());
        if is_unwanted(&Key {
            mod_id,
            rating,
            row,
        }) {
            let key = key.to_vec();
            changes.push(Change { key, value: None });
        }
    })?;
    let are_any = !changes.is_empty();
    if are_any {
        store.write(changes)?;
        store.flush()?;
    }
    Ok(are_any)
}
