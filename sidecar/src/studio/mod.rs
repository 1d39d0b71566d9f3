//! Tools that a studio runs on its contract: typed bindings, the modders' reference, and a diff.

pub mod bindings;
pub mod diff;
pub mod docs;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use outrigger_proto::contract::{Entries, Entry};
use outrigger_proto::schema::{FieldSchema, Type};

pub struct GeneratedFile {
    pub name: String,
    pub text: String,
}

impl GeneratedFile {
    /// Leaves an identical file untouched, since an engine recompiles a script whose time changes.
    pub fn write_into(&self, directory: &Path) -> anyhow::Result<PathBuf> {
        let path = directory.join(&self.name);
        if !fs::read(&path).is_ok_and(|existing| existing == self.text.as_bytes()) {
            fs::create_dir_all(directory)
                .and_then(|()| fs::write(&path, &self.text))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(path)
    }
}

/// The entries that the game's files define, its imported kits included.
fn iter_game_defined(entries: &Entries) -> impl Iterator<Item = &Entry> + Clone {
    entries.iter().map(AsRef::as_ref).filter(|it| it.is_own())
}

/// The field that has the value's type and bounds: `field`, or the one inside its wrapper.
fn unwrap_field(field: &FieldSchema) -> &FieldSchema {
    match &field.item {
        Type::Message(inner) => inner.wrapped_field().unwrap_or(field),
        _ => field,
    }
}

fn is_wrapped(field: &FieldSchema) -> bool {
    !std::ptr::eq(field, unwrap_field(field))
}
