//! What a request must carry to be answered: proof that its sender can read the library's folder.
//!
//! It is never put in a cookie, since a browser sends those to every port of a host, another
//! user's included. `scripts/secret.js` keeps it in the storage of the screen's own origin.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::{fs, str};

use anyhow::Context;
use axum::http::Uri;
use outrigger_progression::random_secret;
use subtle::ConstantTimeEq;
use tempfile::NamedTempFile;

const FILE: &str = "screen.secret";
/// A secret is this version stamp, then hexadecimal digits.
const STAMP: &str = "v1";
const LENGTH: usize = 42;
/// The start of a secret is public. It lets a browser keep several libraries' secrets apart.
const NAME_LENGTH: usize = 10;

#[derive(Clone)]
pub struct Secret(Arc<str>);

impl Secret {
    /// The library's secret. One that is missing or damaged is replaced.
    pub fn of_library(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(FILE);
        let kept = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        if let Some(secret) = Self::parse(&kept) {
            return Ok(secret);
        }
        let secret = Self(format!("{STAMP}{}", random_secret()?)[..LENGTH].into());
        let write = || -> io::Result<()> {
            // A temporary file is readable by its owner alone, and stays so.
            let mut file = NamedTempFile::new_in(folder)?;
            file.write_all(secret.0.as_bytes())?;
            file.persist(&path)?.sync_all()
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(secret)
    }

    fn parse(file: &[u8]) -> Option<Self> {
        let text = str::from_utf8(file).ok()?;
        let text = text.trim_start_matches('\u{feff}').trim();
        let mut digits = text.strip_prefix(STAMP)?.bytes();
        let whole = text.len() == LENGTH && digits.all(|digit| digit.is_ascii_hexdigit());
        whole.then(|| Self(text.into()))
    }

    pub fn name(&self) -> &str {
        &self.0[..NAME_LENGTH]
    }

    /// What to open in a browser.
    pub fn address(&self, listener: SocketAddr) -> String {
        self.added_to(&format!("http://{listener}/"))
    }

    /// For an address that the browser asks for with no script's help, such as a picture's.
    pub fn added_to(&self, address: &str) -> String {
        let joint = if address.contains('?') { '&' } else { '?' };
        format!("{address}{joint}secret={}", self.0)
    }

    pub fn is_in(&self, address: &Uri) -> bool {
        let mut pairs = address.query().unwrap_or_default().split('&');
        let given = pairs.find_map(|pair| pair.strip_prefix("secret="));
        given.is_some_and(|given| given.as_bytes().ct_eq(self.0.as_bytes()).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_kept_however_it_was_saved_and_a_damaged_one_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let after = |content: &str| {
            fs::write(folder.path().join(FILE), content).unwrap();
            Secret::of_library(folder.path()).unwrap().0
        };
        let first = after("");
        assert_eq!(after(&format!("\u{feff}{first}\r\n")), first);
        for damaged in [&first[..20], &"é".repeat(LENGTH / 2)] {
            let next = after(damaged);
            assert!(next != first && Secret::parse(next.as_bytes()).is_some());
        }
    }
}
