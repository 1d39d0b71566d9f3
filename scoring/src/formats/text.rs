//! Steps that all the text formats share.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::UTF_8;

use super::FormatError;
use super::limits::MAX_NAME_CHARS;

/// Decodes a text file and ends every line with `\n`. One that is not Unicode is from an older
/// editor, in an encoding that has to be guessed.
pub(super) fn decode(bytes: &[u8]) -> String {
    let (mut text, _, is_other) = UTF_8.decode(bytes);
    if is_other {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        (text, ..) = detector.guess(None, Utf8Detection::Deny).decode(bytes);
    }
    with_line_feeds(&text)
}

/// As [`decode`], for a format that has only ever been Unicode.
pub(super) fn decode_unicode(bytes: &[u8]) -> String {
    with_line_feeds(&UTF_8.decode(bytes).0)
}

fn with_line_feeds(text: &str) -> String {
    let unified = with_line_ending(text.as_bytes(), b"\n");
    String::from_utf8(unified).expect("replacing ASCII with ASCII keeps UTF-8 valid")
}

/// Replaces each CRLF, LF and lone CR with `ending`.
pub(super) fn with_line_ending(text: &[u8], ending: &[u8]) -> Vec<u8> {
    let mut converted = Vec::with_capacity(text.len());
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\r', b'\n', text) {
        let completes_crlf = text[..=end].ends_with(b"\r\n");
        if !completes_crlf {
            converted.extend_from_slice(&text[start..end]);
            converted.extend_from_slice(ending);
        }
        start = end + 1;
    }
    converted.extend_from_slice(&text[start..]);
    converted
}

/// The line on which `part`, a slice of `text`, starts.
pub(super) fn line_of(text: &str, part: &str) -> usize {
    let before = &text.as_bytes()[..offset_of(text, part)];
    memchr::memchr_iter(b'\n', before).count() + 1
}

/// Where `part`, a slice of `text`, starts.
pub(super) fn offset_of(text: &str, part: &str) -> usize {
    let offset = part.as_ptr().addr().saturating_sub(text.as_ptr().addr());
    offset.min(text.len())
}

/// Parses a finite number. `what` names it in the error.
pub(super) fn number(what: &str, text: &str) -> Result<f64, FormatError> {
    let text = text.trim_ascii();
    // Nearly all numbers are whole, and those parse faster.
    if let Ok(whole) = text.parse::<i32>() {
        return Ok(whole.into());
    }
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ => Err(FormatError::malformed(format_args!(
            "{what} is {}, which is not a number such as 7 or 7.5",
            quoted(text)
        ))),
    }
}

/// A title or a player's name: on one line, of bounded length, safe to print.
pub(super) fn name(text: &str) -> String {
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let kept = text.trim().chars().take(MAX_NAME_CHARS);
    kept.map(printable).collect()
}

/// The start of a piece of a file, in quotes, for an error message.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
