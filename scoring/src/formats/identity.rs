//! The MD5s of a chart file.
//!
//! A replay names its chart by the MD5 of the file's bytes, which Git and text editors change
//! when they convert line endings or add a BOM.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use md5::{Digest, Md5};

use super::FormatError;
use super::text::{quoted, with_line_ending};

const BOM: &[u8] = "\u{feff}".as_bytes();

/// The MD5 of the file with CRLF and no BOM.
pub(super) fn of_file(bytes: &[u8]) -> String {
    md5(&[&with_line_ending(&without_bom(bytes), b"\r\n")])
}

pub(super) fn of_chart(of_file: &str, index: usize) -> String {
    match index {
        0 => of_file.to_owned(),
        _ => md5(&[format!("{of_file}#{index}").as_bytes()]),
    }
}

/// The MD5 of each distinct form of the file, but for the form that [`of_file`] hashes.
pub(super) fn other_md5s(bytes: &[u8]) -> Vec<String> {
    let body = without_bom(bytes);
    let crlf = with_line_ending(&body, b"\r\n");
    let lf = with_line_ending(&body, b"\n");
    let mut md5s = vec![md5(&[BOM, &crlf])];
    if lf != crlf {
        md5s.extend([md5(&[&lf]), md5(&[BOM, &lf])]);
    }
    let as_is = bytes.strip_prefix(BOM).unwrap_or(bytes);
    if as_is != crlf && as_is != lf {
        md5s.push(md5(&[bytes]));
    }
    md5s
}

/// Bytes that are not UTF-8 stay as they are, since the game hashed them so.
fn without_bom(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        None => bytes.into(),
        Some((encoding, length)) if encoding == UTF_8 => bytes[length..].into(),
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
    }
}

fn md5(parts: &[&[u8]]) -> String {
    let hasher = parts.iter().fold(Md5::new(), Md5::chain_update);
    format!("{:032x}", u128::from_be_bytes(hasher.finalize().into()))
}

/// Checks the MD5 by which a replay names its chart, and puts it in lower case.
pub(super) fn parse_md5(text: &str) -> Result<String, FormatError> {
    if text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(text.to_ascii_lowercase());
    }
    Err(FormatError::damaged(format_args!(
        "it names its chart by {}, which is not an MD5",
        quoted(text)
    )))
}

/// The MD5 of a file as it is, which is what `md5sum` prints.
pub fn file_md5(bytes: &[u8]) -> String {
    md5(&[bytes])
}
