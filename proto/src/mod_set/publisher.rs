//! Compares a mod's signature with its pinned key and with the game's trusted keys.

use super::Policy;
use crate::v1::{BlockReason, ModBlock, ModInfo, ModRecord, SignatureState};

/// A mod whose signature is not verified yet has no block. The sidecar does not start it.
pub(super) fn find_block(
    info: &ModInfo,
    record: Option<&ModRecord>,
    policy: &Policy,
) -> Option<ModBlock> {
    let (key, pinned_key) = (
        &info.publisher_key,
        record.map_or("", |it| &it.publisher_key),
    );
    let (is_accepted, signature) = match info.signature() {
        SignatureState::Unspecified => return None,
        SignatureState::Unsigned => (pinned_key.is_empty(), "is unsigned".to_owned()),
        SignatureState::Valid => (
            pinned_key.is_empty() || pinned_key == key,
            format!("is signed with the key {key}"),
        ),
        SignatureState::Invalid => (
            record.is_some_and(|it| it.accepts_invalid_signature),
            format!("has an invalid signature ({})", info.signature_error),
        ),
    };
    let (reason, message) = if !policy.is_trusted(key) {
        let message =
            format!("{signature}, and this game runs only mods signed with its trusted keys");
        (BlockReason::UntrustedKey, message)
    } else if is_accepted {
        return None;
    } else {
        let pin = match pinned_key {
            "" => String::new(),
            _ => format!(", but an earlier version was signed with the key {pinned_key}"),
        };
        let remedy = "install the publisher's version again, or accept this one in the game";
        (
            BlockReason::Publisher,
            format!("{signature}{pin}; {remedy}"),
        )
    };
    Some(ModBlock {
        reason: reason.into(),
        message,
        other_mod_id: String::new(),
    })
}
