//! Real plays through the real commands, against the counts in their headers, and real
//! schematics against the counts of another reader.
//!
//! The corpus is looked for in `OUTRIGGER_CORPUS`, or else in `../shared/corpus`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use outrigger_progression::{Catalogue, parse_catalogue};
use serde_json::Value;

fn main() -> ExitCode {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    let corpus = std::env::var_os("OUTRIGGER_CORPUS").map_or(beside, PathBuf::from);
    let absent = !corpus.is_dir();
    if absent {
        eprintln!("skipped: there is no corpus at {}", corpus.display());
    }
    let trial = |name: &str, test: fn(&Path)| {
        let corpus = corpus.clone();
        let run = move || {
            test(&corpus);
            Ok(())
        };
        Trial::test(format!("corpus::{name}"), run).with_ignored_flag(absent)
    };
    let trials = vec![
        trial(
            "commands_give_the_counts_in_the_headers",
            commands_give_the_counts_in_the_headers,
        ),
        trial("schematics_give_their_counts", schematics_give_their_counts),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn commands_give_the_counts_in_the_headers(corpus: &Path) {
    let game = |args: &[&str]| -> Value {
        let mut command = Command::new(env!("CARGO_BIN_EXE_outrigger-game"));
        let output = command
            .current_dir(corpus)
            .args(args)
            .arg("--json")
            .output();
        let output = output.unwrap();
        assert!(output.status.success(), "{args:?}: {output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    };
    let table = std::fs::read_to_string(corpus.join("plays.tsv")).unwrap();
    let mut lines = table.lines().map(|line| line.split('\t'));
    let names = lines.next().unwrap();
    let plays: Vec<HashMap<&str, &str>> = lines
        .map(|cells| names.clone().zip(cells).collect::<HashMap<_, _>>())
        .filter(|play| ["v1-taps", "v1-few-holds"].contains(&play["group"]))
        .collect();
    assert!(!plays.is_empty());

    let library = tempfile::tempdir().unwrap();
    let data = format!("--data={}", library.path().display());
    for files in ["replay", "chart"] {
        let mut args = vec!["import", &data];
        args.extend(plays.iter().map(|play| play[files]));
        game(&args);
    }
    let mut ranked = Vec::new();
    for chart in game(&["charts", &data]).as_array().unwrap() {
        let page = game(&[
            "leaderboard",
            &data,
            &chart["chartId"].to_string(),
            "--limit=100",
        ]);
        ranked.extend(page["entries"].as_array().unwrap().iter().map(counts));
    }
    let by_hand = plays.iter().filter(|play| !play["mods"].contains("AT"));
    assert_eq!(ranked.len(), by_hand.count());

    for play in &plays {
        let header = ["max", "n300", "n200", "n100", "n50", "miss"].map(|tier| play[tier]);
        let judged = counts(&game(&["judge", play["chart"], play["replay"]]));
        assert_eq!(judged, header, "{}", play["replay"]);
        // A leaderboard gives every row the same windows, and autoplay no row.
        if !["HR", "EZ", "AT"]
            .iter()
            .any(|name| play["mods"].contains(name))
        {
            assert!(ranked.contains(&judged), "{}", play["replay"]);
        }
    }
}

fn counts(entry: &Value) -> Vec<String> {
    let tiers = entry["tiers"].as_array().unwrap().iter();
    tiers.map(|tier| tier["count"].to_string()).collect()
}

fn schematics_give_their_counts(corpus: &Path) {
    let read = |name: &str| std::fs::read(corpus.join("schematics").join(name)).unwrap();
    let expected: HashMap<String, HashMap<String, u32>> =
        serde_json::from_slice(&read("blocks.json")).unwrap();
    assert!(!expected.is_empty());
    for (name, counts) in expected {
        let mut declared = parse_catalogue(r#"{ "plans": [{ "id": "p", "name": "P" }] }"#).unwrap();
        declared.plans[0].schematic = Some(read(&name));
        let catalogue = Catalogue::new(&declared).expect(&name);
        let materials = catalogue.schematic(0).unwrap().materials.iter();
        let counted = HashMap::from_iter(materials.map(|it| (it.block.clone(), it.count)));
        assert_eq!(counted, counts, "{name}");
    }
}
