//! The SDK's gameplay functions: in `outrigger test`, `check` and `replay`, and under their budgets.

use std::time::Duration;

use harness::{Finished, Home, Mod, TIMEOUT, assert_mentions, run};
use serde_json::json;

use super::{Dungeon, create_mod, get_contract_path};

const TEST_IMPORTS: &str = r#"import { assert, assertEquals, assertThrows, startMod, test } from "@outrigger/sdk/testing";"#;

/// Runs a subcommand on the mods in `home`, with the dungeon's contract.
fn run_subcommand(home: &Home, name: &str) -> Finished {
    let mut command = home.command("outrigger");
    run(command
        .args([name, "mods", "--game"])
        .arg(get_contract_path()))
}

/// Returns the output of a command that found a fault.
#[track_caller]
fn get_failure_output(finished: Finished) -> String {
    assert_eq!(finished.code, Some(1), "{finished:?}");
    finished.stdout + &finished.stderr
}

/// Runs `tests` against `files` with `outrigger test`, and asserts that all of them pass.
#[track_caller]
fn assert_tests_pass(files: Mod, tests: &str) {
    let files = files.file("main.test.ts", format!("{TEST_IMPORTS}\n{tests}"));
    let output = run_subcommand(&Home::new().with_mod(&files), "test").success();
    let test_count = tests.matches("test(\"").count();
    assert_mentions(&output, &[&format!("{test_count} test"), "passed"]);
}

#[test]
fn a_test_applies_rules_with_their_latest_parameters() {
    let body = r#"
settings.register({ options: [{ kind: "number", id: "factor", label: "Factor", min: 0, max: 9, step: 1, default: 2 }] });
const rule = ctx.rule("damage.taken", (hit, { factor }) => ({ amount: hit.amount * factor }), { factor: 1 });
ctx.rule("damage.taken", (hit) => ({ amount: hit.amount + 5, critical: hit.kind === "fire" }));
ctx.rule("damage.taken", (hit) => ({ amount: hit.kind === "void" ? hit.amount / 0 : hit.amount }));
ctx.on("settings.changed", () => rule.update({ factor: settings.get("factor") }));
ctx.on("rule.skipped", ({ name, index }) => console.log(name, index));
ctx.on("command.typed", ({ text }) => rule.update(JSON.parse(text)));
ctx.on("monster.killed", () => ctx.rule("damage.taken", () => ({})));"#;
    let tests = r#"
test("chaining", () => {
  const mod = startMod();
  const result = mod.applyRules("damage.taken", { kind: "fire", amount: 10 });
  assertEquals(result, { kind: "fire", amount: 25, critical: true, tags: [] });
  mod.emit("settings.changed", { options: { factor: 3 } });
  assertEquals(mod.applyRules("damage.taken", { amount: 10 }).amount, 35);
  assertEquals(mod.applyRules("damage.taken", { amount: 9000 }).amount, 9999);
  assertThrows(() => mod.applyRules("damage.take"), "damage.taken");
});
test("a skipped rule is reported once", () => {
  const mod = startMod();
  for (const _ of [1, 2]) assertEquals(mod.applyRules("damage.taken", { kind: "void", amount: 1 }).amount, 7);
  assertEquals(mod.logs, ["damage.taken 2"]);
});
test("invalid updates", () => {
  for (const text of ['{"factor":"2"}', '{"other":2}']) {
    assertThrows(() => startMod().emit("command.typed", { text }), "rule.update: ");
  }
  assertThrows(() => startMod().emit("monster.killed"), "ctx.rule: is legal in setup only");
});"#;
    assert_tests_pass(create_mod("rules", body), tests);
}

