//! Pins each mod's publisher in its record.

use outrigger_proto::mod_set::Policy;
use outrigger_proto::v1::{self, BlockReason, SignatureState};

use super::records::Records;
use crate::error::Error;

/// Pins the key of each signed mod that has no pinned key. Returns the records that have changed.
pub fn pin_publishers(
    records: &mut Records,
    listed: &[v1::ModInfo],
    policy: &Policy,
) -> Vec<v1::ModRecord> {
    let is_pinnable = |info: &&v1::ModInfo| {
        info.signature() == SignatureState::Valid && policy.is_trusted(&info.publisher_key)
    };
    let pin = |info: &v1::ModInfo| {
        let key = records.key_of(&info.id).to_owned();
        records.get(&key).filter(|it| it.publisher_key.is_empty())?;
        records
            .change(&key, |record| set_publisher(record, info))
            .ok()
    };
    listed.iter().filter(is_pinnable).filter_map(pin).collect()
}

/// Returns whether the mod waits for the player to accept it. Fails if the game would not run it.
pub fn needs_acceptance(info: &v1::ModInfo) -> Result<bool, Error> {
    match &info.block {
        Some(block) if block.reason() == BlockReason::UntrustedKey => Err(Error::Unsupported(
            format!("cannot accept {}: it {}", info.id, block.message),
        )),
        block => Ok((block.as_ref()).is_some_and(|it| it.reason() == BlockReason::Publisher)),
    }
}

/// The grants were given to the previous publisher, so they end.
pub fn accept_publisher(record: &mut v1::ModRecord, info: &v1::ModInfo) {
    set_publisher(record, info);
    record.permissions.clear();
}

fn set_publisher(record: &mut v1::ModRecord, info: &v1::ModInfo) {
    record.publisher_key.clone_from(&info.publisher_key);
    record.accepts_invalid_signature = info.signature() == SignatureState::Invalid;
}
