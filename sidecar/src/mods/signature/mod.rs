//! `mod.sig`: a publisher's signature of the name and the content of each of a mod's files.
//!
//! Its lines are the format's name and version, the public key, the signature, and then each file's
//! SHA-256 and name as `sha256sum` prints them. The signed message is the text without its third line.

mod cache;
mod key;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use ed25519_dalek::VerifyingKey;
use outrigger_bundler::PACKAGES_DIRECTORY;
use outrigger_proto::v1::{ModInfo, SignatureState};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

pub(super) use self::cache::{Verification, stamp_files};
pub use self::key::PrivateKey;
use super::file_tree::{MAX_BYTES, is_left_by_tools, is_system_name};
use super::names::with_slashes;

pub const SIGNATURE_FILE: &str = "mod.sig";
const HEADER: &str = "outrigger-signature 1";
const MAX_SIGNATURE_BYTES: u64 = 32 << 20;

/// Whether a mod's files are those that a publisher signed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Signature {
    /// The mod has a signature file, which has not been read yet.
    Unverified,
    Unsigned,
    /// With the publisher's public key.
    Valid(String),
    /// With the reason.
    Invalid(String),
}

#[derive(Debug, thiserror::Error)]
enum VerifyError {
    #[error("{SIGNATURE_FILE} is corrupt")]
    Corrupt,
    #[error("{SIGNATURE_FILE} has a newer format; update Outrigger or the game")]
    UnsupportedVersion,
    #[error("{0:.200} was changed after the mod was signed")]
    Changed(String),
    #[error("{0:.200} was added after the mod was signed")]
    Added(String),
    #[error("{0:.200} was removed after the mod was signed")]
    Removed(String),
    #[error("{0:.200} cannot be read: {1}")]
    Unreadable(String, io::Error),
}

/// A signature file whose signature matches its own list of files.
struct SignedList {
    publisher_key: String,
    /// By file name.
    hashes: BTreeMap<String, String>,
}

impl Signature {
    /// Returns the publisher's key if the signature is valid.
    pub fn get_key(&self) -> Option<&str> {
        match self {
            Self::Valid(key) => Some(key),
            _ => None,
        }
    }

    pub fn fill_info(&self, info: &mut ModInfo) {
        info.set_signature(match self {
            Self::Unverified => SignatureState::Unspecified,
            Self::Unsigned => SignatureState::Unsigned,
            Self::Valid(_) => SignatureState::Valid,
            Self::Invalid(_) => SignatureState::Invalid,
        });
        info.publisher_key = self.get_key().unwrap_or_default().to_owned();
        if let Self::Invalid(reason) = self {
            info.signature_error.clone_from(reason);
        }
    }

    /// Returns `Unsigned` or `Unverified`, without reading a file.
    pub(super) fn detect(directory: &Path) -> Self {
        match directory.join(SIGNATURE_FILE).is_file() {
            true => Self::Unverified,
            false => Self::Unsigned,
        }
    }

    /// Reads every file of the mod in `directory`, if it is signed.
    pub fn verify(directory: &Path) -> Self {
        match Self::detect(directory) {
            Self::Unverified => verify_files(directory)
                .map_or_else(|error| Self::Invalid(error.to_string()), Self::Valid),
            unsigned => unsigned,
        }
    }
}

/// Returns the content of the signature file for these file names and hashes.
pub(super) fn sign_files(key: &PrivateKey, hashes: &BTreeMap<String, String>) -> String {
    let head = format!("{HEADER}\nkey {}\n", key.get_public_key());
    let list = String::from_iter(
        hashes
            .iter()
            .map(|(name, hash)| format!("{hash}  {name}\n")),
    );
    let signature = key.sign_message(&format!("{head}{list}"));
    format!("{head}signature {signature}\n{list}")
}

/// Returns the key that signed the mod in `directory`, even if its files have changed since.
pub fn read_publisher_key(directory: &Path) -> Option<String> {
    (Signature::detect(directory) == Signature::Unverified)
        .then(|| read_signed_list(directory).ok())?
        .map(|list| list.publisher_key)
}

