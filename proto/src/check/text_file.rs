//! Checks that an offered file is safe to save under its name, and to open.

use super::{Refusal, quote};
use crate::v1::TextFile;

/// No system executes these, and no browser runs a script in them.
const EXTENSIONS: [&str; 5] = ["csv", "json", "log", "md", "txt"];
/// What a spreadsheet may split cells at. Its separator depends on the player's locale, and so
/// does what it reads as quoted, so these count inside quotes too.
const CELL_SEPARATORS: [char; 5] = [',', ';', '\t', '\r', '\n'];

pub(super) fn check_text_file(file: &TextFile) -> Result<(), Refusal> {
    let extension = check_name(&file.name)
        .map_err(|rule| Refusal::new("name", format!("must {rule}, got {}", quote(&file.name))))?;
    let mut cells = file.text.split(CELL_SEPARATORS);
    if extension == "csv"
        && let Some(formula) = cells.find(|cell| is_formula(cell))
    {
        let message = format!(
            "must have no cell that a spreadsheet reads as a formula, got {}; use formatCsv",
            quote(formula)
        );
        return Err(Refusal::new("text", message));
    }
    Ok(())
}

/// Returns the extension in lower case, or the rule that `name` violates.
fn check_name(name: &str) -> Result<&'static str, &'static str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || " -_.".contains(c);
    if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || !name.chars().all(is_allowed) {
        return Err(
            "have only ASCII letters, digits, spaces, \"-\", \"_\" and \".\", and start with a letter or digit",
        );
    }
    let stem = name.split('.').next().unwrap_or_default();
    if let b"CON"
    | b"PRN"
    | b"AUX"
    | b"NUL"
    | [b'C', b'O', b'M', b'0'..=b'9']
    | [b'L', b'P', b'T', b'0'..=b'9'] = stem.trim_end().to_ascii_uppercase().as_bytes()
    {
        return Err("not be the name of a Windows device");
    }
    let (_, extension) = name.rsplit_once('.').unwrap_or_default();
    (EXTENSIONS.into_iter())
        .find(|allowed| allowed.eq_ignore_ascii_case(extension))
        .ok_or("end with .csv, .json, .log, .md or .txt")
}

fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_matches(['"', '\0', '\u{feff}']);
    cell.starts_with(['=', '+', '-', '@']) && cell.len() > 1 && cell.parse::<f64>().is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_valid(name: &str, text: &str) -> bool {
        let (name, text) = (name.to_owned(), text.to_owned());
        check_text_file(&TextFile { name, text }).is_ok()
    }

    #[test]
    fn a_name_is_plain_and_has_an_allowed_extension() {
        for name in ["scores.csv", "Top 10_v1.2-b.TXT", "console.log", "com10.md"] {
            assert!(is_valid(name, ""), "{name:?}");
        }
        let invalid = "csv|.csv|-rf.txt|../a.txt|a/b.txt|a\\b.txt|c:a.txt|a.txt.|a.txt |a.txt.exe|\
            a.html|a\".txt|a\r\n.txt|a\u{202e}exe.txt|nul.txt|Com1.a.csv|AUX .md";
        for name in invalid.split('|') {
            assert!(!is_valid(name, ""), "{name:?}");
        }
    }

    #[test]
    fn a_csv_file_has_no_formula() {
        for text in ["a,-1.5,+2,-1e-7\r\n", "'=1+1,-,a=b", "\"'@a, -b\""] {
            assert!(is_valid("a.csv", text), "{text:?}");
        }
        for text in [
            "=1+1",
            "\u{feff}\"=A1\"",
            "a,-1+A1",
            "a\n@SUM(A1)",
            "1,\"a;+A1;\"",
        ] {
            assert!(!is_valid("a.CSV", text), "{text:?}");
            assert!(is_valid("a.txt", text), "{text:?}");
        }
    }
}
