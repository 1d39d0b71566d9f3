//! Uniqueness and length checks for lists of declarations.

use std::collections::HashSet;

use super::{Refusal, quote};

/// Appends `item`, unless `list` already has its id or `max_count` items.
pub fn push_unique<T>(
    list: &mut Vec<T>,
    item: T,
    get_id: impl Fn(&T) -> &str,
    max_count: usize,
) -> Result<(), Refusal> {
    if list.iter().any(|other| get_id(other) == get_id(&item)) {
        return Err(create_duplicate_error(get_id(&item)));
    }
    check_capacity(list.len(), max_count)?;
    list.push(item);
    Ok(())
}

/// Fails if a list of `count` declarations cannot take another.
pub(super) fn check_capacity(count: usize, max_count: usize) -> Result<(), Refusal> {
    if count < max_count {
        return Ok(());
    }
    let new_count = count + 1;
    let message = format!("a mod may declare at most {max_count} of these, got {new_count}");
    Err(Refusal::new("", message))
}

/// Fails at the index of the first id that repeats an earlier one.
pub fn check_unique<'a>(ids: impl IntoIterator<Item = &'a str>) -> Result<(), Refusal> {
    let mut seen = HashSet::new();
    let duplicate = (ids.into_iter().enumerate()).find(|(_, id)| !seen.insert(*id));
    duplicate.map_or(Ok(()), |(index, id)| {
        Err(create_duplicate_error(id).at(index))
    })
}

/// The error for an `id` field whose value is already in use.
pub fn create_duplicate_error(id: &str) -> Refusal {
    let message = format!("must be unique, got the duplicate {}", quote(id));
    Refusal::new("id", message)
}
