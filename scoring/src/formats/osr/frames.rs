//! The frames of an `.osr`: `delta|keys|y|z` between commas, about sixty a second.

use std::io::Write;

use crate::KeyEdge;
use crate::formats::keyboard::Keyboard;
use crate::formats::text::{number, quoted};
use crate::formats::{FormatError, lzma};
use crate::replay::FrameGaps;

/// Marks the frame that holds the random seed. It takes no time.
const SEED_DELTA: i64 = -12345;
/// Stable opens with two frames that hold this where the keys belong.
const PLACEHOLDER: &str = "|256|-500|";

/// The presses and releases in a packed block of frames.
pub(super) fn read(block: &[u8]) -> Result<(Keyboard, FrameGaps), FormatError> {
    let mut reader = Reader::default();
    lzma::for_each_frame(block, |frame| reader.read_frame(frame))?;
    Ok((reader.keyboard, reader.gaps))
}

#[derive(Default)]
struct Reader {
    frames_read: usize,
    clock_ms: i64,
    keyboard: Keyboard,
    gaps: FrameGaps,
}

impl Reader {
    #[inline]
    fn read_frame(&mut self, frame: &[u8]) -> Result<(), FormatError> {
        self.frames_read += 1;
        let (delta, keys) = match plain_frame(frame) {
            Some(plain) if self.frames_read > 2 => plain,
            _ => self.any_frame(frame)?,
        };
        self.clock_ms += delta;
        self.gaps.add(delta);
        self.keyboard.change_to(keys, self.clock_ms as f64)
    }

    /// The delta and the keys of a frame of any form.
    #[cold]
    fn any_frame(&self, frame: &[u8]) -> Result<(i64, u32), FormatError> {
        if frame.trim_ascii().is_empty() {
            return Ok((0, self.keyboard.held()));
        }
        let frame = String::from_utf8_lossy(frame);
        let wrong = || {
            let (index, frame) = (self.frames_read, quoted(&frame));
            FormatError::damaged(format_args!("frame {index} is {frame}, not time|keys|y|z"))
        };
        let mut values = frame.splitn(3, '|').map(|value| number("", value).ok());
        let (Some(Some(delta)), Some(Some(keys))) = (values.next(), values.next()) else {
            return Err(wrong());
        };
        // Early lazer wrote fractions. The cast saturates, so the clock cannot overflow.
        let delta = i64::from(delta.round_ties_even() as i32);
        if delta == SEED_DELTA {
            Ok((0, self.keyboard.held()))
        } else if self.frames_read <= 2 && frame.contains(PLACEHOLDER) {
            Ok((delta, self.keyboard.held()))
        } else if keys < 0.0 {
            Err(wrong())
        } else {
            Ok((delta, keys as u32))
        }
    }
}

/// The delta and the keys if both are plain digits, as in all but a few frames.
#[inline]
fn plain_frame(frame: &[u8]) -> Option<(i64, u32)> {
    let (delta, rest) = digits_and_bar(frame)?;
    let (keys, _) = digits_and_bar(rest)?;
    Some((delta.into(), keys))
}

#[inline]
fn digits_and_bar(text: &[u8]) -> Option<(u32, &[u8])> {
    let mut value = 0;
    // Nine digits cannot overflow.
    for (index, &byte) in text.iter().enumerate().take(9) {
        match byte {
            b'0'..=b'9' => value = value * 10 + u32::from(byte - b'0'),
            b'|' if index > 0 => return Some((value, &text[index + 1..])),
            _ => return None,
        }
    }
    None
}

/// Packs edges as frames, with their times rounded to whole milliseconds.
///
/// Like osu!, it repeats the held keys sixty times a second, so the block is of a real one's size.
pub(super) fn write(edges: &[KeyEdge]) -> Vec<u8> {
    const IDLE_MS: i64 = 17;
    const LONGEST_FILLED_GAP_MS: i64 = 10_000;

    let mut text = format!("0{PLACEHOLDER}0,0{PLACEHOLDER}0,").into_bytes();
    let mut frame = |delta: i64, keys: u32| {
        write!(text, "{delta}|{keys}|0|0,").expect("a Vec takes every write");
    };
    let (mut clock_ms, mut held) = (0, 0);
    for edge in edges {
        let mut delta = edge.time_ms.round() as i64 - clock_ms;
        clock_ms += delta;
        while delta > IDLE_MS && delta <= LONGEST_FILLED_GAP_MS {
            frame(IDLE_MS, held);
            delta -= IDLE_MS;
        }
        if delta == SEED_DELTA {
            frame(-1, held);
            delta += 1;
        }
        held = held & !(1 << edge.column) | u32::from(edge.down) << edge.column;
        frame(delta, held);
    }
    frame(SEED_DELTA, 0);
    lzma::pack(&text)
}
