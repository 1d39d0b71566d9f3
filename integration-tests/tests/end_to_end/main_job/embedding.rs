//! The cargo examples, which are a game developer's first contact.

use std::process::Command;

use harness::{
    Home, Mod, Process, assert_mentions, os, program, repository, run, wait_for, wait_until,
};

fn home_with_a_mod() -> Home {
    Home::new().with_mod(&Mod::setup(
        "fan",
        r#"const best = { label: "Best", source: { kind: "value", key: "best" } };
        tabs.register({ id: "main", title: "Fan", order: 0, panels: [{ kind: "metrics", title: "Idol", fields: [best] }] });
        ctx.on("chart.selected", ({ chartId }) => leaderboard.best(chartId));
        ctx.on("leaderboard.result", ({ entries }) => values.set("best", entries[0].playerName));"#,
    ))
}

fn example(home: &Home, name: &str) -> Command {
    let mut command = home.command(&format!("examples/{name}"));
    command.env("OUTRIGGER_SIDECAR", program("outrigger"));
    command
}

#[test]
fn a_game_of_a_few_lines_gets_a_mods_tab() {
    let home = home_with_a_mod().with_library();
    let game = Process::spawn(example(&home, "minimal_game").args(["data", "mods"]));
    wait_until("the tab to be printed", || {
        game.stdout().contains(r#"text: "Steady Bot""#)
    });

    let family = os::family(game.pid());
    assert_eq!(family.len(), 3);
    drop(game);
    os::wait_gone(&family);
}

#[test]
fn a_game_brings_its_own_charts_and_scores() {
    let home = home_with_a_mod();
    // It prints after a fixed time, which a loaded machine can miss.
    let printed = wait_for("a run that prints the mod's answer", || {
        Some(run(example(&home, "own_library").arg("mods")).success())
            .filter(|printed| printed.contains("Best"))
    });
    assert_mentions(&printed, &["Fan (fan/main)", "Idol: Best Steady Bot"]);
}

#[test]
fn a_game_of_another_genre_uses_all_five_shapes() {
    let (home, orchard) = (
        Home::new(),
        repository().join("game-client/host/examples/orchard"),
    );
    let (mods, contract) = (orchard.join("mods"), orchard.join("orchard.proto"));
    let types = run(home
        .command("examples/prost_types")
        .arg(&contract)
        .arg("orchard"));
    let committed = std::fs::read_to_string(orchard.join("orchard.rs")).unwrap();
    assert!(
        committed == types.success(),
        "orchard.rs is out of date: run `make generate`"
    );
    for command in ["check", "test"] {
        let mut outrigger = home.command("outrigger");
        run(outrigger
            .arg(command)
            .arg(&mods)
            .arg("--game")
            .arg(&contract))
        .success();
    }

    let is_wet = |line: &str| line.contains(" litres") && !line.contains(" 0.0 litres");
    let dry = Process::spawn(example(&home, "orchard").arg(&mods));
    wait_until("a sale of the mod's fruit", || {
        dry.stdout().contains("of quince at 7")
    });
    assert_mentions(&dry.stdout(), &["merchant buys", "tabs [\"Accounts\"]"]);
    assert!(
        !dry.stdout().lines().any(is_wet),
        "rain needs the player's leave"
    );
    let family = os::family(dry.pid());
    drop(dry);
    os::wait_gone(&family);

    let wet = Process::spawn(example(&home, "orchard").arg(&mods).arg("rainmaker"));
    wait_until("rain", || wet.stdout().lines().any(is_wet));
}
