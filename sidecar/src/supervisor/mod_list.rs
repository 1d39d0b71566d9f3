//! Keeps a `ModList` below gRPC's default message limit, whatever the manifests and faults hold.

use outrigger_proto::v1::ModInfo;
use prost::Message;

/// For all mods together: 15 KiB each for the maximum number of mods, of which a manifest's
/// relations take at most 11 KiB. The rest of 4 MiB is for the list's other fields.
const MAX_BYTES: usize = 3840 << 10;
/// No string is truncated to less.
const MIN_STRING_BYTES: usize = 100;

/// Shortens each mod's entry that exceeds an equal share of `MAX_BYTES`, if the total exceeds that.
pub fn limit_size(mut mods: Vec<ModInfo>) -> Vec<ModInfo> {
    if mods.iter().map(Message::encoded_len).sum::<usize>() > MAX_BYTES {
        let max_bytes = MAX_BYTES / mods.len();
        mods.iter_mut().for_each(|info| shorten(info, max_bytes));
    }
    mods
}

/// Changes only text for display. `name` and `description` hold the first translations.
fn shorten(info: &mut ModInfo, max_bytes: usize) {
    if info.encoded_len() > max_bytes {
        info.descriptions.clear();
    }
    if info.encoded_len() > max_bytes {
        info.names.clear();
    }
    let mut excess_bytes = info.encoded_len().saturating_sub(max_bytes);
    let fault = info.fault.iter_mut();
    let strings = fault
        .flat_map(|it| [&mut it.message, &mut it.location, &mut it.during])
        .chain([
            &mut info.signature_error,
            &mut info.description,
            &mut info.homepage,
            &mut info.author,
            &mut info.license,
        ])
        .chain(info.block.as_mut().map(|block| &mut block.message));
    for string in strings {
        let old_length = string.len();
        let length = old_length.saturating_sub(excess_bytes);
        string.truncate(string.floor_char_boundary(length.max(MIN_STRING_BYTES)));
        excess_bytes = excess_bytes.saturating_sub(old_length - string.len());
    }
}

#[cfg(test)]
mod tests {
    use outrigger_proto::limits::{LANGUAGES_PER_TEXT, MODS, RELATIONS_PER_MOD};
    use outrigger_proto::v1::{Fault, ModBlock, ModList, ModRelation, RelationKind};

    use super::*;

    fn create_largest_info() -> ModInfo {
        let text = |character_count| "\u{1d11e}".repeat(character_count);
        let translate = |character_count| {
            let languages = (0..LANGUAGES_PER_TEXT).map(|index| format!("en-{index:03}"));
            languages.map(|it| (it, text(character_count))).collect()
        };
        let relation = ModRelation {
            kind: RelationKind::Conflict.into(),
            mod_id: "a".repeat(16),
            range: "1".repeat(16),
            is_in_range: true,
        };
        ModInfo {
            id: "a".repeat(64),
            name: text(64),
            version: "1".repeat(64),
            description: text(280),
            author: text(128),
            license: text(64),
            homepage: text(256),
            names: translate(64),
            descriptions: translate(280),
            signature_error: text(4096),
            relations: vec![relation; RELATIONS_PER_MOD],
            fault: Some(Fault {
                message: text(8192),
                location: text(4096),
                during: text(4096),
                ..Fault::default()
            }),
            block: Some(ModBlock {
                message: text(1024),
                ..ModBlock::default()
            }),
            ..ModInfo::default()
        }
    }

    #[test]
    fn the_largest_list_fits_and_keeps_its_relations_and_the_small_entries() {
        let mut mods = vec![create_largest_info(); MODS];
        mods[0] = ModInfo {
            descriptions: [("de".to_owned(), "Ein Mod".to_owned())].into(),
            ..ModInfo::default()
        };
        let list = ModList {
            mods: limit_size(mods.clone()),
            ..ModList::default()
        };
        assert!(list.encoded_len() < 3900 << 10, "{}", list.encoded_len());
        assert_eq!(list.mods[0], mods[0]);
        assert_eq!(list.mods[1].relations, mods[1].relations);
        assert_eq!(list.mods[1].name, mods[1].name);
    }

    #[test]
    fn a_list_that_fits_is_unchanged() {
        let mut mods = vec![ModInfo::default(); MODS];
        mods[0] = create_largest_info();
        assert_eq!(limit_size(mods.clone()), mods);
    }
}
