//! `outrigger test` and the SDK's test helpers.

use harness::{Finished, Home, Mod, assert_mentions};
use serde_json::json;

use super::{findings, outrigger};

const SUBJECT: &str = r##"
settings.register({ options: [{ kind: "toggle", id: "loud", label: "Loud", default: false }] });
ratings.register({ id: "size", name: "Size", columns: [{ id: "ms", label: "Ms" }], compute: (chart) => ({ ms: chart.durationMs }) });
textTab("first");
values.set("dice", Math.random());
setInterval(() => values.set("at", Date.now()), 1000);
ctx.on("settings.changed", () => values.set("loud", `${settings.get("loud")}`));
ctx.on("chart.selected", ({ chartId }) => {
  console.log(game.song.title, game.song.peakNps, game.notes.map((note) => note.kind).join());
  values.set("asked", [1, 2, 3].map((offset) => leaderboard.query({ chartId, offset }) ?? -1));
  metron.performance({ chartId, calculator: "osu", accuracy: 90 });
});
ctx.on("leaderboard.result", (result) => console.log(result.requestId, result.total, result.entries[0].rank));
ctx.on("metron.performanceResult", (result) => values.set("pp", result.performance));
ctx.on("play.end", () => {
  storage.set("hits", game.hits.map((hit) => hit.seq));
  stage.draw([{ kind: "text", x: 0, y: 0, text: "end" }]);
});
ctx.on("storage.saved", ({ writeId }) => values.set("saved", writeId));
ctx.on("library.chartAdd", () => { console.log("about to fail"); values.set("long", "x".repeat(65)); });
ctx.on("library.chartsAdded", () => { for (;;); });
"##;

fn run_tests(tests: &str, flags: &str) -> Finished {
    let import = r#"import { assert, assertClose, assertEquals, assertThrows, startMod, test } from "@outrigger/sdk/testing";"#;
    let subject = Mod::setup("subject", SUBJECT)
        .manifest("permissions", json!(["stage"]))
        .file("tests/main.test.ts", format!("{import}\n{tests}"));
    outrigger(
        &Home::new().with_mod(&subject),
        &format!("test mods/subject{flags}"),
    )
}

#[test]
fn a_test_plays_every_part_of_the_game() {
    let tests = r#"
test("time, chance and options", () => {
  const mod = startMod({ now: 5000, options: { loud: true } });
  assertEquals(mod.tabs, [{ id: "first", title: "first", order: 0, panels: [{ kind: "text", text: "first" }] }]);
  mod.advance(999);
  assertEquals(mod.values.at, undefined);
  mod.advance(2500);
  assertEquals(mod.calls("values.set").filter(({ key }) => key === "at").map(({ value }) => value), [6000, 7000, 8000]);
  mod.emit("settings.changed", { rate: 1.5 });
  assertEquals(mod.values.loud, "true");
  mod.emit("settings.changed", { options: { loud: false } });
  assertEquals(mod.values.loud, "false");
  assertEquals(startMod().values.dice, mod.values.dice);
  assert(startMod({ seed: 1 }).values.dice !== mod.values.dice);
});
test("charts, answers and storage", () => {
  const mod = startMod();
  const chart = { title: "Reef", notes: [{ timeMs: 1500, endMs: 2000 }, { timeMs: 0 }, { timeMs: 10 }] };
  mod.select(chart);
  assertEquals(mod.values.asked, [1, 2, -1]);
  mod.answerLeaderboard({ entries: [{}] });
  mod.answerLeaderboard({ total: 9, entries: [{}] });
  assertThrows(() => mod.answerLeaderboard(), "no leaderboard.read or leaderboard.query");
  assertEquals(mod.logs, ["Reef 2 tap,tap,hold", "1 2 2", "2 9 3"]);
  mod.answerPerformance({ performance: 12.5 });
  assertClose(mod.values.pp, 12.5);
  assertEquals(mod.rate("size", chart, 2), { ms: 1000 });
  mod.emit("game.hit");
  mod.emit("game.hit");
  mod.emit("play.end");
  assertEquals([mod.storage, mod.values.saved, mod.stage[0].text], [{ hits: [1, 2] }, 1, "end"]);
});
test("the validators and budgets are real", () => {
  const mod = startMod();
  assertThrows(() => mod.emit("chart.selcted"), 'did you mean "chart.selected"');
  assertThrows(() => mod.emit("game.hit", { offsetMs: NaN }), "offsetMs");
  assertThrows(() => mod.emit("library.chartsAdded"), "handlerCpuMs");
  assertThrows(() => mod.emit("play.end"), "handlerCpuMs");
  assertThrows(() => startMod({ options: { lound: true } }), "lound");
});
test("a test is walled in too", () => assertThrows(() => Deno.readTextFileSync("../../outside"), "NotCapable"));
"#;
    assert_mentions(
        &run_tests(tests, "").success(),
        &["4 tests passed, 0 failed"],
    );
}

