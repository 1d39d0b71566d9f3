//! What osu!'s mods mean for judging. A mod that is not known to be harmless is unreproducible.

use serde::{Deserialize, Serialize};

use super::FIRST_LAZER;
use crate::formats::text::{self, quoted};
use crate::{Modifier, OwnRules, PlayInfo};

/// The mod for each bit of stable's mask, from the lowest, under lazer's acronyms.
const BITS: [&str; 32] = [
    "NF", "EZ", "TD", "HD", "HR", "SD", "DT", "RX", "HT", "NC", "FL", "AT", "SO", "AP", "PF", "4K",
    "5K", "6K", "7K", "8K", "FI", "RD", "CN", "TP", "9K", "DS", "1K", "3K", "2K", "SV2", "MR",
    "bit 31",
];
/// These change only what is seen or heard, or when the play fails.
const HARMLESS: [&str; 10] = ["SD", "PF", "AC", "HD", "FI", "CO", "FL", "CS", "MU", "TD"];
/// These act only on charts converted from osu!standard, which are not read at all.
const FOR_CONVERTS: [&str; 11] = [
    "DS", "1K", "2K", "3K", "4K", "5K", "6K", "7K", "8K", "9K", "10K",
];
/// Early builds of lazer also put a tap at the end of each long hold.
const FIRST_WITH_PLAIN_HOLD_OFF: u32 = 30_000_005;

/// A mod as lazer lists it.
#[derive(Serialize, Deserialize)]
pub(super) struct Mod {
    acronym: String,
    #[serde(default)]
    settings: Settings,
}

#[derive(Default, Serialize, Deserialize)]
struct Settings {
    #[serde(skip_serializing_if = "Option::is_none")]
    speed_change: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    overall_difficulty: Option<f64>,
}

impl Mod {
    fn new(acronym: &str) -> Self {
        Self {
            acronym: acronym.to_owned(),
            settings: Settings::default(),
        }
    }
}

pub(super) fn from_bits(bits: u32) -> Vec<Mod> {
    let set = (0..BITS.len()).filter(|bit| bits & (1 << bit) != 0);
    set.map(|bit| Mod::new(BITS[bit])).collect()
}

/// The mask of those mods that stable has.
pub(super) fn to_bits(mods: &[Mod]) -> u32 {
    let bit = |of: &Mod| BITS.iter().position(|acronym| *acronym == of.acronym);
    mods.iter()
        .filter_map(bit)
        .fold(0, |bits, bit| bits | 1 << bit)
}

/// Sets the rate, the modifiers, the rules and the flags of a play.
pub(super) fn apply(mods: &[Mod], version: u32, info: &mut PlayInfo) {
    let has = |acronym| mods.iter().any(|each| each.acronym == acronym);
    let lazer = version >= FIRST_LAZER;
    info.own_rules = OwnRules {
        hard_rock: has("HR"),
        easy: has("EZ"),
        no_fail: has("NF"),
        classic: lazer && has("CL") && !has("SV2"),
        ..OwnRules::new(match (lazer, has("SV2")) {
            (true, _) => "osu-lazer",
            (false, true) => "osu-v2",
            (false, false) => "osu-v1",
        })
    };
    for Mod { acronym, settings } in mods {
        match acronym.as_str() {
            "HR" | "EZ" | "NF" | "CL" | "SV2" => {}
            "DT" | "NC" => info.set_rate(settings.speed_change.unwrap_or(1.5)),
            "HT" | "DC" => info.set_rate(settings.speed_change.unwrap_or(0.75)),
            "AT" | "CN" => info.autoplay = true,
            "MR" => add_modifier(Modifier::mirror(), info),
            "HO" if version >= FIRST_WITH_PLAIN_HOLD_OFF => {
                add_modifier(Modifier::holds_to_taps(), info);
            }
            "DA" if settings.overall_difficulty.is_none() => {}
            other if HARMLESS.contains(&other) || FOR_CONVERTS.contains(&other) => {}
            other => info.cannot_reproduce(&describe(other)),
        }
    }
}

fn add_modifier(modifier: Modifier, info: &mut PlayInfo) {
    if !info.modifiers.contains(&modifier) {
        info.modifiers.push(modifier);
    }
}

fn describe(acronym: &str) -> String {
    let name = match acronym {
        "RD" => "Random",
        "IN" => "Invert",
        "NR" => "No Release",
        "HO" => "an early Hold Off",
        "DA" => "Difficulty Adjust",
        "WU" => "Wind Up",
        "WD" => "Wind Down",
        "AS" => "Adaptive Speed",
        _ => return format!("the mod {}", quoted(&text::name(acronym))),
    };
    name.to_owned()
}

/// The mods that come nearest to a play's settings.
pub(super) fn nearest_to(info: &PlayInfo) -> Vec<Mod> {
    let rules = &info.own_rules;
    let mut mods = Vec::new();
    for modifier in &info.modifiers {
        let is_mirror = *modifier == Modifier::mirror();
        mods.push(Mod::new(if is_mirror { "MR" } else { "HO" }));
    }
    let flags = [
        ("HR", rules.hard_rock),
        ("EZ", rules.easy),
        ("NF", rules.no_fail),
        ("CL", rules.classic),
        ("SV2", rules.judgement == "osu-v2"),
        ("AT", info.autoplay),
    ];
    mods.extend(
        flags
            .iter()
            .filter(|flag| flag.1)
            .map(|flag| Mod::new(flag.0)),
    );
    if info.rate != 1.0 {
        let mut rate = Mod::new(if info.rate > 1.0 { "DT" } else { "HT" });
        rate.settings.speed_change = Some(info.rate);
        mods.push(rate);
    }
    mods
}
