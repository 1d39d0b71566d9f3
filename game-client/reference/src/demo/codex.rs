//! The demo's turn through the codex: a trip, some words, and a claim.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use outrigger_host::v1::option_value::Value;
use outrigger_host::v1::{ClaimRequest, ModUpdate, OptionValue};
use outrigger_progression::{Error, LOCAL_PLAYER};

use super::{TIMEOUT, section};
use crate::commands::report::{print, table};
use crate::game::Game;

const WORDS: &str = "unload refloat outrigger forecastle";
const TRIP: &str = "North-west";
const QUEST: &str = "word-collection/harbour/prefixes";

pub fn show(game: &Game) -> Result<()> {
    for (mod_id, option, text) in [
        ("block-world", "travel", TRIP),
        ("word-collection", "spell", WORDS),
    ] {
        let value = Some(Value::Text(text.to_owned()));
        game.control().update_mod(ModUpdate {
            mod_id: mod_id.to_owned(),
            options: [(option.to_owned(), OptionValue { value })].into(),
            ..ModUpdate::default()
        })?;
    }
    let (player, asked) = (game.progression.viewer(LOCAL_PLAYER), Instant::now());
    let receipt = loop {
        let claimed = player.claim(&ClaimRequest {
            quest: QUEST.to_owned(),
            idempotency_key: "demo".to_owned(),
            state_version: player.list_quests(&Default::default())?.state_version,
            ..ClaimRequest::default()
        });
        match claimed {
            // The mods are still reporting.
            Err(Error::Unreached | Error::StaleVersion) => thread::sleep(Duration::from_millis(10)),
            settled => break settled?,
        }
        ensure!(
            asked.elapsed() < TIMEOUT,
            "waited {TIMEOUT:?} for the quest {QUEST}"
        );
    };

    let categories = player.get_overview(&Default::default())?.categories;
    let rows = categories
        .into_iter()
        .map(|it| vec![it.key, it.discovered.to_string()]);
    let title = format!("The codex, after a trip and spelling \"{WORDS}\"");
    section(&title, &table(&["Category", ">Discovered"], rows))?;
    let reward: Vec<String> = receipt
        .reward
        .iter()
        .map(|it| format!("{} {}", it.amount, it.name))
        .collect();
    print(&format!(
        "Claiming {QUEST} paid {}.\n",
        reward.join(" and ")
    ))
}
