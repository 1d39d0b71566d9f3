//! Each part of the mod API, and the effect that it has in the real game.

mod calls;
mod choices;
mod events;
mod leaderboard;
mod library_changes;
#[cfg(unix)]
mod player_data;
mod ratings;
mod reading;
mod stage;
mod storage;
mod tabs;

use harness::v1::resolved_panel::Content;
use harness::v1::{Availability, ResolvedPanel};
use harness::{Home, Mod, Server, wait_for};
use serde_json::json;

/// A game with the small library, once it has taken in what each of these mods declares.
fn game_with(mods: &[Mod]) -> (Server, Home) {
    let home = mods.iter().fold(Home::new().with_library(), Home::with_mod);
    let game = home.game().start();
    game.wait_all_running(mods.len());
    (game, home)
}

/// Runs a mod's handler for `library.chartAdd`, which no test here causes in any other way.
fn poke(game: &Server, mod_id: &str) {
    assert_eq!(game.emit(mod_id, "library.chartAdd", json!({})), 1);
}

/// What the player reads in each field of a panel; `None` for one that is not ready.
fn texts(panel: &ResolvedPanel) -> Vec<Option<&str>> {
    let Some(Content::Metrics(fields) | Content::Bars(fields) | Content::Radar(fields)) =
        &panel.content
    else {
        panic!("{panel:?} has no fields");
    };
    let fields = fields.fields.iter();
    fields
        .map(|field| (field.availability() == Availability::Ready).then_some(&*field.text))
        .collect()
}

/// Waits until the first panel of the first mod tab reads so.
#[track_caller]
fn wait_texts(game: &Server, expected: &[&str]) {
    let expected: Vec<_> = expected.iter().copied().map(Some).collect();
    wait_for(&format!("a panel that reads {expected:?}"), || {
        (texts(game.resolve().tabs.first()?.panels.first()?) == expected).then_some(())
    });
}
