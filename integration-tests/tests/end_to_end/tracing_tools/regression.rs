//! `serve --record`, and the comparison of a replay's output.

use harness::os::Signal;
use harness::v1::sidecar_message::Message;
use harness::{Finished, Home, assert_mentions, run};
use serde_json::json;

use super::{Mine, create_mod, launch_sidecar};

/// Its output depends on events, answers, timers, the clock and the random seed.
const MINER: &str = r#"
tools.register({ id: "pick", power: 1 });
setInterval(() => chat.say({ text: `${performance.now()}` }), 20);
ctx.on("ore.found", async ({ text }) => {
  chat.say({ text: `found ${text}` });
  const { kilograms } = await cart.weigh({ text });
  chat.say({ text: `${kilograms * 2} coins` });
  chat.say({ text: `${Math.random()} ${Date.now()}` });
});
ctx.answer("vein.roll", () => ({ kilograms: 5 }));"#;

fn run_replay(home: &Home, arguments: &[&str]) -> Finished {
    run(home.command("outrigger").arg("replay").args(arguments))
}

fn stop_sidecar(mine: &Mine) {
    mine.signal(Signal::INT);
    mine.finish().success();
}

#[test]
fn a_replay_shows_the_first_difference_of_each_kind_of_output() {
    let home = Home::new().with_mod(&create_mod("miner", MINER));
    home.install(&create_mod("bystander", ""));
    let mine = Mine::start(&home, &["--record", "recordings"]);
    mine.answer_weight(4);
    mine.emit_ore("tin");
    mine.emit_ore("gold");
    // The first hook follows the events, and the second the answers to their queries.
    mine.ask_vein("", 50_000);
    mine.ask_vein("", 50_000);
    stop_sidecar(&mine);
    let output = run_replay(&home, &["recordings"]).success();
    assert_mentions(
        &output,
        &["is the same as the recorded", "2 recordings: 0 failed"],
    );

    let replay_edited = |from: &str, to: &str, arguments: &[&str]| {
        assert!(MINER.contains(from), "{from}");
        home.install(&create_mod("miner", &MINER.replace(from, to)));
        run_replay(
            &home,
            &[&["recordings", "--mod", "mods/miner"], arguments].concat(),
        )
    };
    // Neither the order of an object's keys nor the log is behaviour.
    let harmless = r#"{ power: 1, id: "pick" }); console.log("debug");"#;
    let output = replay_edited(r#"{ id: "pick", power: 1 });"#, harmless, &[]).success();
    assert_mentions(&output, &["have changed", "1 recording: 0 failed"]);

    #[rustfmt::skip]
    let cases: [(_, _, &[&str]); 5] = [
        ("power: 1", "power: 2", &[", setup", "power was 1, and is now 2"]),
        ("* 2", "* 3", &["the answer to a query", r#"recorded: chat.say {"text":"8 coins"}"#, r#"replayed: chat.say {"text":"12 coins"}"#]),
        ("`found ${text}`", r#"`found ${text.replace("gold", "\x1b[2J")}`"#, &[r#"text was "found gold", and is now "found \u001b[2J""#]),
        ("kilograms: 5", "kilograms: 6", &["the hook vein.roll", "the answer to vein.roll", "kilograms was 5, and is now 6"]),
        ("chat.say({ text: `${Math", "void ({ text: `${Math", &["replayed: "]),
    ];
    for (from, to, expected) in cases {
        let finished = replay_edited(from, to, &[]);
        assert_eq!(finished.code, Some(1), "{to}: {finished:?}");
        assert_mentions(&finished.stdout, expected);
        assert_eq!(finished.stdout.matches("The output differs").count(), 1);
        assert!(!finished.stdout.contains("No fault"), "{finished:?}");
    }
    replay_edited("* 2", "* 3", &["--ignore-output"]).success();
}

#[test]
fn a_fix_for_a_recorded_fault_passes_although_it_changes_the_output() {
    let create_version = |greeting: &str, statement: &str| {
        let body = format!(
            r#"chat.say({{ text: "{greeting}" }}); ctx.on("ore.found", () => {{ {statement} }});"#
        );
        create_mod("brittle", &body)
    };
    let home = Home::new().with_mod(&create_version("old", "throw new Error('no');"));
    let mine = Mine::start(&home, &["--record"]);
    mine.emit_ore("");
    let recording = mine.wait_fault("brittle").recording;
    drop(mine);
    assert_eq!(run_replay(&home, &[&recording]).code, Some(1));
    home.install(&create_version("new", ""));
    let output = run_replay(&home, &[&recording]).success();
    assert_mentions(&output, &[r#"text was "old", and is now "new""#, "Fixed"]);
}

#[test]
fn the_newest_recording_is_the_games_and_not_the_idle_run_after_it() {
    let body = r#"ctx.on("ore.found", ({ text }) => report("found", text));"#;
    let home = Home::new().with_mod(&create_mod("miner", body));
    let mine = Mine::start(&home, &["--record"]);
    let (session, received) = mine.attach(1).unwrap();
    received.wait("a commit", |it| {
        matches!(it.message, Some(Message::Commit(_)))
    });
    mine.emit_ore("tin");
    assert_eq!(mine.report("miner", "found"), json!("tin"));
    drop(session);
    mine.wait_log(&["recorded its run"]);
    mine.wait_running("miner");
    stop_sidecar(&mine);
    assert_eq!(mine.stderr().matches("recorded its run").count(), 1);
    assert_mentions(&run_replay(&home, &[]).success(), &[r#"found "tin""#]);
}

#[test]
fn a_directory_that_is_unusable_or_has_no_recording_is_an_error() {
    let home = Home::new();
    home.write("file", "");
    let error = launch_sidecar(&home, &["--record", "file"]).run().failure();
    assert_mentions(&error, &["--record: cannot write to file"]);
    assert_mentions(
        &run_replay(&home, &["mods"]).failure(),
        &["mods has no recording"],
    );
}
