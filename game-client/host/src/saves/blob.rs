//! One saved game's mod data, and its encoding.
//!
//! | Bytes | Content |
//! | --- | --- |
//! | 8 | `ORsave\0\n` |
//! | 4 | The format's version, little-endian |
//! | Any | A length-delimited `Header`, then a length-delimited `StoredMod` for each mod |
//! | 8 | The XXH3-64 of all that precedes it, little-endian |
//!
//! Every version keeps the first two fields and the last.

use std::collections::BTreeMap;
use std::sync::Arc;

use outrigger_proto::check::{ModStorage, check_mod_id, checked};
use outrigger_proto::limits::STORAGE_BYTES;
use outrigger_proto::{Refusal, v1};
use prost::Message;
use prost::encoding::{btree_map, encode_varint, string};
use xxhash_rust::xxh3::xxh3_64;

pub const MAX_BLOB_BYTES: usize = 512 << 20;
/// Includes the missing mods whose data is carried.
const MAX_MODS: usize = 1024;
/// A full quota, with the encoding's overhead.
const MAX_MESSAGE_BYTES: usize = STORAGE_BYTES + (128 << 10);
const MAX_VERSION_CHARACTERS: usize = 256;
const MAGIC: &[u8; 8] = b"ORsave\0\n";
const FORMAT: u32 = 1;

#[derive(Clone, Debug)]
pub struct SavedGame {
    pub seed: u64,
    pub mods: BTreeMap<String, ModSave>,
}

