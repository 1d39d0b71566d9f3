//! The manifests together cannot make the list of mods exceed gRPC's default message limit.

use harness::{Home, Mod};
use outrigger_proto::limits::LANGUAGES_PER_TEXT;
use serde_json::Value;

/// Their translations take 4.4 MB.
const MOD_COUNT: usize = 100;

fn create_translations(character_count: usize) -> Value {
    let text = "\u{1d11e}".repeat(character_count);
    Value::from_iter((0..LANGUAGES_PER_TEXT).map(|index| (format!("en-{index:03}"), &*text)))
}

#[test]
fn manifests_with_the_largest_translations_do_not_break_the_session() {
    let home = Home::new();
    for index in 0..MOD_COUNT {
        let files = Mod::setup(&format!("m{index}"), "")
            .manifest("name", create_translations(64))
            .manifest("description", create_translations(280));
        home.install(&files);
    }
    let game = home.game().start();
    let state = game.wait_game("the list of mods", |state| state.mods.len() == MOD_COUNT);
    assert_eq!(state.sidecar.unwrap().fault, "");
    let listed = game.mods().mods;
    assert_eq!(listed.len(), MOD_COUNT);
    for info in listed {
        assert_eq!(info.description.chars().count(), 280);
        assert_eq!(info.names.len(), LANGUAGES_PER_TEXT);
    }
}
