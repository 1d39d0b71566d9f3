//! Merges every source's entries, then applies every patch, and reports the conflicts.

use std::collections::HashMap;

use bytes::Bytes;

use super::patch::{Patch, REMOVE};
use super::{ContentSource, SourceEntry};
use crate::Refusal;
use crate::check::quote;
use crate::contract::Entry;
use crate::limits::{CONFLICTS, PATCHED_BYTES_PER_MOD, PATCHED_ENTRY_BYTES};
use crate::v1::{Conflict, ConflictKind};

/// The result of [`merge`].
#[derive(Clone, Debug, Default)]
pub struct Merged {
    /// The entries in force, in source order.
    pub entries: Vec<MergedEntry>,
    /// The first 1,000 conflicts.
    pub conflicts: Vec<Conflict>,
}

/// One entry in force.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MergedEntry {
    /// The index of the source that declared it.
    pub source_index: usize,
    /// Its index in that source, in the order of [`ContentSource::push_entry`].
    pub entry_index: usize,
    /// Its payload after patches, if any was applied.
    pub patched: Option<Bytes>,
    /// The indexes of the sources whose patches changed it, in load order.
    pub patched_by: Vec<usize>,
}

/// An entry, and the state of its patching.
struct Row<'a> {
    original: &'a SourceEntry,
    entry: MergedEntry,
    /// The source that replaced or removed it.
    removed_by: Option<usize>,
}

struct Merger<'a> {
    sources: &'a [&'a ContentSource],
    rows: Vec<Row<'a>>,
    /// By declaration number and key.
    row_indexes: HashMap<(u32, &'a [u8]), usize>,
    /// The source that last set each field, by row index and field path.
    field_writers: HashMap<(usize, String), usize>,
    conflicts: Vec<Conflict>,
}

/// Merges `sources`, which are in load order. A source's entries and patches for a declaration are
/// ignored unless `is_allowed` returns true for the source's index and that declaration.
pub fn merge(sources: &[&ContentSource], is_allowed: impl Fn(usize, &Entry) -> bool) -> Merged {
    let entry_count = sources.iter().map(|source| source.entries.len()).sum();
    let mut merger = Merger {
        sources,
        rows: Vec::with_capacity(entry_count),
        row_indexes: HashMap::with_capacity(entry_count),
        field_writers: HashMap::new(),
        conflicts: Vec::new(),
    };
    for (source_index, source) in sources.iter().enumerate() {
        for (entry_index, entry) in source.entries.iter().enumerate() {
            if is_allowed(source_index, &entry.declaration) {
                merger.insert_entry(source_index, entry_index, entry);
            }
        }
    }
    for (source_index, source) in sources.iter().enumerate() {
        let mut remaining_bytes = PATCHED_BYTES_PER_MOD;
        for patch in &source.patches {
            if is_allowed(source_index, &patch.declaration) {
                merger.apply_patch(source_index, patch, &mut remaining_bytes);
            }
        }
    }
    let rows = merger
        .rows
        .into_iter()
        .filter(|row| row.removed_by.is_none());
    Merged {
        entries: rows.map(|row| row.entry).collect(),
        conflicts: merger.conflicts,
    }
}

impl<'a> Merger<'a> {
    fn insert_entry(&mut self, source_index: usize, entry_index: usize, original: &'a SourceEntry) {
        let id = (original.declaration.number, &original.key[..]);
        if let Some(index) = self.row_indexes.insert(id, self.rows.len()) {
            self.rows[index].removed_by = Some(source_index);
            let mods = [self.rows[index].entry.source_index, source_index];
            let key = String::from_utf8_lossy(&original.key);
            let target = (&*original.declaration, &*key, "");
            self.report(ConflictKind::DuplicateKey, target, &mods, |entry, names| {
                format!(
                    "{} replaces {entry}, which {} also declares",
                    names[1], names[0]
                )
            });
        }
        self.rows.push(Row {
            original,
            entry: MergedEntry {
                source_index,
                entry_index,
                patched: None,
                patched_by: Vec::new(),
            },
            removed_by: None,
        });
    }

