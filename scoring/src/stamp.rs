//! The first bytes of a packed chart or replay: what it is, and its version.

/// Why stored bytes cannot be read back.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum UnpackError {
    #[error("the stored {0} is damaged")]
    Damaged(&'static str),
    #[error("the stored {what} has format version {found}, and this build reads version {known}")]
    Version {
        what: &'static str,
        found: u8,
        known: u8,
    },
}

pub(crate) struct Stamp {
    pub what: &'static str,
    pub magic: [u8; 3],
    pub version: u8,
}

impl Stamp {
    pub fn bytes(&self) -> Vec<u8> {
        [&self.magic[..], &[self.version]].concat()
    }

    /// What follows the stamp.
    pub fn strip<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], UnpackError> {
        let stamped = bytes
            .strip_prefix(&self.magic)
            .and_then(<[u8]>::split_first);
        match stamped {
            Some((&found, rest)) if found == self.version => Ok(rest),
            Some((&found, _)) => Err(UnpackError::Version {
                what: self.what,
                found,
                known: self.version,
            }),
            None => Err(self.damaged()),
        }
    }

    pub fn damaged(&self) -> UnpackError {
        UnpackError::Damaged(self.what)
    }
}
