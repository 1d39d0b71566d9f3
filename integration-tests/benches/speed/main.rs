//! Measures Outrigger, the bare transport and a Node sidecar side by side, and prints Markdown.
//!
//! `make bench` runs every section, and `make bench ONLY="latency startup"` some of them.

mod assets;
mod bindings;
mod c_game;
mod c_library;
mod calls;
mod content;
mod contracts;
mod features;
mod floor;
mod frame;
mod game_thread;
mod idle;
mod latency;
mod library;
mod lua;
mod packages;
mod progression;
mod questions;
mod rating_stages;
mod rig;
mod rules;
mod saves;
mod served;
mod services;
mod startup;
mod table;
mod throughput;
mod tracing;
mod wire;
mod world;

const SECTIONS: &[(&str, fn())] = &[
    ("game-thread", game_thread::calls),
    ("frame", frame::run),
    ("rules", rules::run),
    ("bindings", bindings::run),
    ("lua", lua::run),
    ("game-loop", game_thread::lateness),
    ("c-library", c_library::run),
    ("latency", latency::run),
    ("throughput", throughput::run),
    ("calls", calls::run),
    ("questions", questions::run),
    ("startup", startup::run),
    ("content", content::run),
    ("assets", assets::run),
    ("saves", saves::run),
    ("services", services::run),
    ("tracing", tracing::run),
    ("packages", packages::run),
    ("contracts", contracts::run),
    ("idle", idle::run),
    ("library", library::run),
    ("features", features::run),
    ("progression", progression::run),
    ("served", served::run),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == "serve") {
        return floor::serve(arguments.last().unwrap().as_ref());
    }
    let chosen: Vec<&String> = arguments
        .iter()
        .filter(|word| !word.starts_with('-'))
        .collect();
    let names: Vec<&str> = SECTIONS.iter().map(|(name, _)| *name).collect();
    for word in &chosen {
        assert!(
            names.contains(&word.as_str()),
            "no section {word:?}; choose from {names:?}"
        );
    }
    let compiler = harness::repository().join("integration-tests/benches/peer/compile.js");
    harness::run(std::process::Command::new("node").arg(compiler)).success();
    let mut failed_names: Vec<&str> = Vec::new();
    for (name, section) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            println!("\n## {name}");
            let (time, result) = table::timed(|| std::panic::catch_unwind(*section));
            println!("\nThis section took {}.", table::show(time));
            failed_names.extend(result.is_err().then_some(*name));
        }
    }
    assert!(failed_names.is_empty(), "sections failed: {failed_names:?}");
}
