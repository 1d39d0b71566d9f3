//! The LÖVE game, on a virtual display.

mod gameplay;

use std::cell::Cell;
use std::path::PathBuf;
use std::process::Command;

use harness::os::{self, Signal};
use harness::v1::game_client::GameClient;
use harness::v1::{self, ModState};
use harness::{Home, Mod, Process, Role, Server, answer, repository, run, wait_for, wait_until};

use super::{command, library, patient};

const WITNESS: &str = r##"
ctx.on("wave.started", ({ number }) => report("wave", number));
ctx.on("frame.played", ({ number }) => report("frame", number));
ctx.on("item.dropped", ({ kind }) => report("loot", kind));
ctx.on("run.ended", () => report("sunk"));
const fields = ["a", "b", "c"].map((key) => ({ label: key.repeat(64), source: { kind: "value", key } }));
values.set("a", 1e300);
values.set("b", "\0\n%s 🐦");
values.set("rows", [{ id: 7, cells: ["seven", 7.5] }, { cells: ["\n"] }]);
values.set("points", Array.from({ length: 3000 }, (_, x) => ({ x, y: Math.sin(x / 300) })));
ctx.on("ui.action", ({ id, row }) => report("click", [id, row]));
const series = [{ label: "Points", value: "points" }];
tabs.register({ id: "odd", title: "Odd %d 🐦\n", order: 0, panels: [
  { kind: "table", title: "Table", value: "rows", action: "pick", columns: [{ label: "A" }, { label: "B" }] },
  { kind: "buttons", buttons: [{ id: "go", label: "Go" }] },
  { kind: "plot", title: "Plot", style: "scatter", series },
  { kind: "plot", title: "Plot", style: "histogram", series },
  { kind: "radar", title: "Radar", max: 1, fields },
  { kind: "bars", title: "Bars", max: 1, fields },
  { kind: "timeline", title: "Timeline", series: fields.slice(1) },
  { kind: "text", text: "\\u0000\"".repeat(30) },
] });
stage.draw([
  { kind: "rect", x: 0, y: 0, width: 0, height: 1, color: "#ffffff10" },
  { kind: "line", x1: 0, y1: 0, x2: 0, y2: 0 },
  { kind: "text", x: 1, y: 1, text: "\0🐦", fadeMs: 1 },
]);"##;

/// It never leaves its first hit, so the game's hooks wait for it in vain.
const HANGER: &str = r#"
ctx.answer("loot.roll", () => ({ kind: "heart" }));
ctx.on("enemy.hit", () => { report("hanging"); for (;;); });"#;

fn arena() -> PathBuf {
    repository().join("game-client/arena")
}

/// Fields drop in order, so the game ends before its display does.
struct Screen {
    game: Server,
    display: String,
    /// The display's pixels, in the format of `xwd`.
    framebuffer: PathBuf,
    sunk: Cell<usize>,
    _xvfb: Xvfb,
}

/// Killed outright, it would leave its socket behind.
struct Xvfb(Process);

impl Drop for Xvfb {
    fn drop(&mut self) {
        self.0.signal(Signal::TERM);
        os::wait_gone(&[self.0.pid()]);
    }
}

impl Screen {
    /// Starts Arena with the mods of `home` and these of its examples.
    fn open(home: &Home, examples: &[&str]) -> Self {
        let flags = "-displayfd 1 -screen 0 1120x720x24 -nolisten tcp -noreset".split(' ');
        let xvfb = Xvfb(Process::spawn(
            (Command::new("Xvfb").args(flags).arg("-fbdir")).arg(home.path("")),
        ));
        let number = wait_for("a display", || xvfb.0.stdout().trim().parse::<u32>().ok());
        let display = format!(":{number}");
        let mut love = command(home, "love");
        love.env("DISPLAY", &display).env("SDL_VIDEODRIVER", "x11");
        love.env("OUTRIGGER_LIBRARY", library()).arg(arena());
        love.env("ALSOFT_DRIVERS", "null").args(["--mods", "mods"]);
        for id in examples {
            love.arg("--mods").arg(arena().join("mods").join(id));
        }
        love.args(["--run-dir", "run", "--budgets", &patient().to_string()]);
        Self {
            game: Server::start(&mut love, Role::Game, &home.path("run")),
            display,
            framebuffer: home.path("Xvfb_screen0"),
            sunk: Cell::new(0),
            _xvfb: xvfb,
        }
    }

    fn input(&self, actions: &str) {
        let mut xdotool = Command::new("xdotool");
        xdotool.args("search --sync --name ^Arena$ windowfocus --sync".split(' '));
        run(xdotool
            .args(actions.split(' '))
            .env("DISPLAY", &self.display))
        .success();
    }