#[test]
fn a_test_sees_merged_content_and_conflicts() {
    let body = r#"
items.register({ id: "sword", damage: 10 });
ctx.patch("items.register", { id: "dagger", damage: 4 });
ctx.patch("items.register", { id: "club", $remove: true });"#;
    let files = create_mod("smith", body)
        .manifest("content", json!({ "items.register": ["axe.json"] }))
        .file("axe.json", r#"{ "id": "axe", "damage": 7 }"#);
    let tests = r#"
test("with the game's entries", () => {
  const mod = startMod({ baseContent: { "items.register": [{ id: "dagger" }, { id: "club" }] } });
  const items = mod.getContent("items.register").map(({ id, damage }) => `${id} ${damage}`);
  assertEquals(items, ["dagger 4", "axe 7", "sword 10"]);
  assertEquals(mod.conflicts, []);
  assertThrows(() => mod.getContent("chat.say"), "is not content");
});
test("without them", () => {
  const conflicts = startMod().conflicts.map(({ kind, key }) => `${kind} ${key}`);
  assertEquals(conflicts, ["missingTarget dagger", "missingTarget club"]);
});"#;
    assert_tests_pass(files, tests);
}

#[test]
fn a_mod_with_no_code_can_be_tested() {
    let home = Home::new();
    let manifest = json!({
        "id": "pack", "name": "Pack", "version": "1.0.0", "apiVersion": 1,
        "content": { "items.register": ["axe.json"] },
    });
    home.write("mods/pack/mod.json", manifest.to_string());
    home.write("mods/pack/axe.json", r#"{ "id": "axe", "damage": 7 }"#);
    let test =
        r#"test("axe", () => assertEquals(startMod().getContent("items.register")[0].damage, 7));"#;
    home.write("mods/pack/pack.test.ts", format!("{TEST_IMPORTS}\n{test}"));
    assert_mentions(&run_subcommand(&home, "test").success(), &["1 test passed"]);
}

#[test]
fn a_test_saves_and_loads() {
    let body = r#"
console.log(save.seed, save.previousVersion, save.keys().join());
ctx.on("monster.killed", () => save.set("kills", (save.get("kills") ?? 0) + 1));
ctx.on("command.typed", ({ text }) => {
  if (text === "roll") console.log(Math.random());
  if (text === "reset") save.delete("kills");
  if (text === "fill") for (let index = 0; ; index++) save.set(`key${index}`, "x".repeat(1000));
});"#;
    let tests = r#"
test("values", () => {
  const first = startMod({ seed: 7 });
  first.emit("monster.killed");
  first.emit("monster.killed");
  assertEquals([first.logs, first.save, first.storage], [["7 undefined "], { kills: 2 }, {}]);
  const second = startMod({ save: first.save, previousVersion: "0.9.0" });
  second.emit("monster.killed");
  assertEquals([second.logs, second.save], [["0 0.9.0 kills"], { kills: 3 }]);
  second.emit("command.typed", { text: "reset" });
  assertEquals(second.save, {});
  assertThrows(() => second.emit("command.typed", { text: "fill" }), "save.set: value: must fit");
});
test("seeds", () => {
  const [first, repeated, other] = [1, 1, 2].map((seed) => {
    const mod = startMod({ seed });
    mod.emit("command.typed", { text: "roll" });
    return mod.logs[1];
  });
  assert(first === repeated && first !== other);
});"#;
    assert_tests_pass(create_mod("tally", body), tests);
}

#[test]
fn a_test_scales_time_and_presses_keys() {
    let body = r#"
settings.register({ options: [{ kind: "key", id: "map", label: "Map", default: "M" }] });
ctx.on("input.pressed", ({ id }) => console.log(id, gameClock.now()));
const interval = gameClock.setInterval(() => console.log("game", gameClock.now(), performance.now()), 100);
gameClock.setTimeout(() => gameClock.clearInterval(interval), 250);
setTimeout(() => console.log("real", gameClock.now()), 500);"#;
    let tests = r#"
test("pause and fast-forward", () => {
  const mod = startMod();
  mod.advance(150);
  mod.setTimeScale(0);
  mod.advance(850);
  mod.setTimeScale(2);
  mod.advance(1000);
  assertEquals(mod.logs, ["game 100 100", "real 150", "game 200 1025"]);
  assertThrows(() => mod.setTimeScale(-1), "must be from 0 to 1000");
});
test("rebinding", () => {
  const mod = startMod();
  mod.pressKey("m");
  mod.advance(1);
  mod.emit("settings.changed", { options: { map: "F3" } });
  mod.pressKey("M");
  mod.advance(1);
  mod.pressKey("f3");
  assertEquals(mod.logs, ["map 0", "map 2"]);
});"#;
    assert_tests_pass(create_mod("clock", body), tests);
}

#[test]
fn check_types_rules_and_patches_and_locates_an_unsupported_construct() {
    let create_main = |body: &str| {
        let imports = r#"import { defineMod } from "@outrigger/sdk"; import "@outrigger/game";"#;
        let main = format!("{imports}\nexport default defineMod({{ setup(ctx) {{\n{body}\n}} }});");
        Home::new().with_mod(&Mod::new("typed", &main))
    };
    let valid = r#"const rule = ctx.rule("damage.taken", (hit, { isOn, factor }) => ({ amount: isOn ? hit.amount * factor : 0 }), { isOn: true, factor: 2 });
rule.update({ isOn: false });
ctx.patch("items.register", { id: "dagger", damage: 4 });"#;
    run_subcommand(&create_main(valid), "check").success();

    let mistyped = r#"ctx.rule("damage.taken", (hit) => ({ amount: hit.amount, kind: "fire" }));
ctx.rule("damage.taken", (_, { factor }) => ({ amount: factor }), { factor: 2 }).update({ factor: "2" });
ctx.patch("items.register", { damage: 4 });"#;
    let output = get_failure_output(run_subcommand(&create_main(mistyped), "check"));
    assert_mentions(&output, &["main.ts:4:", "main.ts:5:", "Found 3 errors"]);

    let captured = r#"const bonus: number = Date.now();
ctx.rule("damage.taken", (hit) => {
  // Neither this comment nor the type below is in the bundle.
  const base: number = hit.amount;

  return { amount: base + bonus };
});"#;
    let output = get_failure_output(run_subcommand(&create_main(captured), "check"));
    assert_mentions(
        &output,
        &[
            "ctx.rule: main.ts:8:27: ",
            "return { amount: base + bonus };",
        ],
    );
}

#[test]
fn a_replay_reproduces_the_save_its_seed_and_game_time() {
    let body = r#"
const seen = [save.seed, save.get("kills"), save.previousVersion, Math.random()];
ctx.rule("damage.taken", (hit) => ({ amount: hit.amount + 1 }));
ctx.on("monster.killed", () => save.set("kills", 41));
ctx.on("command.typed", () => gameClock.setTimeout(() => {
  throw new Error(`${seen} ${gameClock.now()} ${gameClock.now()}`);
}, 100));"#;
    let home = Home::new().with_mod(&create_mod("tally", body));
    let mut dungeon = Dungeon::start(&home);
    dungeon.control().new_save(12).unwrap();
    dungeon.emit("monster.killed", "");
    let exported = dungeon.control().export_save(TIMEOUT).unwrap();
    dungeon.control().load_save(&exported.data).unwrap();
    dungeon.control().set_time_scale(4.0).unwrap();
    dungeon.emit("command.typed", "");
    let fault = dungeon.sidecar.wait_fault("tally");
    assert_mentions(&fault.message, &[",41,1.2.3,0."]);

    let replay = run(home.command("outrigger").args(["replay", &fault.recording]));
    let expected = format!("Reproduced the fault: {}", fault.message);
    assert_mentions(&get_failure_output(replay), &[&expected]);
}

#[test]
fn a_recording_of_the_second_format_still_replays() {
    const TICKER: &str = r#"import { storage } from "@outrigger/sdk";
export default { setup() {
  const seen = [Math.random(), storage.keys().length];
  setInterval(() => {
    if (seen.push(performance.now(), Math.random()) > 6) throw new Error(`${seen}`);
  }, 5);
} };
"#;
    let home = Home::new().with_mod(&Mod::new("ticker", TICKER));
    home.write("old", include_bytes!("version_2.recording"));
    let arguments = ["replay", "old", "--mod", "mods/ticker"];
    let output = get_failure_output(run(home.command("outrigger").args(arguments)));
    let messages = output
        .lines()
        .filter_map(|line| line.split_once("threw Error: "));
    let [(_, recorded), (_, replayed)] = messages.collect::<Vec<_>>()[..] else {
        panic!("{output}");
    };
    assert_eq!(recorded, replayed);
}

#[test]
fn a_hooks_budget_replaces_the_handler_budgets_for_that_hook_only() {
    let body = r#"
const spin = () => { for (const end = performance.now() + 1500; performance.now() < end;) for (let index = 0; index < 1e6; index++); };
ctx.answer("level.generate", async () => {
  spin();
  await new Promise((resolve) => setTimeout(resolve, 1));
  spin();
  return { text: "caves" };
});
ctx.answer("loot.roll", () => { for (;;); });"#;
    let home = Home::new().with_mod(&create_mod("generator", body));
    let mut dungeon = Dungeon::start(&home);
    let result = dungeon.ask("level.generate", Duration::from_secs(30));
    assert_eq!(result.answers.len(), 1, "{result:?}");
    assert!(
        dungeon
            .ask("loot.roll", Duration::from_secs(30))
            .answers
            .is_empty()
    );
    let fault = dungeon.sidecar.wait_fault("generator");
    assert_mentions(&fault.message, &["(handler", "loot.roll"]);
}

#[test]
fn a_hook_that_exceeds_its_budget_is_stopped() {
    let body = r#"ctx.answer("level.generate", () => { for (;;); });"#;
    let files = create_mod("generator", body).file(
        "main.test.ts",
        format!(r#"{TEST_IMPORTS} test("spins", () => startMod().ask("level.generate"));"#),
    );
    let home = Home::new().with_mod(&files);
    let contract = std::fs::read_to_string(get_contract_path()).unwrap();
    home.write(
        "short.proto",
        contract.replace("budget_ms: 30000", "budget_ms: 300"),
    );
    let finished = run(home
        .command("outrigger")
        .args(["test", "mods", "--game", "short.proto"]));
    assert_mentions(
        &get_failure_output(finished),
        &["after 300 ms", "budget_ms"],
    );
}
