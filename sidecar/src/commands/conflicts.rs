//! The conflicts that `outrigger check` finds among mods' relations and content, as a game would.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Context;
use outrigger_bundler::decode_text;
use outrigger_proto::Contract;
use outrigger_proto::v1::{BlockReason, ConflictKind, NumberedCall};
use serde_json::Value;

use super::report::say;
use crate::gameplay::{merge_content, to_base_calls};
use crate::mods::{self, Found};

/// Reads the game's own entries from `path`, which holds `{NAME: [ENTRY]}`.
pub fn read_base_calls(path: &Path, contract: &Contract) -> anyhow::Result<Vec<NumberedCall>> {
    let read = || {
        let base: BTreeMap<String, Vec<Value>> = jsonc_parser::parse_to_serde_value(
            &decode_text(&fs::read(path)?),
            &Default::default(),
        )?;
        anyhow::Ok(to_base_calls(contract, base)?)
    };
    read().with_context(|| format!("--base: cannot read {}", path.display()))
}

/// Prints why a game that enabled all of `found` would not start some. Returns whether a cycle is
/// among the causes, which is a mistake in the manifests and not the player's choice.
pub fn print_blocks(found: &[Found]) -> bool {
    let mut has_cycle = false;
    for info in mods::resolve_relations(found) {
        let Some(block) = info.block else { continue };
        match block.reason() {
            BlockReason::Cycle => say(format!("error: {} {}", info.id, block.message)),
            BlockReason::Conflict | BlockReason::DependencyVersion => {
                say(format!("conflict: {} {}", info.id, block.message))
            }
            // A dependency may be outside the directory.
            _ => {}
        }
        has_cycle |= block.reason() == BlockReason::Cycle;
    }
    has_cycle
}

/// `mods` has each mod's id and calls, in load order.
pub fn print_conflicts(
    contract: &Contract,
    base: Option<&[NumberedCall]>,
    mods: &[(String, Vec<NumberedCall>)],
) -> anyhow::Result<()> {
    let mods = mods.iter().map(|(id, calls)| (id.as_str(), &calls[..]));
    let conflicts = merge_content(contract, base.unwrap_or_default(), mods, None)?.conflicts;
    for conflict in &conflicts {
        say(format!("conflict: {}", conflict.message));
    }
    if base.is_none()
        && conflicts
            .iter()
            .any(|it| it.kind() == ConflictKind::MissingTarget)
    {
        say("A missing entry may be one of the game's own; give those with --base FILE.");
    }
    Ok(())
}