    /// Presses Enter once the mods are ready, as the game requires.
    fn start_run(&self) {
        self.game
            .wait_game("the mods to be ready", |state| state.ready);
        let wave_count = self.game.reports("witness", "wave").len();
        // The window may show that state a frame later.
        self.input("sleep 1 key Return");
        self.game.wait_reports("witness", "wave", wave_count + 1);
    }

    /// Counts the pixels of exactly this color in the lagoon, from `first_row` down.
    fn count_pixels(&self, [red, green, blue]: [u8; 3], first_row: usize) -> usize {
        let image = std::fs::read(&self.framebuffer).unwrap();
        let rows = image[image.len() - 1120 * 720 * 4..].chunks(1120 * 4);
        let pixels = rows.skip(first_row).flat_map(|row| row.chunks(4).take(720));
        pixels
            .filter(|pixel| pixel[..3] == [blue, green, red])
            .count()
    }

    fn wait_more(&self, name: &str, count: usize) {
        let so_far = self.game.reports("witness", name).len();
        wait_until(&format!("{count} more of {name}"), || {
            // Nobody paddles, so a slow test outlasts the canoe.
            let sunk = self.game.reports("witness", "sunk").len();
            if self.sunk.replace(sunk) < sunk {
                self.input("key Return");
            }
            self.game.reports("witness", name).len() >= so_far + count
        });
    }
}

#[test]
#[ignore = "make test-engines"]
fn frames_go_on_while_a_mod_hangs_in_mid_fight() {
    let witness = Mod::setup("witness", WITNESS).manifest("permissions", ["stage"]);
    let home = Home::new().with_mod(&witness);
    let home = home.with_mod(&Mod::setup("hanger", HANGER));
    let examples = ["damage-meter", "fair-loot", "gulls", "stuck-anchor"];
    let screen = Screen::open(&home, &examples);
    let game = &screen.game;
    for id in examples.iter().chain(&["witness"]) {
        game.wait_running(id);
    }
    let hanger = game.wait_running("hanger").pid;
    let mut client = GameClient::new(game.connect(Role::Game));
    let grant = v1::ModUpdate {
        mod_id: "witness".into(),
        permissions: [("stage".into(), true)].into(),
        ..Default::default()
    };
    answer(client.update_mod(grant)).unwrap();

    // The switch in the first card of the Mods tab that lets the damage meter draw.
    wait_for("the player's click to count", || {
        let state = answer(client.get_state(v1::GameStateRequest {})).unwrap();
        let is_granted = state.mods[0].permissions.get("stage") == Some(&true);
        is_granted.then_some(()).or_else(|| {
            screen.input("mousemove 1074 127 click 1 sleep 2");
            None
        })
    });
    screen.start_run();
    game.report("hanger", "hanging");
    screen.wait_more("frame", 30);
    screen.wait_more("loot", 1);
    assert_eq!(game.mod_info("hanger").pid, hanger);

    // An error in any tab, or in showing the fault, would stop the frames.
    os::signal(hanger, Signal::KILL);
    game.wait_fault("hanger");
    for _ in 0..5 {
        screen.wait_more("frame", 5);
        screen.input("key Tab");
    }
    // The first row of the witness's table, in the third tab.
    let click = wait_for("the mod to hear a click", || {
        screen.input("mousemove 925 30 click 1 sleep 0.5 mousemove 800 124 click 1");
        game.reports("witness", "click").pop()
    });
    assert_eq!(click, serde_json::json!(["pick", 7]));
    screen.wait_more("frame", 5);
    for id in examples {
        let info = game.mod_info(id);
        assert_eq!((info.state(), info.fault), (ModState::Running, None));
    }
    let family = os::family(game.pid());
    game.signal(Signal::TERM);
    game.finish().success();
    os::wait_gone(&family);
}

#[test]
fn the_example_mods_fit_the_contract_and_pass_their_tests() {
    let home = Home::new();
    let mut copy = home.foreign_command("cp");
    run(copy.arg("-R").arg(arena().join("mods")).arg(".")).success();
    let create_command = |subcommand, directory: &str| {
        let mut command = home.command("outrigger");
        command.args([subcommand, directory, "--game"]);
        command.arg(arena().join("arena.proto"));
        command
    };
    let base_content = arena().join("base-content.json");
    let report = run(create_command("check", "mods")
        .arg("--base")
        .arg(base_content))
    .success();
    harness::assert_mentions(&report, &["Crab", "kraken-pack", "rebalance"]);
    for id in [
        "double-damage",
        "extra-barbs",
        "kraken-pack",
        "kraken-tactics",
        "rebalance",
        "run-tally",
        "sonar",
    ] {
        run(&mut create_command("test", &format!("mods/{id}"))).success();
    }
}
