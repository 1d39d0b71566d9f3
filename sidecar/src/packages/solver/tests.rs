use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::*;
use crate::packages::policy::InstalledMod;

/// Parses "ID VERSION", followed by relations: "+ID@RANGE" is a dependency, "?" an optional one and
/// "!" a conflict. The result is both a manifest's keys and an index entry's.
fn parse_mod(text: &str) -> Value {
    let words = Vec::from_iter(text.split(' '));
    let mut json = json!({ "id": words[0], "name": "M", "version": words[1] });
    for word in &words[2..] {
        let (id, range) = word[1..].split_once('@').unwrap();
        let key = match &word[..1] {
            "+" => "dependencies",
            "?" => "optionalDependencies",
            _ => "conflicts",
        };
        json[key][id] = range.into();
    }
    json
}

/// Returns the changes and the blocked updates, or the error. An empty `target` updates all.
fn resolve(
    indexed: &[impl AsRef<str>],
    installed: &[&str],
    target: &str,
) -> Result<Vec<String>, String> {
    let releases = indexed.iter().map(|text| {
        let mut json = parse_mod(text.as_ref());
        (json["file"], json["size"], json["sha256"]) =
            (json!("a.zip"), json!(1), json!("0".repeat(64)));
        serde_json::from_value(json).unwrap()
    });
    let index = Index::new(releases.collect()).unwrap();
    let root = tempfile::tempdir().unwrap();
    for text in installed {
        let mut manifest = parse_mod(text);
        manifest["apiVersion"] = 1.into();
        let directory = root.path().join(manifest["id"].as_str().unwrap());
        fs::create_dir(&directory).unwrap();
        fs::write(directory.join("mod.json"), manifest.to_string()).unwrap();
        fs::write(directory.join("main.ts"), "").unwrap();
    }
    let found = crate::mods::gather(&[root.path().to_owned()]).unwrap();
    // They are in another mods directory, so they need no receipts.
    let installed = InstalledMod::index_by_id(&found, &PathBuf::new());
    let goal = match target.split_once('@') {
        Some((id, range)) => Goal::Install {
            id: id.to_owned(),
            range: range.parse().unwrap(),
        },
        None => Goal::UpdateAll,
    };
    let policy = Policy::default();
    let solution = solve(&index, &installed, &policy, &goal).map_err(|error| error.to_string())?;
    let blocked = solution.blocked.into_iter().map(|it| it.reason);
    Ok(solution
        .releases
        .iter()
        .map(ToString::to_string)
        .chain(blocked)
        .collect())
}

#[track_caller]
fn assert_facts(message: &str, expected: &[&str]) {
    let mut facts = Vec::from_iter(message.split("\n  - ").skip(1));
    facts.sort_unstable();
    assert_eq!(facts, expected);
}

#[test]
fn it_backtracks_to_versions_that_fit_together() {
    let index = [
        "a 1.0.0 +b@* +c@^1",
        "b 1.0.0 +c@^1",
        "b 2.0.0 +c@^2",
        "c 1.0.0",
        "c 1.5.0",
        "c 2.0.0",
    ];
    assert_eq!(
        resolve(&index, &[], "a@*").unwrap(),
        ["a 1.0.0", "b 1.0.0", "c 1.5.0"]
    );
}

#[test]
fn an_installed_mod_changes_only_if_it_must() {
    let index = [
        "a 1.0.0 +b@^1 ?c@^2 ?d@* !e@<2",
        "b 1.1.0",
        "c 2.0.0",
        "d 1.0.0",
        "e 2.0.0",
    ];
    let installed = ["b 1.0.0", "c 1.0.0", "e 1.0.0"];
    assert_eq!(
        resolve(&index, &installed, "a@*").unwrap(),
        ["a 1.0.0", "c 2.0.0", "e 2.0.0"]
    );
}

