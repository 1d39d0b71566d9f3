//! Each mistake gets one message with its file, its line and its remedy, and harms nothing else.

use harness::v1::{FaultKind, ModState};
use harness::{Bot, ChartPlan, Home, Mod, assert_mentions, run};

fn healthy() -> Mod {
    Mod::setup("healthy", r#"textTab("main");"#)
}

#[test]
fn a_mod_that_cannot_load() {
    let broken = |id| Mod::setup(id, "");
    #[rustfmt::skip]
    let cases: [(&str, Mod, &[&str]); 10] = [
        ("bad-json", broken("bad-json").file("mod.json", "{\n  \"id\": \"bad-json\",\n  \"name\" 3\n}"), &["mod.json:3:", "fix the JSON"]),
        ("future", broken("future").manifest("apiVersion", 2), &["mod.json:1:", "apiVersion", "got 2", "update Outrigger"]),
        ("twin", broken("twin").manifest("id", "healthy"), &["duplicate id \"healthy\"", "mods/healthy", "change one"]),
        ("mainless", broken("mainless").manifest("main", "gone.ts"), &["mod.json", "gone.ts", "create it"]),
        ("needy", broken("needy").manifest("dependencies", serde_json::json!({ "gone": "1" })), &["needs gone", "install it"]),
        ("syntax", Mod::new("syntax", "const fine: number = 1;\n\nconst = 2;\n"), &["main.ts:3:"]),
        ("lost", Mod::new("lost", "\nimport \"./gone.ts\";\n"), &["gone.ts", "main.ts:2:"]),
        ("bare", Mod::new("bare", "import \"./othr\";").file("other.ts", ""), &["./othr", "matches no file at main.ts:1:"]),
        ("exportless", Mod::new("exportless", "const a = 1;\n"), &["export default defineMod"]),
        ("named", Mod::new("named", "export const mod = { setup() {} };\n"), &["export default defineMod"]),
    ];
    let home = cases
        .iter()
        .fold(Home::new().with_mod(&healthy()), |home, case| {
            home.with_mod(&case.1)
        });
    let game = home.game().start();
    for (id, _, mentions) in cases {
        let is_settled = |info: &harness::v1::ModInfo| {
            matches!(info.state(), ModState::Failed | ModState::Quarantined)
        };
        let fault = game.wait_mod(id, "be given up", is_settled).fault.unwrap();
        assert_mentions(&fault.message, mentions);
        let first_line = format!("error [{id}] {}", fault.message.lines().next().unwrap());
        game.wait_log(&[&first_line]);
        assert_eq!(
            game.stderr().matches(&first_line).count(),
            1,
            "{first_line}"
        );
    }
    game.wait_tabs(&["healthy/main"]);
}

#[test]
fn files_as_editors_save_them() {
    let saved = |text: &str| format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
    let manifest =
        "{\n\"id\": \"saved\", \"name\": \"Saved\",\n\"version\": \"1.0.0\", \"apiVersion\": 1,\n}";
    let main = "export default { setup(ctx: any) {\n  ctx.on('chart.selected', () => {\n    throw new Error('here');\n  });\n} };";
    let home = Home::new().with_mod(
        &Mod::new("My mod, 100% (copy #2)", &saved(main)).file("mod.json", saved(manifest)),
    );
    let sidecar = home.sidecar().start();
    sidecar.wait_running("saved");
    sidecar.emit("", "chart.selected", serde_json::json!({ "chartId": 1 }));
    assert_eq!(sidecar.wait_fault("saved").location, "main.ts:3:11");
}

#[test]
fn a_missing_engine() {
    let home = Home::new()
        .with_library()
        .with_mod(&healthy())
        .with_mod(&Mod::setup("other", ""));
    let absent = home.path("absent-deno");
    let game = home.game().env("OUTRIGGER_ENGINE", &absent).start();
    let info = game.wait_state("healthy", ModState::Failed);
    let fault = info.fault.unwrap();
    assert_eq!((fault.kind(), info.restarts), (FaultKind::Engine, 0));
    assert_mentions(
        &fault.message,
        &[absent.to_str().unwrap(), "OUTRIGGER_ENGINE", "npm install"],
    );
    game.wait_log(&["absent-deno"]);
    assert_eq!(game.ranking(1)["total"], 3);
}

#[test]
fn a_damaged_file_among_good_ones() {
    let home = Home::new();
    let song = home.write_song(&ChartPlan::default(), &[Bot::new("Good Bot", 9.0, 1)]);
    let whole = std::fs::read(song.join("Good Bot 1.osr")).unwrap();
    std::fs::write(song.join("cut.osr"), &whole[..whole.len() / 2]).unwrap();

    let import = run(home.game_command("import").arg(&song));
    assert_eq!(import.code, Some(1));
    assert_mentions(&(import.stdout + &import.stderr), &["cut.osr", "again"]);
    assert_eq!(home.game().start().ranking(1)["total"], 1);
}
