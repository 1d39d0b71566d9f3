//! Breakpoints, set by a client of the DevTools protocol.

use std::process::Command;
use std::thread;
use std::time::Duration;

use harness::{Home, Mod, Process, assert_mentions, program, repository, wait_for};
use serde_json::json;

use super::dev::dev;
use super::{command, findings};

/// The types make the lines of the TypeScript differ from those that run.
const MAIN: &str = r#"import { defineMod, type PlayEnd } from "@outrigger/sdk";
interface Tally {
  misses: number;
}
export default defineMod({ setup(ctx) {
  const tally: Tally = { misses: 10 };
  ctx.on("play.end", (end: PlayEnd) => {
    tally.misses += end.misses;
    console.log("total", tally.misses);
    if (tally.misses > 100) throw new Error("too many");
  });
} });
"#;

fn address(debugged: &Process) -> String {
    wait_for("the debugger's address", || {
        let output = debugged.stdout();
        let rest = output.split_once("debugger at ")?.1;
        Some(rest.split_once(": ")?.0.to_owned())
    })
}

/// Breaks at a line of `main.ts`, and stays there until the home has a file named `resume`.
pub fn attach(home: &Home, debugged: &Process, line: u32) -> Process {
    run_client(
        home,
        debugged,
        "client.ts",
        &[&line.to_string(), "tally.misses"],
    )
}

/// Runs a script with the debugger's address, `arguments`, and the path of the file `resume`.
pub fn run_client(home: &Home, debugged: &Process, script: &str, arguments: &[&str]) -> Process {
    let address = address(debugged);
    let mut client = Command::new(program("deno"));
    client
        .env("DENO_NO_UPDATE_CHECK", "1")
        .env("DENO_DIR", home.path("client"));
    client.args([
        "run",
        "--no-config",
        "--allow-read",
        "--allow-net=127.0.0.1",
    ]);
    client.arg(repository().join("integration-tests/debugger").join(script));
    Process::spawn(client.arg(address).args(arguments).arg(home.path("resume")))
}

#[test]
fn a_mod_stands_at_a_breakpoint_while_the_game_and_other_mods_run_on() {
    let other = Mod::setup(
        "other",
        r#"ctx.on("chart.selected", ({ chartId }) => report("chart", chartId));"#,
    );
    let home = Home::new().with_mod(&Mod::new("a", MAIN)).with_mod(&other);
    let dev = dev(&home, "mods --inspect=0 --mod a --budget handlerWallMs=200");
    let before = dev.wait_running("a");
    assert_eq!(before.walls, dev.wait_running("other").walls);
    #[cfg(unix)]
    assert!(harness::os::status(before.pid, "Seccomp").is_some_and(|mode| mode.trim() == "2"));

    let client = attach(&home, &dev, 9);
    client.wait_log(&["breakpoint set"]);
    client.wait_log(&["console between events", "pause in a handler"]);
    dev.emit("a", "play.end", json!({ "misses": 5 }));
    client.wait_log(&["paused at main.ts:9 with 15"]);
    dev.select(2);
    dev.wait_log(&["[other] chart 2"]);
    // Well past the budget that would have stopped it.
    thread::sleep(Duration::from_secs(1));
    home.write("resume", "");
    dev.wait_log(&["[a] total 15"]);
    let after = dev.mod_info("a");
    assert_eq!((after.pid, after.fault), (before.pid, None));

    // A save ends the session, and the same address leads to the new worker.
    home.install(&Mod::new("a", &MAIN.replace("misses: 10", "misses: 20")));
    client.finish().success();
    dev.wait_log(&["reloaded a"]);
    let client = attach(&home, &dev, 9);
    client.wait_log(&["breakpoint set"]);
    dev.emit("a", "play.end", json!({ "misses": 5 }));
    client.wait_log(&["paused at main.ts:9 with 25"]);
}

#[cfg(unix)]
#[test]
fn only_its_own_user_finds_the_way_to_a_debugged_mod() {
    use std::os::unix::process::CommandExt;

    const NOBODY: u32 = 65534;
    let home = Home::new().with_mod(&Mod::new("a", MAIN));
    let dev = dev(&home, "mods/a --no-game --inspect=0");
    let worker = dev.wait_running("a").pid;
    let list = |address: &str, host: &str| {
        let script = r#"exec 3<>"/dev/tcp/${0/://}"
            printf 'GET /json/list HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n' "$1" >&3
            cat <&3"#;
        let mut client = Command::new("bash");
        client.current_dir("/").args(["-c", script, address, host]);
        client
    };
    let public = address(&dev);
    let ask = |mut client: Command| harness::run(&mut client).success();
    assert_mentions(&ask(list(&public, "localhost")), &["200 OK", "ws://"]);
    assert_mentions(&ask(list(&public, "game.example")), &["403"]);

    let arguments = std::fs::read_to_string(format!("/proc/{worker}/cmdline")).unwrap();
    let mut arguments = arguments.split('\0');
    let direct = arguments.find_map(|argument| argument.strip_prefix("--inspect="));
    assert_mentions(&ask(list(direct.unwrap(), "localhost")), &["404"]);

    // Only root can act as another user.
    if rustix::process::geteuid().is_root() {
        let mut stranger = list(&public, "localhost");
        stranger.uid(NOBODY);
        assert_mentions(&ask(stranger), &["403", "Only the user"]);
    }
}

#[test]
fn setup_and_a_recorded_fault_can_be_stepped_through() {
    let home = Home::new().with_mod(&Mod::new("a", MAIN));
    home.write("resume", "");
    let dev = dev(&home, "mods/a --no-game --inspect-brk=0");
    attach(&home, &dev, 7).wait_log(&["paused at main.ts:7 with 10"]);
    dev.wait_running("a");
    dev.emit("a", "play.end", json!({ "misses": 91 }));
    let fault = dev.wait_fault("a");
    assert!(fault.location.starts_with("main.ts:10:"), "{fault:?}");
    drop(dev);

    let replay = Process::spawn(&mut command(
        &home,
        &format!("replay {} --inspect=0", fault.recording),
    ));
    let client = attach(&home, &replay, 9);
    client.wait_log(&["paused at main.ts:9 with 101"]);
    assert_mentions(&findings(replay.finish()), &["Reproduced the fault"]);
}
