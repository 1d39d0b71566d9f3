//! The Lua binding, in LÖVE with no window.

use harness::{Home, repository, run};

use super::{build_dungeon_config, build_values_config, command, library, quay, source};

fn run_game(home: &Home, directory: &str, config: String) {
    let arena = repository().join("game-client/arena");
    let mut love = command(home, "love");
    love.env("OUTRIGGER_LIBRARY", library());
    love.env(
        "LUA_PATH",
        format!("{0}/?.lua;{0}/?/init.lua", arena.display()),
    );
    love.arg(source(directory)).arg(config);
    assert_eq!(run(&mut love).success(), "ok\n");
}

#[test]
#[ignore = "make test-engines"]
fn lua_values_survive_a_round_trip() {
    let home = Home::new();
    run_game(&home, "values/lua", build_values_config(&home));
}

#[test]
#[ignore = "make test-engines"]
fn a_mod_that_stops_raises_no_error_in_lua() {
    let home = Home::new();
    run_game(&home, "quay-lua", quay(&home).to_string());
}

#[test]
#[ignore = "make test-engines"]
fn a_lua_game_reads_content_and_assets_and_applies_rules() {
    let home = Home::new();
    run_game(
        &home,
        "dungeon/lua",
        build_dungeon_config(&home).to_string(),
    );
}

#[test]
#[ignore = "make test-engines"]
fn a_lua_game_orders_mods_switches_profiles_and_lists_trusted_keys() {
    let home = Home::new();
    run_game(
        &home,
        "dungeon/lua-mod-sets",
        build_dungeon_config(&home).to_string(),
    );
}
