//! Measures how truly and how fast osu!mania plays are judged, and prints Markdown tables.
//!
//! `cargo run --release -p outrigger-scoring --example measure -- accuracy FOLDER`

mod accuracy;
mod generated;
mod plays;
mod speed;

use std::path::Path;
use std::process::ExitCode;

use accuracy::{Comparison, Group, Summary};
use plays::Play;

const USAGE: &str =
    "usage: measure accuracy FOLDER      compare our counts with the replays' headers
       measure differences FOLDER   name each play whose counts differ
       measure speed [FOLDER]       time judging and reading; generated plays by default
FOLDER holds .osr replays and their charts, at any depth.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let load = |folder| plays::load(Path::new(folder));
    let (plays, report): (_, fn(&[Play])) = match arguments[..] {
        ["accuracy", folder] => (load(folder), print_accuracy),
        ["differences", folder] => (load(folder), print_differences),
        ["speed", folder] => (load(folder), speed::print),
        ["speed"] => (generated::plays(), speed::print),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match plays {
        Ok(plays) => {
            report(&plays);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn print_accuracy(plays: &[Play]) {
    println!(
        "| Group | All six counts exact | Moved / judged | Worst accuracy error \
         | Max combo exact | Worst combo error |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for (group, name) in [
        (Group::V1Taps, "ScoreV1, no holds"),
        (Group::V1FewHolds, "ScoreV1, under 10% holds"),
        (Group::V1Holds, "ScoreV1, 10% holds or more"),
        (Group::V2, "ScoreV2"),
        (Group::Lazer, "lazer"),
    ] {
        let Summary {
            plays,
            exact,
            moved,
            judged,
            accuracy_error,
            exact_combos,
            combo_error,
        } = Summary::of(plays, group);
        if plays > 0 {
            println!(
                "| {name} | {exact} of {plays} | {moved} / {judged} | {accuracy_error:.3} \
                 | {exact_combos} of {plays} | {combo_error} |"
            );
        }
    }
}

fn print_differences(plays: &[Play]) {
    for play in plays {
        let Comparison { ours, header, .. } = Comparison::of(play);
        let (name, ours, theirs) = (&play.file.path, &ours.counts[..6], header.counts);
        if ours != theirs {
            println!("{name:?}: {ours:?}, header {theirs:?}");
        }
    }
}
