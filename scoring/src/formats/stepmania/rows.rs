//! The rows of a chart: one character a column, and measures of four beats between commas.
//!
//! As in StepMania's `NoteDataUtil.cpp`, no row is wrong: a short one is filled with nothing,
//! a long one is cut, and a letter that is no note is nothing.

use super::timing::{Timing, row_at};
use crate::formats::{ErrorKind, FormatError};
use crate::{MAX_KEYS, MAX_NOTES, Note, NoteKind};

const BEATS_PER_MEASURE: f64 = 4.0;

/// The judged notes in the first `keys` columns. With `is_pump`, those of every co-op player.
pub(super) fn read(
    rows: &str,
    keys: u8,
    is_pump: bool,
    timing: &Timing,
) -> Result<Vec<Note>, FormatError> {
    let mut grid = Grid::default();
    // `,,` is one comma, but a measure of blank lines takes its four beats.
    let measures = rows.trim_ascii().split(',').filter(|text| !text.is_empty());
    for (measure, text) in measures.enumerate() {
        let count = lines(text).count() as f64;
        for (index, line) in lines(text).enumerate() {
            let row = row_at((measure as f64 + index as f64 / count) * BEATS_PER_MEASURE);
            for (column, cell) in (0..keys).zip(cells(line)) {
                let coop_note = parse_coop_note(cell).filter(|_| is_pump);
                grid.put(coop_note.unwrap_or(cell), column, row);
            }
            if grid.steps.len() > MAX_NOTES {
                return Err(FormatError::too_many("notes in a chart", MAX_NOTES));
            }
        }
    }
    let notes = grid.steps.iter().filter_map(|step| step.note(timing));
    Ok(notes.collect())
}

/// The width of the first row, for a chart whose type does not give one.
pub(super) fn width(rows: &str) -> Result<u8, FormatError> {
    let first = rows.split(',').flat_map(lines).next();
    match first.map_or(1, |line| cells(line).count()) {
        width if width <= MAX_KEYS.into() => Ok(width as u8),
        width => Err(FormatError::new(
            ErrorKind::Unsupported,
            format!("the chart has {width} columns; 1 to {MAX_KEYS} are supported"),
        )),
    }
}

/// Whether any of the first `keys` columns has a note of a co-op player.
pub(super) fn has_coop_notes(rows: &str, keys: u8) -> bool {
    let is_coop_note = |cell| parse_coop_note(cell).is_some();
    let mut lines = rows.split(',').flat_map(lines);
    lines.any(|line| cells(line).take(keys.into()).any(is_coop_note))
}

/// Pump It Up simulators write each co-op player's taps as `X`, `Y` or `Z`, and their holds in
/// lower case. Returns the letter that one player's chart has for that note.
fn parse_coop_note(cell: u8) -> Option<u8> {
    match cell {
        b'X'..=b'Z' => Some(b'1'),
        b'x'..=b'z' => Some(b'2'),
        _ => None,
    }
}

fn lines(measure: &str) -> impl Iterator<Item = &str> {
    let lines = measure.split('\n').map(str::trim_ascii);
    lines.filter(|line| !line.is_empty())
}

#[derive(Default)]
struct Grid {
    steps: Vec<Step>,
    /// Each column's latest place in `steps`.
    latest: [Option<usize>; MAX_KEYS as usize],
}

struct Step {
    /// None for a fake.
    kind: Option<NoteKind>,
    column: u8,
    row: i64,
    /// None until a hold or roll meets its end. The game drops one that never does.
    end_row: Option<i64>,
}

impl Grid {
    fn put(&mut self, cell: u8, column: u8, row: i64) {
        let place = &mut self.latest[usize::from(column)];
        let latest = place.map(|place| &mut self.steps[place]);
        let kind = match cell {
            b'1' => Some(NoteKind::Tap),
            b'2' => Some(NoteKind::Hold),
            b'4' => Some(NoteKind::Roll),
            b'M' => Some(NoteKind::Mine),
            b'L' => Some(NoteKind::Lift),
            b'F' => None,
            b'3' => {
                if let Some(head) = latest.filter(|head| head.row < row) {
                    head.end_row.get_or_insert(row);
                }
                return;
            }
            _ => return,
        };
        let step = Step {
            kind,
            column,
            row,
            end_row: (!kind.is_some_and(NoteKind::is_long)).then_some(row),
        };
        // Lines finer than the game's grid share a row, and the last of them stands.
        match latest.filter(|latest| latest.row == row) {
            Some(latest) => *latest = step,
            None => {
                *place = Some(self.steps.len());
                self.steps.push(step);
            }
        }
    }
}

impl Step {
    fn note(&self, timing: &Timing) -> Option<Note> {
        let start = Some(timing.at(self.row)).filter(|start| start.judged)?;
        let mut note = Note::new(self.kind?, self.column, start.ms);
        if note.kind.is_long() {
            note.end_ms = timing.at(self.end_row?).ms;
        }
        Some(note)
    }
}

/// A row's letters, one a column, without the `[sound]` that may follow each.
fn cells(line: &str) -> impl Iterator<Item = u8> {
    let mut rest = line.as_bytes();
    std::iter::from_fn(move || {
        let cell = match *rest {
            // Pump It Up simulators write `{letter|look|fake|skin}`.
            [b'{', letter, b'|', _, b'|', fake, ..] => {
                rest = after(b'}', rest);
                if fake == b'1' && letter != b'3' {
                    b'F'
                } else {
                    letter
                }
            }
            _ => *rest.split_off_first()?,
        };
        if rest.starts_with(b"[") {
            rest = after(b']', rest);
        }
        Some(cell)
    })
}

fn after(closing: u8, text: &[u8]) -> &[u8] {
    memchr::memchr(closing, text).map_or(&[], |at| &text[at + 1..])
}
