//! `.orplay`: a play that a game recorded, as JSON.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::limits::MAX_MODIFIER_BYTES;
use super::{ErrorKind, Format, FormatError, identity, text};
use crate::chart::in_range;
use crate::{KeyEdge, MAX_EDGES, MAX_KEYS, Modifier, OwnRules, PlayInfo, RATES, Replay};

const FORMAT: &str = "outrigger-play";
const VERSION: u32 = 1;

/// What every version of the file has.
#[derive(Deserialize)]
struct Stamp {
    format: String,
    version: u32,
}

/// Apart from [`Replay`], so that changing that type cannot change the file unnoticed.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PlayFile<'a> {
    format: String,
    version: u32,
    chart_md5: String,
    player_name: Option<String>,
    played_at_ms: i64,
    rate: f64,
    /// Read apart, so that an unknown one makes the play unavailable instead of losing it.
    #[serde(borrow)]
    modifiers: &'a RawValue,
    rules: OwnRules,
    abandoned: bool,
    autoplay: bool,
    unreproducible: Option<String>,
    /// Time in milliseconds, column, and whether the key went down.
    edges: Vec<(f64, u8, bool)>,
}

/// Reads a play that [`write_play`] wrote.
pub fn read_play(bytes: &[u8]) -> Result<Replay, FormatError> {
    Format::Play.check_size(bytes.len() as u64)?;
    let json = text::decode_unicode(bytes);
    let stamp: Stamp = serde_json::from_str(&json).map_err(refusal)?;
    if stamp.format != FORMAT {
        return Err(FormatError::damaged(format_args!(
            "its format is not \"{FORMAT}\""
        )));
    }
    if stamp.version > VERSION {
        return Err(FormatError::newer(".orplay", stamp.version, VERSION));
    }
    let file: PlayFile = serde_json::from_str(&json).map_err(refusal)?;
    file.check()?;

    let name = |text: Option<String>| text.as_deref().map(text::name);
    let (modifiers, unreproducible) = match read_modifiers(file.modifiers) {
        Ok(modifiers) => (modifiers, file.unreproducible),
        Err(reason) => (Vec::new(), Some(reason)),
    };
    let info = PlayInfo {
        chart_md5: identity::parse_md5(&file.chart_md5)?,
        player_name: name(file.player_name).filter(|name| !name.is_empty()),
        played_at_ms: file.played_at_ms,
        rate: file.rate,
        modifiers,
        own_rules: OwnRules {
            judgement: text::name(&file.rules.judgement),
            ..file.rules
        },
        abandoned: file.abandoned,
        autoplay: file.autoplay,
        unreproducible: name(unreproducible),
        frame_ms: None,
        header: None,
    };
    let edge = |(time_ms, column, down)| KeyEdge {
        time_ms,
        column,
        down,
    };
    let edges: Vec<_> = file.edges.into_iter().map(edge).collect();
    check_edges(&edges)?;
    Ok(Replay { info, edges })
}

/// Writes a play with its name, rate, modifiers and rules. It refuses one that [`read_play`]
/// would not take back.
pub fn write_play(replay: &Replay) -> Result<Vec<u8>, FormatError> {
    let info = replay.info.clone();
    check_edges(&replay.edges)?;
    let edge = |edge: &KeyEdge| (edge.time_ms, edge.column, edge.down);
    let file = PlayFile {
        format: FORMAT.to_owned(),
        version: VERSION,
        chart_md5: identity::parse_md5(&info.chart_md5)?,
        player_name: info.player_name,
        played_at_ms: info.played_at_ms,
        rate: info.rate,
        modifiers: &to_raw_value(&info.modifiers).map_err(refusal)?,
        rules: info.own_rules,
        abandoned: info.abandoned,
        autoplay: info.autoplay,
        unreproducible: info.unreproducible,
        edges: replay.edges.iter().map(edge).collect(),
    };
    file.check()?;
    let mut bytes = serde_json::to_vec(&file).map_err(refusal)?;
    bytes.push(b'\n');
    Format::Play.check_size(bytes.len() as u64)?;
    Ok(bytes)
}

impl PlayFile<'_> {
    fn check(&self) -> Result<(), FormatError> {
        if self.modifiers.get().len() > MAX_MODIFIER_BYTES {
            return Err(FormatError::too_many(
                "bytes of modifiers",
                MAX_MODIFIER_BYTES,
            ));
        }
        if !RATES.contains(&self.rate) {
            let (rate, slowest, fastest) = (self.rate, RATES.start(), RATES.end());
            let message = format!("the rate is {rate:?}; it must be from {slowest} to {fastest}");
            return Err(FormatError::new(ErrorKind::Malformed, message));
        }
        Ok(())
    }
}

fn read_modifiers(json: &RawValue) -> Result<Vec<Modifier>, String> {
    serde_json::from_str(json.get()).map_err(|error| {
        format!("it was played with a modifier that cannot be reproduced: {error}")
    })
}

pub(super) fn check_edges(edges: &[KeyEdge]) -> Result<(), FormatError> {
    if edges.len() > MAX_EDGES {
        return Err(FormatError::too_many("presses and releases", MAX_EDGES));
    }
    let is_wrong = |edge: &&KeyEdge| edge.column >= MAX_KEYS || !in_range(edge.time_ms);
    let Some(KeyEdge {
        time_ms, column, ..
    }) = edges.iter().find(is_wrong)
    else {
        return Ok(());
    };
    let message = format!(
        "a key moves in column {column} at {time_ms:?} ms; columns must be below {MAX_KEYS} \
         and times within 24 hours of the start"
    );
    Err(FormatError::new(ErrorKind::Malformed, message))
}

fn refusal(error: serde_json::Error) -> FormatError {
    if error.is_eof() {
        return FormatError::truncated("in its JSON");
    }
    let cause = text::name(&error.to_string());
    FormatError::damaged(format_args!("it is not a recorded play ({cause})")).at_line(error.line())
}
