//! What commands print.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use outrigger_proto::log::printable;

const EXCERPT_CHARACTERS: usize = 160;

/// Prints lines that may hold a mod's text. A reader that has gone is no error.
pub fn say(text: impl AsRef<str>) {
    let lines: String = text
        .as_ref()
        .lines()
        .map(|line| format!("{}\n", printable(line)))
        .collect();
    let _ = io::stdout().write_all(lines.as_bytes());
}

/// As in "1 test" and "2 tests".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The message, then the source at a location such as "main.ts:12:5" unless it is in the message.
pub fn with_source(message: &str, dir: &Path, location: &str) -> String {
    let excerpt = || {
        let mut parts = location.rsplitn(3, ':');
        let mut number = || parts.next()?.parse::<usize>().ok()?.checked_sub(1);
        let (column, line) = (number()?, number()?);
        // The location is the mod's word, so it may name any file.
        let file = dir.join(parts.next()?).canonicalize().ok()?;
        let is_the_mods = file.starts_with(dir.canonicalize().ok()?) && file.is_file();
        let text = is_the_mods.then(|| fs::read_to_string(file).ok())??;
        let code = text
            .trim_start_matches('\u{feff}')
            .lines()
            .nth(line)?
            .replace('\t', " ");
        let skipped = column.saturating_sub(EXCERPT_CHARACTERS / 2);
        let code: String = code
            .chars()
            .skip(skipped)
            .take(EXCERPT_CHARACTERS)
            .collect();
        let place = format!(
            "\n  --> {}",
            dir.strip_prefix(".")
                .unwrap_or(dir)
                .join(location)
                .display()
        );
        let is_shown = message
            .lines()
            .skip(1)
            .any(|shown| shown.ends_with(code.trim()));
        let indent = (column - skipped).min(code.len());
        let lines = format!("\n{:>5} | {code}\n      | {:indent$}^", line + 1, "");
        Some(if is_shown { place } else { place + &lines })
    };
    format!("{message}{}", excerpt().unwrap_or_default())
}
