//! How `outrigger bindings` and `outrigger docs` treat their files.

use std::fs::{self, File};
use std::time::SystemTime;

use harness::{Home, assert_mentions, run};

use super::{format_contract, generate_bindings};

#[test]
fn an_unchanged_file_is_not_written_again() {
    let home = Home::new();
    for (language, name) in [("csharp", "TypedMods.cs"), ("gdscript", "typed_mods.gd")] {
        let path = generate_bindings(&home, language, "new/directory");
        assert!(path.ends_with(name), "{path:?}");
        let file = File::options().write(true).open(&path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        generate_bindings(&home, language, "new/directory");
        assert_eq!(
            file.metadata().unwrap().modified().unwrap(),
            SystemTime::UNIX_EPOCH
        );
    }
}

#[test]
fn a_comment_cannot_end_in_any_language() {
    let home = Home::new();
    let body = "message Events { oneof event {\n// one\u{c}two\u{85}three\u{2028}four <b> [b]\nA a = 1000 [(sdk).name = \"a\"]; } } message A {}";
    home.write("farm.proto", format_contract("1.0.0", "", body));
    for (language, expected) in [
        ("csharp", "/// one two three four &lt;b&gt; [b]\n"),
        ("gdscript", "## one two three four <b> [lb]b]\n"),
    ] {
        let arguments = [
            "bindings",
            "--game",
            "farm.proto",
            "--out",
            ".",
            "--language",
            language,
        ];
        let path = run(home.command("outrigger").args(arguments)).success();
        assert_mentions(
            &fs::read_to_string(home.path(path.trim())).unwrap(),
            &[expected],
        );
    }
}

#[test]
fn an_invalid_contract_or_directory_is_named_and_nothing_is_written() {
    let home = Home::new();
    home.write("invalid.proto", format_contract("1.0.0", "", "message {"));
    home.write("farm.proto", format_contract("1.0.0", "", ""));
    for command in [
        "bindings --language csharp",
        "bindings --language gdscript",
        "docs",
    ] {
        let fail = |arguments: &str| {
            let arguments = command.split(' ').chain(arguments.split(' '));
            run(home.command("outrigger").args(arguments)).failure()
        };
        assert_mentions(
            &fail("--game invalid.proto --out out"),
            &["invalid.proto:4"],
        );
        assert_mentions(&fail("--game absent.proto --out out"), &["absent.proto"]);
        assert_mentions(
            &fail("--game farm.proto --out farm.proto"),
            &["cannot write farm.proto"],
        );
        assert!(!home.path("out").exists());
    }
}