#[derive(Clone, Debug, Default)]
pub struct ModSave {
    /// The mod's version when it was last enabled at an export.
    pub version: String,
    /// The version that wrote `values`. It is older until a newer one has finished `setup`.
    pub data_version: String,
    pub values: Arc<ModStorage>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BlobError {
    #[error("is not mods' save data; pass the bytes that `Saves/Export` returned")]
    NotSaveData,
    #[error("is corrupt or truncated: its checksum does not match")]
    Checksum,
    #[error("has format version {0}, and this build reads version {FORMAT}; update the game")]
    Newer(u32),
    #[error("was saved by the game {found:?}, and this game is {expected:?}")]
    OtherGame { found: String, expected: String },
    #[error("is corrupt: {0}")]
    Malformed(String),
    #[error("exceeds the limit of {MAX_MODS} mods or {} MiB", MAX_BLOB_BYTES >> 20)]
    TooLarge,
}

#[derive(Message)]
struct Header {
    #[prost(string, tag = "1")]
    game_id: String,
    #[prost(fixed64, tag = "2")]
    seed: u64,
}

#[derive(Message)]
struct StoredMod {
    #[prost(string, tag = "1")]
    id: String,
    #[prost(string, tag = "2")]
    version: String,
    #[prost(string, tag = "3")]
    data_version: String,
    #[prost(btree_map = "string, string", tag = "4")]
    values: BTreeMap<String, String>,
}

impl ModSave {
    pub fn has_values(&self) -> bool {
        !self.values.values().is_empty()
    }
}

impl SavedGame {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            mods: BTreeMap::new(),
        }
    }

    /// Records each enabled mod's version. Any other mod stays only if it has values.
    pub fn set_enabled_mods(&mut self, versions: &BTreeMap<String, String>) {
        self.mods.retain(|_, save| save.has_values());
        for (mod_id, version) in versions {
            let save = self.mods.entry(mod_id.clone()).or_default();
            save.version.clone_from(version);
        }
    }

    pub fn copy_mod_from(&mut self, source: &Self, mod_id: &str) {
        if let Some((save, source)) = self.mods.get_mut(mod_id).zip(source.mods.get(mod_id)) {
            save.data_version.clone_from(&source.data_version);
            save.values = Arc::clone(&source.values);
        }
    }

    /// Compares the mods that it was exported with to the enabled mods' `versions`.
    pub fn compare_mods(&self, versions: &BTreeMap<String, String>) -> v1::SaveReport {
        let mut report = v1::SaveReport::default();
        for (mod_id, save) in &self.mods {
            match versions.get(mod_id) {
                None => report.missing_mods.push(mod_id.clone()),
                Some(version) if *version != save.version => {
                    report.changed_mods.push(mod_id.clone())
                }
                Some(_) => {}
            }
        }
        let added = versions.keys().filter(|id| !self.mods.contains_key(*id));
        report.added_mods = added.cloned().collect();
        report
    }

    /// Fails rather than return a blob that `decode` would refuse.
    pub fn encode(&self, game_id: &str) -> Result<Vec<u8>, BlobError> {
        let mut blob = [&MAGIC[..], &FORMAT.to_le_bytes()].concat();
        let header = Header {
            game_id: game_id.to_owned(),
            seed: self.seed,
        };
        blob.extend(header.encode_length_delimited_to_vec());
        for (id, save) in &self.mods {
            // A mod that was disabled before its first export has only its data's version.
            let version = if save.version.is_empty() {
                &save.data_version
            } else {
                &save.version
            };
            let stored = StoredMod {
                id: id.clone(),
                version: version.clone(),
                data_version: save.data_version.clone(),
                values: BTreeMap::new(),
            };
            // `values` is the last field, so it is appended from the original instead of a copy.
            let values = save.values.values();
            let length = stored.encoded_len()
                + btree_map::encoded_len(string::encoded_len, string::encoded_len, 4, values);
            encode_varint(length as u64, &mut blob);
            blob.reserve(length + size_of::<u64>());
            stored.encode_raw(&mut blob);
            btree_map::encode(
                string::encode,
                string::encoded_len,
                string::encode,
                string::encoded_len,
                4,
                values,
                &mut blob,
            );
        }
        blob.extend(xxh3_64(&blob).to_le_bytes());
        match self.mods.len() <= MAX_MODS && blob.len() <= MAX_BLOB_BYTES {
            true => Ok(blob),
            false => Err(BlobError::TooLarge),
        }
    }

    /// `blob` is untrusted. Its values pass the same checks as a mod's `save.set`.
    pub fn decode(blob: &[u8], game_id: &str) -> Result<Self, BlobError> {
        let mut body = open_envelope(blob)?;
        let header: Header = decode_next(&mut body)?;
        if header.game_id != game_id {
            let (found, expected) = (format!("{:.64}", header.game_id), game_id.to_owned());
            return Err(BlobError::OtherGame { found, expected });
        }
        let mut game = Self::new(header.seed);
        while !body.is_empty() {
            if game.mods.len() == MAX_MODS {
                return Err(BlobError::TooLarge);
            }
            let stored: StoredMod = decode_next(&mut body)?;
            let id = stored.id.clone();
            let to_error = |cause: &str| {
                BlobError::Malformed(format!("mod {:?}: {cause}", format!("{id:.64}")))
            };
            let save = check_mod(stored).map_err(|refusal| to_error(&refusal.to_string()))?;
            if game.mods.insert(id.clone(), save).is_some() {
                return Err(to_error("it is listed twice"));
            }
        }
        Ok(game)
    }
}

/// Checks the magic number, the checksum and the version, and returns what lies between them.
fn open_envelope(blob: &[u8]) -> Result<&[u8], BlobError> {
    if blob.len() > MAX_BLOB_BYTES {
        return Err(BlobError::TooLarge);
    }
    if !blob.starts_with(MAGIC) {
        return Err(BlobError::NotSaveData);
    }
    let (content, checksum) = blob.split_last_chunk().ok_or(BlobError::Checksum)?;
    let (format, body) = (content.strip_prefix(MAGIC))
        .filter(|_| xxh3_64(content) == u64::from_le_bytes(*checksum))
        .and_then(<[u8]>::split_first_chunk)
        .ok_or(BlobError::Checksum)?;
    match u32::from_le_bytes(*format) {
        ..=FORMAT => Ok(body),
        newer => Err(BlobError::Newer(newer)),
    }
}

/// Checks the length first, since a decoded message can be far larger than its encoding.
fn decode_next<M: Message + Default>(body: &mut &[u8]) -> Result<M, BlobError> {
    let to_error = |error: prost::DecodeError| BlobError::Malformed(error.to_string());
    let length = prost::decode_length_delimiter(&mut *body).map_err(to_error)?;
    let message = body
        .split_off(..length)
        .filter(|_| length <= MAX_MESSAGE_BYTES);
    let invalid_length =
        || BlobError::Malformed(format!("a record has the invalid length {length}"));
    M::decode(message.ok_or_else(invalid_length)?).map_err(to_error)
}

