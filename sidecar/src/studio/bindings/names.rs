//! Turns a contract's names into identifiers.

use std::collections::HashSet;

/// The identifiers that are in use in one class or namespace.
pub struct Scope(HashSet<String>);

impl Scope {
    /// `reserved` is separated by whitespace.
    pub fn new(reserved: &str) -> Self {
        Self(reserved.split_whitespace().map(str::to_owned).collect())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Returns `name`, with as many underscores appended as make it unique.
    pub fn allocate(&mut self, mut name: String) -> String {
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// Prepends `prefix` unless `name` starts with a letter. Names that start with an underscore are
/// therefore free for the generators' private members.
pub fn ensure_letter_first(name: String, prefix: &str) -> String {
    match name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        true => name,
        false => format!("{prefix}{name}"),
    }
}
