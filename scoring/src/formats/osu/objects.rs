//! `[HitObjects]`: one note a line, as `x,y,time,type,sound,…`.

use super::spinners::Spinners;
use super::timing::TimingPoints;
use super::{FIELD_WIDTH, Values, for_each_line};
use crate::chart::in_range;
use crate::formats::FormatError;
use crate::formats::text::{line_of, number};
use crate::{ChartError, MAX_NOTES, Note};

pub(super) const CIRCLE: u32 = 1;
const SLIDER: u32 = 2;
const SPINNER: u32 = 8;
pub(super) const HOLD: u32 = 128;

pub(super) fn read(
    text: &str,
    keys: u8,
    timing: &TimingPoints,
    mut spinners: Spinners,
) -> Result<Vec<Note>, FormatError> {
    let mut notes = Vec::new();
    let (mut previous, mut last) = ("", "");
    let result = for_each_line(text, "HitObjects", |line| {
        (previous, last) = (last, line);
        if notes.len() == MAX_NOTES {
            return Err(FormatError::too_many("notes", MAX_NOTES));
        }
        notes.push(note(line, keys, timing, &mut spinners)?);
        Ok(())
    });
    let ends_the_file = last.as_bytes().as_ptr_range().end == text.as_bytes().as_ptr_range().end;
    if ends_the_file && is_cut(last, previous, result.is_ok()) {
        return Err(FormatError::truncated("in its last note").at_line(line_of(text, last)));
    }
    result.map(|()| notes)
}

/// Whether a last line with no line break stops before its end. One that stops inside its
/// sample (`0:0:0:0:`) still reads as a note, but the notes after it are gone.
fn is_cut(last: &str, previous: &str, reads: bool) -> bool {
    let sample_colons = |line| {
        Values::of(line)
            .nth(5)
            .map(|tail| tail.matches(':').count())
    };
    match (sample_colons(last), sample_colons(previous)) {
        (Some(colons), Some(4..)) if last.matches(',').count() == 5 => colons < 4,
        (None, _) => !reads,
        _ => false,
    }
}

fn note(
    line: &str,
    keys: u8,
    timing: &TimingPoints,
    spinners: &mut Spinners,
) -> Result<Note, FormatError> {
    let mut values = Values::of(line);
    let x = values.number("the note's x")?;
    values.required("the note's y")?;
    let time_ms = values.number("the note's time")?;
    let kind = values.number("the note's type")? as u32;
    let sound = values.required("the note's sound")?;

    let column = column_at(x, keys);
    let note = if kind & CIRCLE != 0 {
        Note::tap(column, time_ms)
    } else if kind & SLIDER != 0 {
        // Old charts have their holds as sliders.
        values.required("the slider's curve")?;
        let slides = values.number("the slider's number of slides")?.max(1.0);
        let pixels = values.number("the slider's length")?;
        let length_ms = timing.slider_ms(time_ms, slides * pixels);
        Note::hold(column, time_ms, (time_ms + length_ms + 1e-6).floor())
    } else if kind & SPINNER != 0 {
        let sound = number("the spinner's sound", sound)? as u32;
        spinners.note(time_ms, values.number("the spinner's end")?, sound)
    } else if kind & HOLD != 0 {
        let end = values.required("the hold's end")?;
        let end = end.split_once(':').map_or(end, |(end, _sample)| end);
        Note::hold(column, time_ms, number("the hold's end", end)?)
    } else {
        return Err(FormatError::malformed(format_args!(
            "the note's type is {kind}, which is neither a tap (1) nor a hold (128)"
        )));
    };
    match [note.time_ms, note.end_ms]
        .into_iter()
        .find(|&ms| !in_range(ms))
    {
        Some(ms) => Err(ChartError::Time(ms).into()),
        None => Ok(note),
    }
}

fn column_at(x: f64, keys: u8) -> u8 {
    ((x.trunc() * f64::from(keys) / FIELD_WIDTH) as u8).min(keys - 1)
}
