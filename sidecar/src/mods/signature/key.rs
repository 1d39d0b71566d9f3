//! A publisher's Ed25519 key, and the file that holds it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use ed25519_dalek::{Signer, SigningKey};

use crate::os;

const FORMAT_NAME: &str = "outrigger-key";
const FORMAT_VERSION: &str = "1";
const MAX_FILE_BYTES: u64 = 1024;

#[derive(Debug)]
pub struct PrivateKey(SigningKey);

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it already exists, and a key that is overwritten cannot be recovered")]
    AlreadyExists,
    #[error("it is not a key file; create one with `outrigger keygen`")]
    NotAKey,
    #[error("it has format version {0:.16}; update Outrigger")]
    UnsupportedVersion(String),
    #[error("it is corrupt; restore it from a backup")]
    Corrupt,
}

impl PrivateKey {
    /// Generates a key, and writes it to a new file that only its owner can read.
    pub fn create(path: &Path) -> Result<Self, KeyError> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let key = Self(SigningKey::from_bytes(&secret));
        let text = format!(
            "{FORMAT_NAME} {FORMAT_VERSION}\npublic {}\nsecret {}\n",
            key.get_public_key(),
            hex::encode(secret)
        );
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = match os::create_private_file(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                return Err(KeyError::AlreadyExists);
            }
            result => result?,
        };
        (file.write_all(text.as_bytes()))
            .and_then(|()| file.sync_all())
            .inspect_err(|_| drop(fs::remove_file(path)))?;
        Ok(key)
    }

    pub fn read(path: &Path) -> Result<Self, KeyError> {
        let mut bytes = Vec::new();
        (File::open(path)?.take(MAX_FILE_BYTES)).read_to_end(&mut bytes)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0.to_lowercase();
        let (public_key, secret) = match Vec::from_iter(text.split_whitespace())[..] {
            [
                FORMAT_NAME,
                FORMAT_VERSION,
                "public",
                public_key,
                "secret",
                secret,
            ] => (public_key, secret),
            [FORMAT_NAME, version, ..] if version != FORMAT_VERSION => {
                return Err(KeyError::UnsupportedVersion(version.to_owned()));
            }
            [FORMAT_NAME, ..] => return Err(KeyError::Corrupt),
            _ => return Err(KeyError::NotAKey),
        };
        // Any 32 bytes are a key, so a changed digit would otherwise sign as another publisher.
        let key = super::decode_hex(secret).map(|secret| Self(SigningKey::from_bytes(&secret)));
        (key.filter(|key| key.get_public_key() == public_key)).ok_or(KeyError::Corrupt)
    }

    /// Whether the file holds a private key, in any version or condition.
    pub fn is_key_file(path: &Path) -> bool {
        !matches!(Self::read(path), Err(KeyError::NotAKey | KeyError::Io(_)))
    }

    /// Returns it as 64 hexadecimal digits.
    pub fn get_public_key(&self) -> String {
        hex::encode(self.0.verifying_key().as_bytes())
    }

    pub(super) fn sign_message(&self, message: &str) -> String {
        hex::encode(self.0.sign(message.as_bytes()).to_bytes())
    }
}
