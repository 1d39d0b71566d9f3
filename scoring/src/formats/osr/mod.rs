//! `.osr`: an osu! replay, from stable or lazer.

mod frames;
mod mods;
mod write;

pub use write::write_osr;

use serde::Deserialize;

use super::fields::Fields;
use super::limits::MAX_UNPACKED_SCORE_BYTES;
use super::{Format, FormatError, identity, lzma, osu, text};
use crate::{Header, PlayInfo, Replay};
use mods::Mod;

const FIRST_WITH_ONLINE_ID: u32 = 20_121_008;
const FIRST_WITH_LONG_ONLINE_ID: u32 = 20_140_721;
const FIRST_LAZER: u32 = 30_000_000;
const FIRST_WITH_LAZER_SCORE: u32 = 30_000_001;

/// The file counts time in ticks of 100 ns since the year 1.
const TICKS_PER_MS: i64 = 10_000;
const UNIX_EPOCH_MS: i64 = 62_135_596_800_000;
/// The file has its counts as 300, 100, 50, MAX, 200, Miss. These are their places in [`Header`].
const COUNT_ORDER: [usize; 6] = [1, 3, 4, 0, 2, 5];

/// What lazer appends to a replay.
#[derive(Deserialize)]
struct LazerScore {
    mods: Vec<Mod>,
    rank: Option<String>,
}

/// Reads an osu!mania replay. One that cannot be judged truly still reads, with the reason in
/// [`PlayInfo::unreproducible`].
pub fn read_osr(bytes: &[u8]) -> Result<Replay, FormatError> {
    Format::Osr.check_size(bytes.len() as u64)?;
    let mut file = Fields(bytes);
    let [mode] = file.array("game mode")?;
    let version = u32::from_le_bytes(file.array("version")?);
    let chart_md5 = identity::parse_md5(&file.string("chart's MD5")?)?;
    osu::check_mode(mode, "replay")?;
    let player = text::name(&file.string("player's name")?);
    file.string("own MD5")?;
    let header = read_header(&mut file)?;
    let mod_bits = u32::from_le_bytes(file.array("mods")?);
    file.string("life bar")?;
    let ticks = i64::from_le_bytes(file.array("date")?);
    let frames = file.block("frames")?;
    let id_length = match version {
        FIRST_WITH_LONG_ONLINE_ID.. => 8,
        FIRST_WITH_ONLINE_ID.. => 4,
        _ => 0,
    };
    file.take(id_length, "online id")?;
    let score = match version {
        FIRST_WITH_LAZER_SCORE.. => read_lazer_score(file.block("list of mods")?)?,
        _ => None,
    };

    let mut info = PlayInfo {
        chart_md5,
        player_name: (!player.is_empty()).then_some(player),
        played_at_ms: ticks / TICKS_PER_MS - UNIX_EPOCH_MS,
        abandoned: score.as_ref().and_then(|score| score.rank.as_deref()) == Some("F"),
        header: Some(header),
        ..PlayInfo::default()
    };
    let mods = score.map_or_else(|| mods::from_bits(mod_bits), |score| score.mods);
    mods::apply(&mods, version, &mut info);

    let (keyboard, gaps) = frames::read(frames)?;
    info.frame_ms = gaps.frame_ms(info.rate);
    Ok(keyboard.into_replay(info))
}

/// Whether a file starts as a replay of any mode does: the mode, a version and an MD5.
pub(super) fn is_start(start: &[u8]) -> bool {
    let [..=osu::MANIA, _, _, _, _, rest @ ..] = start else {
        return false;
    };
    let md5 = Fields(rest).string("");
    md5.is_ok_and(|md5| identity::parse_md5(&md5).is_ok())
}

fn read_header(file: &mut Fields) -> Result<Header, FormatError> {
    let mut header = Header::default();
    for place in COUNT_ORDER {
        header.counts[place] = u16::from_le_bytes(file.array("counts")?).into();
    }
    header.score = u32::from_le_bytes(file.array("score")?);
    header.max_combo = u16::from_le_bytes(file.array("combo")?).into();
    file.take(1, "full-combo flag")?;
    Ok(header)
}

fn read_lazer_score(block: &[u8]) -> Result<Option<LazerScore>, FormatError> {
    if block.is_empty() {
        return Ok(None);
    }
    let mut json = Vec::new();
    lzma::unpack(block, MAX_UNPACKED_SCORE_BYTES, |chunk| {
        json.extend_from_slice(chunk);
        Ok(())
    })?;
    serde_json::from_slice(&json)
        .map_err(|error| FormatError::damaged(format_args!("its list of mods is wrong ({error})")))
}
