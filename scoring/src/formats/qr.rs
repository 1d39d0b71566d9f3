//! `.qr`: a Quaver replay, as `Replay.cs` in Quaver.API reads it.

use outrigger_rules::{ModifierSpec, Operation};

use super::fields::Fields;
use super::keyboard::Keyboard;
use super::text::{self, quoted};
use super::{ErrorKind, Format, FormatError, identity, lzma, quaver};
use crate::{Header, Modifier, OwnRules, PlayInfo, Replay};

/// Oldest first. Each adds to the one before: a seed, 64 bits of mods, a count of mines.
const VERSIONS: [&str; 4] = ["None", "0.0.1", "0.0.2", "0.0.3"];

/// The rate mods, as runs of bits: the first bit, how many, and the first rate in hundredths.
/// Each bit of a run is a tenth faster than the last.
const RATE_BITS: [(u32, u32, u32); 4] = [(1, 5, 50), (6, 10, 110), (24, 5, 55), (33, 10, 105)];
const AUTOPLAY: u32 = 19;
const NO_LONG_NOTES: u32 = 22;
const MIRROR: u32 = 31;
/// These change only what is seen, the game's own windows, pausing or failing.
const HARMLESS: [u32; 9] = [0, 16, 17, 18, 20, 21, 32, 43, 44];

/// Reads a Quaver replay. One that cannot be judged truly still reads, with the reason in
/// [`PlayInfo::unreproducible`].
pub fn read_qr(bytes: &[u8]) -> Result<Replay, FormatError> {
    Format::Qr.check_size(bytes.len() as u64)?;
    let mut file = Fields(bytes);
    let version = version(&file.text("version")?)?;
    let chart_md5 = identity::parse_md5(&file.text("chart's MD5")?)?;
    file.text("own MD5")?;
    let player = text::name(&file.text("player's name")?);
    // Old versions wrote this wrongly, so the game goes by the number after it.
    file.text("date")?;
    let played_at_ms = i64::from_le_bytes(file.array("date")?);
    let keys = quaver::keys(&i32::from_le_bytes(file.array("game mode")?).to_string())?;
    let mods = match version {
        2.. => Some(u64::from_le_bytes(file.array("mods")?)).filter(|&bits| bits != u64::MAX),
        _ => Some(u32::from_le_bytes(file.array("mods")?))
            .filter(|&bits| bits != u32::MAX)
            .map(u64::from),
    };
    let header = read_header(&mut file)?;
    file.take(if version >= 3 { 4 } else { 0 }, "count of mines")?;
    file.take(4, "count of pauses")?;
    file.take(if version >= 1 { 4 } else { 0 }, "seed")?;
    if file.0.is_empty() {
        return Err(FormatError::truncated("before its frames"));
    }

    let mut info = PlayInfo {
        chart_md5,
        player_name: (!player.is_empty()).then_some(player),
        played_at_ms,
        own_rules: OwnRules::new("quaver"),
        header: Some(header),
        ..PlayInfo::default()
    };
    for bit in (0..u64::BITS).filter(|bit| mods.unwrap_or(0) >> bit & 1 == 1) {
        apply_mod(bit, keys, &mut info);
    }
    Ok(read_frames(file.0, keys)?.into_replay(info))
}

/// The version's place in [`VERSIONS`].
fn version(name: &str) -> Result<usize, FormatError> {
    let known = VERSIONS.iter().position(|known| *known == name);
    known.ok_or_else(|| {
        if name.split('.').all(|part| part.parse::<u32>().is_ok()) {
            let newest = VERSIONS[VERSIONS.len() - 1];
            return FormatError::newer(".qr", text::name(name), newest);
        }
        let message = format!("not a Quaver replay: it starts with {}", quoted(name));
        FormatError::new(ErrorKind::Malformed, message)
    })
}

fn read_header(file: &mut Fields) -> Result<Header, FormatError> {
    let mut number = |field| file.array(field).map(u32::from_le_bytes);
    let score = number("score")?;
    number("accuracy")?;
    let max_combo = number("combo")?;
    let mut counts = [0; 6];
    for count in &mut counts {
        *count = number("counts")?;
    }
    Ok(Header {
        counts,
        max_combo,
        score,
    })
}

fn apply_mod(bit: u32, keys: u8, info: &mut PlayInfo) {
    let hundredths = RATE_BITS.iter().find_map(|&(first, count, slowest)| {
        let step = bit.checked_sub(first).filter(|&step| step < count)?;
        Some(slowest + 10 * step)
    });
    match (bit, hundredths) {
        (_, Some(hundredths)) => info.set_rate(f64::from(hundredths) / 100.0),
        (AUTOPLAY, _) => info.autoplay = true,
        (NO_LONG_NOTES, _) => info.modifiers.push(Modifier::holds_to_taps()),
        (MIRROR, _) => info.modifiers.push(mirror(keys)),
        (23, _) => info.cannot_reproduce("Randomize"),
        (29, _) => info.cannot_reproduce("Inverse"),
        (30, _) => info.cannot_reproduce("Full LN"),
        _ if HARMLESS.contains(&bit) => {}
        _ => info.cannot_reproduce(&format!("the mod of bit {bit}")),
    }
}

/// Quaver leaves a scratch lane where it is. The replay does not say whether the chart has one,
/// so there is a permutation for each case, and only the one of the chart's width acts.
fn mirror(keys: u8) -> Modifier {
    let flipped = || (0..u32::from(keys)).rev();
    let with_scratch = flipped().chain([keys.into()]).collect();
    let operations = [flipped().collect(), with_scratch];
    let spec = ModifierSpec {
        operations: operations
            .map(|columns| Operation::Permute { columns })
            .into(),
        ..Modifier::mirror().into()
    };
    Modifier::new(spec).expect("both lists are permutations of at most 11 columns")
}

/// Frames are `time|keys`. Like the game, it passes over one that is not.
fn read_frames(block: &[u8], keys: u8) -> Result<Keyboard, FormatError> {
    let scratch = 1 << keys;
    let mut keyboard = Keyboard::default();
    let mut before = 0;
    lzma::for_each_frame(block, |frame| {
        let Some((time_ms, now)) = parse_frame(frame) else {
            return Ok(());
        };
        // The scratch lane has two keys. Either one presses it anew, and either one lets it go.
        let either = |bits: u32| (bits | bits >> 1) & scratch;
        let (pressed, released) = (either(now & !before), either(before & !now));
        before = now;
        let kept = keyboard.held() & scratch & !(pressed | released);
        let held = now & (scratch - 1) | kept;
        keyboard.change_to(held, time_ms.into())?;
        keyboard.change_to(held | pressed, time_ms.into())
    })?;
    Ok(keyboard)
}

fn parse_frame(frame: &[u8]) -> Option<(i32, u32)> {
    let (time_ms, keys) = str::from_utf8(frame).ok()?.split_once('|')?;
    Some((time_ms.trim().parse().ok()?, keys.trim().parse().ok()?))
}
