//! What a chart's steps type says: how wide it is, and for how many players.

use super::rows::has_coop_notes;
use crate::MAX_KEYS;
use crate::formats::text::quoted;
use crate::formats::{ErrorKind, FormatError};

/// The columns of each type in StepMania's `GameManager.cpp`, and of its two former names.
const WIDTHS: [(u8, &[&str]); 10] = [
    (3, &["dance-threepanel"]),
    (
        4,
        &[
            "dance-single",
            "maniax-single",
            "techno-single4",
            "kickbox-human",
            "kickbox-quadarm",
        ],
    ),
    (
        5,
        &[
            "pump-single",
            "ez2-single",
            "ez2-single-hard",
            "para-single",
            "para",
            "techno-single5",
            "pnm-five",
        ],
    ),
    (
        6,
        &[
            "dance-solo",
            "pump-halfdouble",
            "bm-single5",
            "bm-versus5",
            "kickbox-insect",
        ],
    ),
    (7, &["kb7-single", "ez2-real"]),
    (
        8,
        &[
            "dance-double",
            "ds3ddx-single",
            "bm-single7",
            "bm-versus7",
            "maniax-double",
            "techno-single8",
            "techno-double4",
            "kickbox-arachnid",
        ],
    ),
    (9, &["pnm-nine"]),
    (10, &["pump-double", "ez2-double", "techno-double5"]),
    (12, &["bm-double5"]),
    (16, &["bm-double7", "techno-double8"]),
];

/// The columns of a type for one player. None for any other, such as a type that a fork added.
pub(super) fn width(steps_type: &str) -> Option<u8> {
    let known = WIDTHS.iter().find(|(_, names)| names.contains(&steps_type));
    known.map(|&(width, _)| width)
}

/// Whether it is a type of Pump It Up, whose simulators file co-op charts under the solo types.
pub(super) fn is_pump(steps_type: &str) -> bool {
    steps_type.starts_with("pump-")
}

/// Refuses a chart that is not for one player. In a fork's type, `&` parts the players' rows.
pub(super) fn check(steps_type: &str, rows: &str) -> Result<(), FormatError> {
    let (width, is_pump) = (width(steps_type), is_pump(steps_type));
    let (kind, purpose) = if steps_type.starts_with("lights") {
        (ErrorKind::OtherMode, "the cabinet's lights")
    } else if steps_type.ends_with("-couple")
        || steps_type.ends_with("-routine")
        || ((is_pump || width.is_none()) && rows.contains('&'))
        || (is_pump && has_coop_notes(rows, width.unwrap_or(MAX_KEYS)))
    {
        (ErrorKind::TwoPlayers, "two players")
    } else {
        return Ok(());
    };
    let message = format!(
        "the chart is for {purpose} ({}); only charts for one player are supported",
        quoted(steps_type)
    );
    Err(FormatError::new(kind, message))
}
