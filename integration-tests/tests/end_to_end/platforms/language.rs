//! The default locale of `Intl` and the `toLocale…` methods.

use harness::{Home, Mod, assert_mentions, run};
use serde_json::json;

const MAIN: &str = r#"
const atLoad = new Intl.NumberFormat().format(1234.5);
class Format extends Intl.NumberFormat {}
export default { setup(ctx) {
  console.log("load", JSON.stringify(atLoad));
  ctx.on("library.chartAdd", () => console.log("formats", JSON.stringify([
    (1234.5).toLocaleString(),
    [1234n * 10n].toLocaleString(),
    new Format().format(0.5),
    new Date(0).toLocaleDateString([], { month: "long", timeZone: "UTC" }),
    "ä".localeCompare("z"),
    Intl.DateTimeFormat().resolvedOptions().locale,
    (1234.5).toLocaleString("en-US"),
  ])));
  ctx.on("play.end", () => { throw new Error(`${atLoad} and ${(0.5).toLocaleString()}`); });
} };"#;

#[test]
fn the_default_locale_is_the_players_language() {
    let home = Home::new().with_mod(&Mod::new("a", MAIN));
    let game = home.game().env("LC_ALL", "ja_JP.UTF-8").start();
    game.wait_running("a");
    let english = json!([
        "1,234.5", "12,340", "0.5", "January", -1, "en-US", "1,234.5"
    ]);
    let cases = [
        (
            "de",
            json!(["1.234,5", "12.340", "0,5", "Januar", -1, "de", "1,234.5"]),
        ),
        (
            "sv_SE",
            json!([
                "1\u{a0}234,5",
                "12\u{a0}340",
                "0,5",
                "januari",
                1,
                "sv-SE",
                "1,234.5"
            ]),
        ),
        ("not_a_language_tag", english.clone()),
        ("tlh", english),
    ];
    for (index, (language, expected)) in cases.into_iter().enumerate() {
        game.update_settings(json!({ "language": language }));
        // The settings and `Mods/Emit` take different routes to the sidecar.
        let mut count = game.reports("a", "formats").len();
        harness::wait_until(&format!("case {index} to give {expected}"), || {
            game.emit("a", "library.chartAdd", json!({}));
            count += 1;
            game.wait_reports("a", "formats", count).last() == Some(&expected)
        });
    }
    assert_eq!(game.mod_info("a").restarts, 0);
}

#[test]
fn the_language_applies_while_a_mod_loads_and_in_its_replay() {
    let home = Home::new().with_mod(&Mod::new("a", MAIN));
    run(home.game_command("settings").args(["--language", "de"])).success();
    let game = home.game().start();
    assert_eq!(game.report("a", "load"), "1.234,5");
    game.wait_running("a");
    game.emit("a", "play.end", json!({}));
    let fault = game.wait_fault("a");
    assert_mentions(&fault.message, &["1.234,5 and 0,5"]);
    drop(game);

    let replay = run(home.command("outrigger").args(["replay", &fault.recording]));
    let expected = format!("Reproduced the fault: {}", fault.message);
    assert_mentions(&(replay.stdout + &replay.stderr), &[&expected]);
}