#[test]
fn each_way_to_fail_is_reported_and_the_rest_run_on() {
    let tests = r#"test("differs", () => assertEquals({ a: [1, 2] }, { a: [1, 3] }));
test("faults", () => startMod().emit("library.chartAdd"));
test("never ends", () => new Promise(() => {}));
test("forgets to await", () => void Promise.reject(new Error("lost")));
test("extra key", () => assertEquals({ a: 1, b: 2 }, { a: 1 }));
test("other map", () => assertEquals(new Map([[1, 2]]), new Map([[1, 3]])));
test("too far", () => assertClose(1.1, 1));
test("does not throw", () => assertThrows(() => {}));
test("passes", () => console.log("\x1b[2J", { seen: true }));
"#;
    let report = findings(run_tests(tests, ""));
    let parts = [
        "at .a[1]: expected 3, got 2",
        "mods/subject/tests/main.test.ts:2:",
        "2 | test(\"differs\"",
        "subject 1.2.3 threw TypeError: values.set",
        "about to fail",
        "nothing will settle",
        "Error: lost",
        "\\u{1b}[2J { seen: true }",
        "1 test passed, 8 failed",
    ];
    assert_mentions(&report, &parts);
    assert_mentions(
        &run_tests(tests, " --filter passes").success(),
        &["1 test passed, 0 failed"],
    );
}

#[test]
fn a_file_that_runs_no_test_is_no_success() {
    assert_mentions(&findings(run_tests("", "")), &["there is no test"]);
    assert_mentions(&findings(run_tests("let = = 1;", "")), &["main.test.ts:2:"]);
    let exits = r#"test("exits", () => Deno.exit(0));"#;
    assert_mentions(&findings(run_tests(exits, "")), &["FAILED  exits"]);
}

#[test]
fn a_test_answers_what_a_mod_reads() {
    let reader = Mod::setup(
        "reader",
        r#"ctx.on("chart.selected", async ({ chartId }) => {
          const { entries: [best], total } = await leaderboard.read({ chartId });
          const { title, notes } = await library.chart({ chartId: 7 });
          const [{ charts }, { plays }] = await Promise.all([library.charts(), library.plays()]);
          const { performance } = await metron.score({ chartId, tiers: best.tiers });
          const hits = await library.hits({ replayId: best.replayId }).catch((error) => error.message);
          console.log(total, best.rank, title, notes[0].kind, charts[0].plays, plays[0].chartId, performance, hits);
        });"#,
    );
    let tests = r#"import { assertEquals, startMod, test } from "@outrigger/sdk/testing";
test("reads", () => {
  const mod = startMod();
  mod.select();
  mod.answerLeaderboard({ entries: [{ replayId: 5, tiers: [{ name: "Best", count: 3 }] }] });
  mod.answerChart({ title: "Seven", notes: [{ timeMs: 0, endMs: 9 }] });
  mod.answer("library.charts", { charts: [{ plays: 4 }] });
  mod.answer("library.plays", { plays: [{ chartId: 8 }] });
  mod.answer("metron.score", { performance: 1.5 });
  mod.refuse("library.hits", "gone");
  assertEquals(mod.calls("metron.score"), [{ chartId: 1, tiers: [3], rate: 1 }]);
  assertEquals(mod.logs, ["1 1 Seven hold 4 8 1.5 library.hits: gone"]);
});"#;
    let home = Home::new().with_mod(&reader.file("main.test.ts", tests));
    assert_mentions(
        &outrigger(&home, "test mods/reader").success(),
        &["1 test passed"],
    );
}

#[test]
fn the_examples_pass_their_own_tests() {
    let examples = harness::repository().join("sdk-ts/examples");
    let report = harness::run(Home::new().command("outrigger").arg("test").arg(examples));
    assert_mentions(&report.success(), &["10 tests passed, 0 failed"]);
}
