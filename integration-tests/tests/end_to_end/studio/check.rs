//! `outrigger check` on packed mods.

use harness::{Finished, Home, Mod, assert_mentions, run};
use serde_json::json;

use super::format_contract;

const CALLS: &str = r#"message Calls { oneof call { Crop plant = 1000 [(sdk).name = "plant"]; } }"#;

fn run_outrigger(home: &Home, arguments: &str) -> Finished {
    run(home.command("outrigger").args(arguments.split(' ')))
}

/// An index for farm 1.0.0, in which only `planter` makes a call that 2.0.0 breaks.
fn create_index() -> Home {
    let home = Home::new();
    let write_contract = |name, version, fields| {
        let body = format!("{CALLS} message Crop {{ {fields} }}");
        home.write(name, format_contract(version, "", &body));
    };
    write_contract("old.proto", "1.0.0", "string kind = 1;");
    write_contract("new.proto", "2.0.0", "string kind = 1; uint32 count = 2;");
    let planter = r#"import { plant } from "@outrigger/game";
        export default { setup(): void { plant({ kind: "kale" }); } };"#;
    let library = |version: &str| {
        let main = format!(
            "export const version: string = {version:?}; export default {{ setup(): void {{}} }};"
        );
        Mod::new("seeds", &main).manifest("version", version)
    };
    let user = r#"import { version } from "mod:seeds";
        export default { setup(): void { console.log(`uses seeds ${version}`); } };"#;
    home.write("index/index.json", "{}");
    for (id, files) in [
        ("seeds", library("2.0.0")),
        ("seeds", library("1.0.0")),
        ("seeds", library("1.10.0")),
        (
            "user",
            Mod::new("user", user).manifest("dependencies", json!({"seeds": "^1"})),
        ),
        (
            "planter",
            Mod::new("planter", planter).manifest("game", json!({"id": "farm", "version": "^1"})),
        ),
    ] {
        home.install(&files);
        let pack = format!("pack mods/{id} --game old.proto --output index");
        run_outrigger(&home, &pack).success();
    }
    home
}

#[test]
fn an_index_is_checked_against_the_next_contract() {
    let home = create_index();
    let passed = run_outrigger(&home, "check index --game old.proto --no-types");
    assert_mentions(
        &(passed.stdout.clone() + &passed.stderr),
        &["uses seeds 1.10.0"],
    );
    assert_mentions(
        &passed.success(),
        &["Checked 5 mods against farm 1.0.0: 5 passed, 0 failed."],
    );

    home.write("index/corrupt.zip", "not an archive");
    let failed = run_outrigger(&home, "check index --game new.proto --no-types");
    let summary =
        "4 passed, 2 failed.\n  failed: index/corrupt.zip\n  failed: index/planter-1.2.3.zip\n";
    assert!(failed.stdout.ends_with(summary), "{failed:?}");
    assert_mentions(
        &failed.failure(),
        &[
            "error: index/corrupt.zip",
            "index/planter-1.2.3.zip/mod.json",
            "^1",
        ],
    );

    // The dependency is not named, and lies beside its dependant.
    let named =
        "check index/planter-1.2.3.zip index/user-1.2.3.zip --game new.proto --as-version 1.0.0";
    let failed = run_outrigger(&home, named);
    assert_mentions(
        &failed.stdout,
        &["user 1.2.3 is fine", "1 passed, 1 failed"],
    );
    let errors = [
        "fails the type check",
        "count: is required",
        "index/planter-1.2.3.zip/main.ts:2",
    ];
    assert_mentions(&failed.failure(), &errors);
}
