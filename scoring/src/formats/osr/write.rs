//! Writes an `.osr`.

use serde_json::json;

use super::mods::{self, Mod};
use super::{COUNT_ORDER, TICKS_PER_MS, UNIX_EPOCH_MS, frames};
use crate::formats::fields::{write_block, write_string};
use crate::formats::{ErrorKind, FormatError, identity, lzma, osu, play};
use crate::{Header, PlayInfo, Replay};

const STABLE_VERSION: u32 = 20_230_326;
const LAZER_VERSION: u32 = 30_000_016;

/// Writes a play as lazer does if its own judgement is `osu-lazer`, and otherwise as stable does.
///
/// Times are rounded to whole milliseconds. It refuses settings that the format would lose, such
/// as a rate of 1.2 under stable's rules; [`write_play`](crate::formats::write_play) keeps all.
pub fn write_osr(replay: &Replay) -> Result<Vec<u8>, FormatError> {
    let info = &replay.info;
    play::check_edges(&replay.edges)?;
    let lazer = info.own_rules.judgement == "osu-lazer";
    let version = if lazer { LAZER_VERSION } else { STABLE_VERSION };
    let mut mods = mods::nearest_to(info);
    let mod_bits = mods::to_bits(&mods);
    if !lazer {
        mods = mods::from_bits(mod_bits);
    }
    check_nothing_is_lost(info, &mods, version)?;

    let mut file = vec![osu::MANIA];
    file.extend(version.to_le_bytes());
    write_string(&mut file, &identity::parse_md5(&info.chart_md5)?);
    write_string(&mut file, info.player_name.as_deref().unwrap_or_default());
    write_string(&mut file, ""); // The replay's own MD5.
    write_header(&mut file, info.header.unwrap_or_default());
    file.extend(mod_bits.to_le_bytes());
    write_string(&mut file, ""); // The life bar.
    let since_year_one_ms = info.played_at_ms.saturating_add(UNIX_EPOCH_MS);
    file.extend(since_year_one_ms.saturating_mul(TICKS_PER_MS).to_le_bytes());
    write_block(&mut file, &frames::write(&replay.edges));
    file.extend(0u64.to_le_bytes()); // The online id.
    if lazer {
        let score = json!({ "mods": mods, "rank": info.abandoned.then_some("F") });
        write_block(&mut file, &lzma::pack(score.to_string().as_bytes()));
    }
    Ok(file)
}

fn check_nothing_is_lost(info: &PlayInfo, mods: &[Mod], version: u32) -> Result<(), FormatError> {
    let mut kept = PlayInfo::default();
    mods::apply(mods, version, &mut kept);
    let lost = if kept.own_rules != info.own_rules {
        "judgement"
    } else if kept.rate != info.rate {
        "rate"
    } else if kept.modifiers != info.modifiers || info.unreproducible.is_some() {
        "modifiers"
    } else if info.abandoned && version == STABLE_VERSION {
        "early end"
    } else {
        return Ok(());
    };
    let message = format!("an .osr cannot hold this play's {lost}; save it as an .orplay");
    Err(FormatError::new(ErrorKind::Unsupported, message))
}

fn write_header(file: &mut Vec<u8>, header: Header) {
    let short = |count: u32| u16::try_from(count).unwrap_or(u16::MAX).to_le_bytes();
    for place in COUNT_ORDER {
        file.extend(short(header.counts[place]));
    }
    file.extend(header.score.to_le_bytes());
    file.extend(short(header.max_combo));
    file.push(0); // The full-combo flag.
}