/// Copies `reader` to `writer`, and returns the SHA-256 of the bytes in hexadecimal.
pub fn copy_and_hash(mut reader: impl Read, mut writer: impl Write) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), [0; 64 << 10]);
    loop {
        let count = reader.read(&mut buffer)?;
        if count == 0 {
            return Ok(hex::encode(hasher.finalize()));
        }
        hasher.update(&buffer[..count]);
        writer.write_all(&buffer[..count])?;
    }
}

/// Returns the publisher's key.
fn verify_files(directory: &Path) -> Result<String, VerifyError> {
    let mut list = read_signed_list(directory)?;
    for entry in walk_files(directory) {
        let (path, entry) =
            entry.map_err(|error| VerifyError::Unreadable(".".to_owned(), error.into()))?;
        let name = with_slashes(&path);
        let Some(expected_hash) = list.hashes.remove(&name) else {
            // No signed file can use a hidden file or a backup, unless a package does.
            let is_unused = is_left_by_tools(&path) && !path.starts_with(PACKAGES_DIRECTORY);
            if is_unused || name == SIGNATURE_FILE {
                continue;
            }
            return Err(VerifyError::Added(name));
        };
        // Opening a pipe would block.
        if !entry.path().is_file() {
            return Err(VerifyError::Changed(name));
        }
        let file = File::open(entry.path());
        match file.and_then(|file| copy_and_hash(file.take(MAX_BYTES + 1), io::sink())) {
            Ok(hash) if hash == expected_hash => {}
            Ok(_) => return Err(VerifyError::Changed(name)),
            Err(error) => return Err(VerifyError::Unreadable(name, error)),
        }
    }
    match list.hashes.pop_first() {
        Some((name, _)) => Err(VerifyError::Removed(name)),
        None => Ok(list.publisher_key),
    }
}

fn read_signed_list(directory: &Path) -> Result<SignedList, VerifyError> {
    let mut bytes = Vec::new();
    File::open(directory.join(SIGNATURE_FILE))
        .and_then(|file| file.take(MAX_SIGNATURE_BYTES).read_to_end(&mut bytes))
        .map_err(|error| VerifyError::Unreadable(SIGNATURE_FILE.to_owned(), error))?;
    let text = String::from_utf8_lossy(&bytes);
    parse_signed_list(&text).ok_or_else(|| {
        let header = text.lines().next().unwrap_or_default();
        match header != HEADER && header.starts_with("outrigger-signature ") {
            true => VerifyError::UnsupportedVersion,
            false => VerifyError::Corrupt,
        }
    })
}

fn parse_signed_list(text: &str) -> Option<SignedList> {
    let [HEADER, key_line, signature_line, list] = Vec::from_iter(text.splitn(4, '\n'))[..] else {
        return None;
    };
    let key = VerifyingKey::from_bytes(&decode_hex(key_line.strip_prefix("key ")?)?).ok()?;
    let signature = decode_hex(signature_line.strip_prefix("signature ")?)?;
    let message = format!("{HEADER}\n{key_line}\n{list}");
    let signature = ed25519_dalek::Signature::from_bytes(&signature);
    key.verify_strict(message.as_bytes(), &signature).ok()?;
    let hashes = list.lines().map(|line| {
        let (hash, name) = line.split_once("  ")?;
        Some((name.to_owned(), hash.to_owned()))
    });
    Some(SignedList {
        publisher_key: hex::encode(key.as_bytes()),
        hashes: hashes.collect::<Option<_>>()?,
    })
}

/// Each file and link that a signature can cover, with its path relative to `directory`.
fn walk_files(
    directory: &Path,
) -> impl Iterator<Item = Result<(PathBuf, DirEntry), walkdir::Error>> {
    let entries = WalkDir::new(directory)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let entries = entries.filter_entry(|entry| {
        !is_system_name(entry.file_name()) && (entry.depth() > 1 || entry.file_name() != ".git")
    });
    let files = entries.filter(|entry| !entry.as_ref().is_ok_and(|it| it.file_type().is_dir()));
    files.map(move |entry| {
        let entry = entry?;
        let path = entry.path().strip_prefix(directory).unwrap_or(entry.path());
        Ok((path.to_owned(), entry))
    })
}

fn decode_hex<const N: usize>(text: &str) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    hex::decode_to_slice(text, &mut bytes).ok().map(|()| bytes)
}