    fn apply_patch(&mut self, source_index: usize, patch: &'a Patch, remaining_bytes: &mut usize) {
        let (declaration, key) = (&*patch.declaration, patch.key.as_str());
        let target = (declaration, key, "");
        let Some(&index) = self.row_indexes.get(&(declaration.number, key.as_bytes())) else {
            return self.report(
                ConflictKind::MissingTarget,
                target,
                &[source_index],
                |entry, names| format!("{} patches {entry}, which does not exist", names[0]),
            );
        };
        let row = &mut self.rows[index];
        if let Some(remover) = row.removed_by {
            let mods = [remover, source_index];
            return self.report(
                ConflictKind::MissingTarget,
                target,
                &mods,
                |entry, names| {
                    format!(
                        "{} patches {entry}, which {} has removed",
                        names[1], names[0]
                    )
                },
            );
        }
        if patch.is_removal {
            row.removed_by = Some(source_index);
            if let Some(&patcher) = row.entry.patched_by.iter().rfind(|&&it| it != source_index) {
                let (target, mods) = ((declaration, key, REMOVE), [patcher, source_index]);
                self.report(ConflictKind::PatchedTwice, target, &mods, |entry, names| {
                    format!("{} removes {entry}, which {} patches", names[1], names[0])
                });
            }
            return;
        }
        let paths = match row.apply_patch(source_index, patch, remaining_bytes) {
            Ok(paths) => paths,
            Err(error) => {
                return self.report(
                    ConflictKind::SkippedPatch,
                    target,
                    &[source_index],
                    |entry, names| {
                        format!("the patch of {entry} by {} was skipped: {error}", names[0])
                    },
                );
            }
        };
        for path in paths {
            let writer = self
                .field_writers
                .insert((index, path.clone()), source_index);
            if let Some(writer) = writer.filter(|&it| it != source_index) {
                let (target, mods) = ((declaration, key, path.as_str()), [writer, source_index]);
                self.report(ConflictKind::PatchedTwice, target, &mods, |entry, names| {
                    format!(
                        "{} overrides {} of {entry}, which {} also sets",
                        names[1],
                        quote(&path),
                        names[0]
                    )
                });
            }
        }
    }

    /// `format_message` gets a description of the entry, and the name of each of `source_indexes`.
    fn report(
        &mut self,
        kind: ConflictKind,
        (declaration, key, field): (&Entry, &str, &str),
        source_indexes: &[usize],
        format_message: impl FnOnce(&str, &[&str]) -> String,
    ) {
        if self.conflicts.len() == CONFLICTS {
            return;
        }
        let mods = Vec::from_iter(
            source_indexes
                .iter()
                .map(|&index| self.sources[index].mod_id.clone()),
        );
        let names = Vec::from_iter(mods.iter().map(|id| {
            if id.is_empty() {
                "the game"
            } else {
                id.as_str()
            }
        }));
        let message = format_message(&format!("{} in {}", quote(key), declaration.name()), &names);
        self.conflicts.push(Conflict {
            kind: kind.into(),
            name: declaration.name().to_owned(),
            key: format!("{key:.128}"),
            field: format!("{field:.128}"),
            mods,
            message,
        });
    }
}

impl Row<'_> {
    /// Returns the paths that `patch` set. The work is charged to `remaining_bytes`, even on failure.
    fn apply_patch(
        &mut self,
        source_index: usize,
        patch: &Patch,
        remaining_bytes: &mut usize,
    ) -> Result<Vec<String>, Refusal> {
        if *remaining_bytes == 0 {
            let problem = format!(
                "this mod's patches have already rewritten {PATCHED_BYTES_PER_MOD} bytes of entries"
            );
            return Err(Refusal::new("", problem));
        }
        let payload = self
            .entry
            .patched
            .as_ref()
            .unwrap_or(&self.original.payload);
        let input_bytes = patch.declaration.payload.expanded_size(payload);
        let result = match input_bytes {
            0..=PATCHED_ENTRY_BYTES => patch.apply(payload),
            _ => Err(Refusal::new(
                "",
                format!("the entry expands to over {PATCHED_ENTRY_BYTES} bytes"),
            )),
        };
        let output_bytes = result.as_ref().map_or(0, |patched| patched.expanded_bytes);
        *remaining_bytes = remaining_bytes.saturating_sub(input_bytes.max(output_bytes));

        let patched = result?;
        self.entry.patched = Some(patched.payload);
        if self.entry.patched_by.last() != Some(&source_index) {
            self.entry.patched_by.push(source_index);
        }
        Ok(patched.paths)
    }
}
