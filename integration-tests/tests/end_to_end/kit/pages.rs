//! Follows the modder's and the tester's pages, block by block.
//!
//! | Fence | Meaning |
//! | --- | --- |
//! | `sh` | Runs, and must succeed; with `fails`, must exit with 1 |
//! | `sh background` | Keeps running; with `replaces`, after Ctrl-C for those before it |
//! | `text` | Each line must be printed, with `…` for anything |
//! | any with `file=PATH` | Is saved there; with `line=N`, as that line |

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

use harness::{Home, Process, assert_mentions, program, repository, run, wait_until};
use rustix::process::{Pid, Signal, kill_process_group};

use super::outrigger;

#[test]
fn the_tutorial_works() {
    assert_eq!(follow("writing-mods.md", &Home::new()), "");
}

#[test]
fn the_game_developers_tutorial_works() {
    assert_eq!(follow("tutorial.md", &Home::new()), "");
}

#[test]
fn the_services_page_works() {
    assert_eq!(follow("services.md", &Home::new()), "");
}

#[test]
fn the_contracts_page_works() {
    assert_eq!(follow("contract.md", &Home::new()), "");
}

#[test]
fn the_grpcurl_recipes_work() {
    assert_eq!(follow("grpcurl.md", &Home::new()), "");
}

#[test]
fn the_reference_is_complete_and_its_examples_pass_the_check() {
    let home = Home::new();
    let snippets = follow("api.md", &home) + &follow("rhythm-api.md", &home);
    let read = |path| fs::read_to_string(repository().join(path)).unwrap();
    let (page, api, contract) = (
        read("docs/api.md") + &read("docs/rhythm-api.md") + &read("docs/progression.md"),
        read("sdk-ts/src/api.ts") + &read("sdk-ts/src/kits/rhythm.ts"),
        read("sdk-ts/src/contract.ts"),
    );
    let exports = api
        .lines()
        .filter_map(|line| line.strip_prefix("export const ")?.split(' ').next());
    let exports: Vec<_> = exports.collect();
    for name in &exports {
        assert_mentions(&snippets, &[&format!("{name}.")]);
    }
    let events = contract
        .split_once("interface Events")
        .unwrap()
        .1
        .split_once("\n}")
        .unwrap()
        .0;
    for event in events
        .lines()
        .filter_map(|line| line.trim().strip_prefix('"')?.split('"').next())
    {
        assert_mentions(&page, &[&format!("`{event}`")]);
    }
    let import = format!(
        "import {{ coalesce, defineMod, {} }} from '@outrigger/sdk';",
        exports.join(", ")
    );
    home.write(
        "reference/main.ts",
        format!("{import}\nexport default defineMod({{ setup(ctx) {{\n{snippets}}} }});"),
    );
    outrigger(&home, "check reference").success();
}

/// Gives the blocks that are only shown.
fn follow(page: &str, home: &Home) -> String {
    let text = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let (mut output, mut shown) = (String::new(), String::new());
    let mut running: Vec<Background> = Vec::new();
    home.write("shell-state", "");
    for block in text.split("```").skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').unwrap();
        let words: Vec<_> = fence.split(' ').collect();
        match words[..] {
            ["sh", "background", ..] => {
                if words.contains(&"replaces") {
                    running.drain(..).rev().for_each(Background::stop);
                }
                // What follows must wait for this command, and not match an earlier one's lines.
                output.clear();
                // The usual port may be in use.
                let mut command = shell(home, &body.replace("--inspect", "--inspect=0"));
                running.push(Background(Process::spawn(command.process_group(0))));
            }
            ["sh", ..] => {
                let keep = r#"{ export -p; echo "cd '$PWD'"; } > "$HOME/shell-state""#;
                let finished = run(&mut shell(home, &format!("{body}{keep}")));
                assert_eq!(
                    finished.code,
                    Some(words.contains(&"fails").into()),
                    "{body}{finished:?}"
                );
                output = finished.stdout + &finished.stderr;
            }
            ["text"] => body.lines().for_each(|expected| {
                wait_until(&format!("{expected:?}, after:\n{output}"), || {
                    let others = running.iter().map(|job| job.0.stdout() + &job.0.stderr());
                    others
                        .chain([output.clone()])
                        .any(|text| text.lines().any(|line| matches(line, expected)))
                });
            }),
            [_, file, ..] => save(home, &file["file=".len()..], words.get(2), body),
            _ => shown += body,
        }
    }
    shown
}

fn shell(home: &Home, script: &str) -> Command {
    let outrigger = home.command("outrigger");
    let programs = program("outrigger").parent().unwrap().to_owned();
    let path = format!(
        "{}:{}:{}",
        programs.display(),
        programs.with_file_name("tools").display(),
        env::var("PATH").unwrap()
    );
    let mut shell = Command::new("env");
    // A shell starts its background jobs with Ctrl-C ignored, and all that they start inherits it.
    shell.args(["--default-signal=INT", "bash"]);
    shell.envs(
        outrigger
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    shell.env("TMPDIR", home.path(""));
    shell.env("PATH", path).current_dir(home.path(""));
    shell.args(["-ec", &format!(". ./shell-state\n{script}")]);
    shell
}

fn save(home: &Home, file: &str, line: Option<&&str>, body: &str) {
    let path = format!(
        "{}/{file}",
        run(&mut shell(home, "pwd")).success().trim_end()
    );
    let Some(number) = line.map(|word| word["line=".len()..].parse::<usize>().unwrap()) else {
        home.write(&path, body);
        return;
    };
    let old = fs::read_to_string(&path).unwrap();
    let mut lines: Vec<_> = old.split_inclusive('\n').collect();
    lines[number - 1] = body;
    home.write(&path, lines.concat());
}

fn matches(line: &str, expected: &str) -> bool {
    let mut parts = expected.split('…').map(str::trim);
    parts
        .try_fold(line, |rest, part| Some(rest.split_once(part)?.1))
        .is_some()
}

/// A job in a process group of its own, as a terminal would run it.
struct Background(Process);

impl Background {
    fn stop(self) {
        self.signal(Signal::INT);
        self.0.finish();
    }

    fn signal(&self, signal: Signal) {
        if self.0.exit_status().is_none() {
            let _ = kill_process_group(Pid::from_raw(self.0.pid() as i32).unwrap(), signal);
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}
