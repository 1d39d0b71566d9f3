//! Tables and JSON that are safe to print, for the command lines of the game and the sidecar.

use std::fmt::Write as _;

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::log::printable;

/// JSON allows some characters that steer a terminal to stand as they are. This escapes them too.
pub fn json(value: &Value) -> String {
    let text = value.to_string();
    if printable(&text) == text {
        return text;
    }
    let escape = |c: char| match c.to_string() {
        plain if printable(&plain) == plain => plain,
        _ => format!("\\u{:04x}", u32::from(c)),
    };
    text.chars().map(escape).collect()
}

/// Aligned columns. A heading that starts with `>` is for numbers, which go to the right.
pub fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let names = headings
        .iter()
        .map(|heading| heading.strip_prefix('>').unwrap_or(heading));
    let as_text = |cell: String| printable(&cell).replace('\t', " ");
    let rows: Vec<Vec<String>> = std::iter::once(names.map(str::to_owned).collect())
        .chain(rows)
        .map(|row| row.into_iter().map(as_text).collect())
        .collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max();
    let widths: Vec<usize> = (0..headings.len()).filter_map(widest).collect();
    let mut text = String::new();
    for row in &rows {
        for ((cell, width), heading) in row.iter().zip(&widths).zip(headings) {
            let gap = width - cell.width();
            let _ = match heading.starts_with('>') {
                true => write!(text, "{:gap$}{cell}  ", ""),
                false => write!(text, "{cell}{:gap$}  ", ""),
            };
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}
