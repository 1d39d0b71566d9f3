//! What is particular to `outrigger-game serve` and `demo`.

use std::net::TcpListener;

use harness::os::{self, Signal};
use harness::{Home, Mod, answer, assert_mentions, run, v1};
use tonic::Code;

#[test]
fn the_demo_reports_a_ranking_a_tab_and_a_survived_fault_and_leaves_nothing() {
    let home = Home::new();
    let temporary = home.path("t");
    std::fs::create_dir(&temporary).unwrap();
    let mut demo = home.command("outrigger-game");
    let report = run(demo.arg("demo").env("TMPDIR", &temporary)).success();
    assert_mentions(
        &report,
        &[
            "Metronome Bot",
            "skill-radar/skills",
            "Stream",
            "Fault: ",
            "ran on untouched",
        ],
    );
    assert_eq!(temporary.read_dir().unwrap().count(), 0);
}

#[test]
fn the_game_ends_cleanly_at_end_of_input_and_on_a_signal() {
    let home = Home::new().with_library().with_mod(&Mod::setup("idle", ""));
    let mut serve = home.game_command("serve");
    let game = harness::Process::spawn(serve.arg("--exit-on-eof"));
    game.close_stdin();
    game.finish().success();

    let game = home.game().start();
    game.wait_running("idle");
    let family = os::family(game.pid());
    game.play(1, 0.25);
    game.signal(Signal::TERM);
    game.finish().success();
    os::wait_gone(&family);
}

#[test]
fn the_screen_is_refused_a_public_address_or_a_port_in_use() {
    let home = Home::new();
    let public = home.game().args(&["--http", "0.0.0.0:0"]).run();
    assert_eq!(public.code, Some(2));
    assert_mentions(&public.stderr, &["loopback"]);

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let refusal = home.game().args(&["--http", &address]).run().failure();
    assert_mentions(&refusal, &[&address, "try another port"]);
}

#[test]
fn a_new_play_abandons_the_one_before_and_only_a_finished_one_is_recorded() {
    let home = Home::new().with_library().with_mod(&Mod::setup(
        "watcher",
        r#"ctx.on("play.start", () => report("events", "start"));
        ctx.on("play.end", (end) => report("events", end.abandoned ? "abandoned" : "finished"));"#,
    ));
    let game = home.game().start();
    game.wait_running("watcher");
    let before = game.ranking(1)["total"].as_u64().unwrap();
    let play = |bot: &str, speed: f64, wait: bool| {
        let request = v1::PlayRequest {
            chart_id: 1,
            bot: bot.into(),
            speed: Some(speed),
            wait,
            error_ms: Some(0.0),
            replay_id: 0,
        };
        answer(game.game_client().play(request)).unwrap()
    };
    play("Slow Bot", 0.25, false);
    let played = play("Quick Bot", 1000.0, true);

    assert_eq!(
        game.wait_reports("watcher", "events", 4),
        ["start", "abandoned", "start", "finished"]
    );
    let ranking = game.ranking(1);
    assert_eq!(ranking["total"], before + 1);
    assert_eq!(ranking["entries"][0]["replayId"], played.replay_id);
    assert_eq!(played.accuracy, 100.0);
}

#[test]
fn a_play_that_cannot_be_is_refused_and_leaves_the_running_one_alone() {
    let home = Home::new().with_library();
    let game = home.game().start();
    let running = game.play(1, 0.25);
    let refusals = [
        (0, 0, "", Code::NotFound, "no chart is selected"),
        (999, 0, "Lost Bot", Code::NotFound, "999"),
        (0, 12345, "", Code::NotFound, "12345"),
        (999, running.replay_id, "", Code::NotFound, "is of chart 1"),
        (
            1,
            running.replay_id,
            "Twin Bot",
            Code::InvalidArgument,
            "replayId",
        ),
    ];
    for (chart_id, replay_id, bot, code, words) in refusals {
        let request = v1::PlayRequest {
            chart_id,
            replay_id,
            bot: bot.into(),
            ..Default::default()
        };
        let refusal = answer(game.game_client().play(request)).unwrap_err();
        assert_eq!(refusal.code(), code, "{refusal}");
        assert_mentions(refusal.message(), &[words]);
    }
    game.wait_game("the playback", |state| state.playing.is_some());
}
