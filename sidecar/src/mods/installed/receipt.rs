//! `.installed`, which distinguishes an installed mod from a directory that holds somebody's work.

use std::path::Path;
use std::{fs, io};

pub const RECEIPT_FILE: &str = ".installed";
const HEADER: &str = "outrigger-receipt 1 ";

/// Each field is a line of the file.
#[derive(Debug)]
pub struct Receipt {
    /// Of the mod's files when it was installed.
    pub files_hash: String,
    /// Random, and the same through updates.
    pub installation: Option<String>,
    /// The name of the staging directory that the mod came from.
    pub staging_name: String,
}

pub fn read(directory: &Path) -> Option<Receipt> {
    let text = fs::read_to_string(directory.join(RECEIPT_FILE)).ok()?;
    let mut lines = text.strip_prefix(HEADER)?.lines();
    Some(Receipt {
        files_hash: lines.next()?.to_owned(),
        installation: lines.next().map(|line| format!("{line:.32}")),
        staging_name: lines.next().unwrap_or_default().to_owned(),
    })
}

pub fn write(directory: &Path, receipt: Receipt) -> io::Result<()> {
    let installation = receipt.installation.unwrap_or_default();
    let text = format!(
        "{HEADER}{}\n{installation}\n{}\n",
        receipt.files_hash, receipt.staging_name
    );
    fs::write(directory.join(RECEIPT_FILE), text)
}
