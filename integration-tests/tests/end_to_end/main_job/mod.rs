//! A mod reads a real leaderboard and adds a tab, seen as each kind of user sees it.

mod bad_input;
mod embedding;
#[cfg(unix)]
mod grpcurl;

use harness::os::{self, Signal};
use harness::{Home, Mod, assert_mentions, run};
use serde_json::json;

#[test]
fn a_mod_that_throws_spins_or_is_killed_loses_its_tab_and_the_others_carry_on() {
    let ids = ["killed", "spinner", "steady", "thrower"];
    let body = r#"if (storage.get("ran") && ctx.id !== "steady") throw new Error("no second chance");
        storage.set("ran", true);
        ctx.on("storage.saved", () => report("saved"));
        textTab("main");
        ctx.on("chart.selected", ({ chartId }) => {
          if (ctx.id === "thrower") throw new Error("boom");
          while (ctx.id === "spinner");
          leaderboard.best(chartId);
        });
        ctx.on("leaderboard.result", ({ entries }) => report("best", entries[0].playerName));"#;
    let home = ids.iter().fold(Home::new().with_library(), |home, id| {
        home.with_mod(&Mod::setup(id, body))
    });
    let game = home.game().start();
    game.wait_tabs(&["killed/main", "spinner/main", "steady/main", "thrower/main"]);
    ids.iter().for_each(|id| drop(game.report(id, "saved")));

    os::signal(game.mod_info("killed").pid, Signal::KILL);
    game.select(1);
    game.wait_tabs(&["steady/main"]);
    assert_eq!(game.report("steady", "best"), "Steady Bot");
    for (id, cause) in [
        ("[killed]", os::KILLED),
        ("[spinner]", "250 ms"),
        ("[thrower]", "boom"),
    ] {
        game.wait_log(&[id, cause]);
    }
}

#[test]
fn a_command_on_a_running_games_library_goes_through_that_game() {
    let home = Home::new().with_library();
    let ask = || run(home.game_command("leaderboard").args(["1", "--json"])).json();
    let offline = ask();
    assert_eq!(offline["entries"][0]["playerName"], "Steady Bot");

    let game = home.game().start();
    assert_eq!(ask(), offline);
    game.update_settings(json!({ "judgement": "quaver" }));
    assert_mentions(&ask()["judgement"].to_string(), &["Quaver"]);
}

#[test]
fn the_demo_ends_by_itself_when_it_has_no_terminal() {
    let home = Home::new();
    let demo = run(home.command("outrigger-game").arg("demo"));
    let everything = format!("{}{}", demo.stdout, demo.stderr);
    assert_mentions(&demo.success(), &["Bot"]);
    assert_mentions(&everything, &["faulty", "250 ms"]);
}