#[test]
fn a_pre_release_is_a_last_resort() {
    let index = ["a 1.0.0", "a 2.0.0-beta.1", "a 2.0.0-beta.2"];
    assert_eq!(resolve(&index, &[], "a@*").unwrap(), ["a 1.0.0"]);
    assert_eq!(resolve(&index, &[], "a@^2").unwrap(), ["a 2.0.0-beta.2"]);
    assert_eq!(resolve(&index, &["a 1.0.0"], ""), Ok(Vec::new()));
    assert_eq!(
        resolve(&index, &["a 2.0.0-beta.1"], "").unwrap(),
        ["a 2.0.0-beta.2"]
    );
}

#[test]
fn mods_that_cannot_run_already_block_nothing_else() {
    let installed = ["needy 1.0.0 +lib@*", "x 1.0.0 !y@*", "y 1.0.0"];
    let index = ["a 1.0.0", "lib 1.0.0", "needy 1.0.0 +lib@*"];
    assert_eq!(resolve(&index, &installed, "a@*").unwrap(), ["a 1.0.0"]);
    assert_eq!(
        resolve(&index, &installed, "needy@*").unwrap(),
        ["lib 1.0.0"]
    );
}

#[test]
fn a_failure_lists_its_causes() {
    let index = [
        "a 1.0.0 +b@^2",
        "b 1.0.0",
        "b 2.0.0",
        "c 1.0.0 +gone@*",
        "d 1.0.0 +b@^3",
    ];
    let error = resolve(&index, &["b 1.0.0", "old 1.0.0 +b@^1"], "a@*").unwrap_err();
    assert_facts(
        &error,
        &[
            "a * is requested",
            "a 1.0.0 needs b ^2",
            "old 1.0.0 is installed",
            "old 1.0.0 needs b ^1",
        ],
    );
    let error = resolve(&index, &["x 1.0.0 !b@*"], "b@*").unwrap_err();
    assert_facts(
        &error,
        &[
            "b * is requested",
            "x 1.0.0 conflicts with b *",
            "x 1.0.0 is installed",
        ],
    );
    let error = resolve(&index, &[], "c@*").unwrap_err();
    assert_facts(
        &error,
        &[
            "c * is requested",
            "c 1.0.0 needs gone *, which is not in the index",
        ],
    );
    let error = resolve(&index, &[], "d@*").unwrap_err();
    assert_facts(
        &error,
        &[
            "d * is requested",
            "d 1.0.0 needs b ^3, but there is only b 2.0.0, 1.0.0",
        ],
    );
}

#[test]
fn updating_all_says_what_it_leaves() {
    let index = ["b 1.1.0", "b 2.0.0"];
    let result = resolve(&index, &["b 1.0.0", "old 1.0.0 +b@^1"], "").unwrap();
    assert_eq!(result[0], "b 1.1.0");
    assert_facts(
        &result[1],
        &[
            "b 2.0.0 is requested",
            "old 1.0.0 is installed",
            "old 1.0.0 needs b ^1",
        ],
    );
}

#[test]
fn a_cycle_is_named() {
    let index = ["a 1.0.0 +b@*", "b 1.0.0 +a@*", "c 1.0.0 +c@*"];
    assert!(
        resolve(&index, &[], "a@*")
            .unwrap_err()
            .ends_with("a -> b -> a")
    );
    assert!(resolve(&index, &[], "c@*").unwrap_err().ends_with("c -> c"));
}

#[tokio::test]
async fn a_chain_of_ten_thousand_mods_is_an_error_and_not_a_crash() {
    let mut index = Vec::from_iter((0..10_000).map(|it| format!("m{it} 1.0.0 +m{}@^1", it + 1)));
    let results = crate::packages::run_in_background(move || {
        let unsolvable = resolve(&index, &[], "m0@*");
        index.push("m10000 1.0.0".to_owned());
        [unsolvable, resolve(&index, &[], "m0@*")]
    });
    let [unsolvable, too_many] = results.await.unwrap().map(Result::unwrap_err);
    assert!(unsolvable.ends_with("and more"), "{unsolvable}");
    assert_eq!(too_many, "that would make 10001 mods, and the limit is 256");
}
