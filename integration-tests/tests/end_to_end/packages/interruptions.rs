//! An install of several mods that is killed, or that fills the disk.

use harness::{Home, assert_mentions, os, program, repository, run};
use serde_json::json;

use super::{create_mod, list_versions, publish, read_tree, run_outrigger, write_archive};

/// Installing `d` updates the directory `a` and the zip file `c`, and adds `b`.
fn create_home(asset_bytes: usize) -> Home {
    let home = Home::new();
    publish(&home, &[create_mod("a", "1.0.0")]);
    run_outrigger(&home, "install a --index site --mods mods").success();
    write_archive(&home, "mods/c.zip", &create_mod("c", "1.0.0"));
    let dependencies = json!({ "a": "^2", "b": "^2", "c": "^2" });
    let last = create_mod("d", "2.0.0").manifest("dependencies", dependencies);
    publish(&home, &["a", "b", "c"].map(|id| create_mod(id, "2.0.0")));
    publish(&home, &[last.file("large.txt", vec![0; asset_bytes])]);
    home
}

#[test]
fn an_install_that_is_killed_or_fails_at_any_rename_is_rolled_back() {
    let home = create_home(0);
    let source = repository().join("integration-tests/tests/end_to_end/packages/fail_rename.c");
    let mut compiler = home.foreign_command("cc");
    run(compiler
        .args([
            "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-o", "shim.so",
        ])
        .arg(source))
    .success();
    let install = |variable: &str, number: u32| {
        let mut command = home.command("outrigger");
        command
            .env("LD_PRELOAD", home.path("shim.so"))
            .env(variable, number.to_string());
        run(command.args(["install", "d", "--index", "site", "--mods", "mods"]))
    };
    // This also unpacks `c`, which takes a rename of its own.
    let (versions, files) = (list_versions(&home), read_tree(&home.path("mods")));
    let mut was_half_installed = false;
    for number in 1.. {
        if install("KILL_AT", number).code == Some(0) {
            break;
        }
        was_half_installed |= home.path("mods/b").exists() && !home.path("mods/d").exists();
        assert_eq!(list_versions(&home), versions, "killed at rename {number}");
        assert!(
            read_tree(&home.path("mods")) == files,
            "killed at rename {number}"
        );
        assert_mentions(&install("FAIL_AT", number).failure(), &["No space left"]);
        assert!(
            read_tree(&home.path("mods")) == files,
            "failed at rename {number}"
        );
        assert_eq!(list_versions(&home), versions, "failed at rename {number}");
    }
    assert!(was_half_installed);
    assert_eq!(
        list_versions(&home),
        ["a 2.0.0", "b 2.0.0", "c 2.0.0", "d 2.0.0"]
    );
}

#[test]
fn a_full_disk_changes_nothing() {
    let home = create_home(1 << 20);
    let script = r#"mkdir -p disk && mount -t tmpfs -o size=256k none disk && cp -a mods/. disk &&
        ! "$0" install d --index site --mods disk && diff -r mods disk"#;
    let mut command = home.foreign_command("unshare");
    command
        .args(os::require_mount_namespace())
        .args(["sh", "-c", script]);
    let finished = run(command.arg(program("outrigger")));
    assert_mentions(
        &finished.stderr,
        &["cannot write large.txt", "No space left"],
    );
    finished.success();
}