fn check_mod(stored: StoredMod) -> Result<ModSave, Refusal> {
    let StoredMod {
        id,
        version,
        data_version,
        values,
    } = stored;
    check_mod_id(&id)?;
    if [&version, &data_version]
        .iter()
        .any(|it| it.chars().count() > MAX_VERSION_CHARACTERS)
    {
        let problem = format!("must have at most {MAX_VERSION_CHARACTERS} characters");
        return Err(Refusal::new("version", problem));
    }
    let mut storage = ModStorage::default();
    for (key, json) in values {
        storage.replace(checked(&v1::StorageWrite {
            key,
            value: Some(json),
        })?)?;
    }
    Ok(ModSave {
        version,
        data_version,
        values: Arc::new(storage),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Version 1, without its checksum: game "g", seed 7, and mod "a" 1.0.0 with `k` set to 1.
    const VERSION_1: &[u8] = b"ORsave\0\n\x01\0\0\0\x0c\x0a\x01g\x11\x07\0\0\0\0\0\0\0\
        \x19\x0a\x01a\x12\x051.0.0\x1a\x051.0.0\x22\x06\x0a\x01k\x12\x011";

    fn add_checksum(content: &[u8]) -> Vec<u8> {
        [content, &xxh3_64(content).to_le_bytes()].concat()
    }

    fn create_blob(mods: impl IntoIterator<Item = (String, String)>) -> Vec<u8> {
        let mut content = VERSION_1[..25].to_vec();
        for (id, json) in mods {
            let values = [("k".to_owned(), json)].into();
            content.extend(
                StoredMod {
                    id,
                    values,
                    ..Default::default()
                }
                .encode_length_delimited_to_vec(),
            );
        }
        add_checksum(&content)
    }

    #[test]
    fn version_1_decodes_and_encodes_to_the_same_bytes() {
        let blob = add_checksum(VERSION_1);
        let game = SavedGame::decode(&blob, "g").unwrap();
        assert_eq!(
            (game.seed, game.mods["a"].values.values()["k"].as_str()),
            (7, "1")
        );
        assert_eq!(game.encode("g").unwrap(), blob);
    }

    #[test]
    fn every_flipped_bit_and_truncation_is_refused() {
        let blob = add_checksum(VERSION_1);
        for index in 0..blob.len() {
            let expected = match index < MAGIC.len() {
                true => BlobError::NotSaveData,
                false => BlobError::Checksum,
            };
            assert_eq!(
                SavedGame::decode(&blob[..index], "g").unwrap_err(),
                expected
            );
            for bit in 0..8 {
                let mut corrupt = blob.clone();
                corrupt[index] ^= 1 << bit;
                assert_eq!(SavedGame::decode(&corrupt, "g").unwrap_err(), expected);
            }
        }
    }

    #[test]
    fn a_blob_with_a_valid_checksum_is_still_checked() {
        let mut newer = VERSION_1.to_vec();
        newer[8] = 2;
        let to_mod = |id: &str, json: &str| (id.to_owned(), json.to_owned());
        let large = format!("{:?}", "x".repeat(STORAGE_BYTES));
        for (blob, expected) in [
            (add_checksum(&newer), "format version 2"),
            (add_checksum(&VERSION_1[..40]), "invalid length"),
            (create_blob([to_mod("../a", "1")]), "mod \"../a\""),
            (create_blob([to_mod("a", "{")]), "mod \"a\": value"),
            (
                create_blob([to_mod("a", &("[".repeat(99) + &"]".repeat(99)))]),
                "mod \"a\": value",
            ),
            (create_blob([to_mod("a", &large)]), "quota"),
            (create_blob([to_mod("a", "1"), to_mod("a", "2")]), "twice"),
            (
                create_blob((0..=MAX_MODS).map(|it| to_mod(&format!("m{it}"), "1"))),
                "limit",
            ),
        ] {
            let error = SavedGame::decode(&blob, "g").unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
        let error = SavedGame::decode(&add_checksum(VERSION_1), "other").unwrap_err();
        assert!(matches!(error, BlobError::OtherGame { .. }), "{error}");
    }
}
