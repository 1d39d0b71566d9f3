//! `pack`, `install`, `list` and `uninstall`.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::time::SystemTime;

use harness::{Home, Mod, assert_mentions, wait_until};
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::outrigger;

const MANIFEST: &[u8] = br#"{ "id": "hand", "name": "Hand", "version": "1.0.0", "apiVersion": 1 }"#;

/// A file whose contents start with `->` becomes a link.
fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let options = SimpleFileOptions::default().compression_level(Some(1));
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        if let Some(target) = contents.strip_prefix(b"->") {
            archive
                .add_symlink(*name, str::from_utf8(target).unwrap(), options)
                .unwrap();
        } else {
            archive.start_file(*name, options).unwrap();
            archive.write_all(contents).unwrap();
        }
    }
    archive.finish().unwrap().into_inner()
}

/// The archive, with its file `zeros` many times over.
fn bomb(archive: Vec<u8>) -> Vec<u8> {
    let mut archive = ZipWriter::new_append(Cursor::new(archive)).unwrap();
    (0..1024).for_each(|copy| archive.deep_copy_file("zeros", &copy.to_string()).unwrap());
    archive.finish().unwrap().into_inner()
}

fn pack(home: &Home, files: &Mod) {
    files.write(&home.path("source"));
    outrigger(home, "pack source -o mod.zip").success();
}

#[test]
fn an_archive_is_reproducible_and_holds_only_what_players_need() {
    let home = Home::new();
    let files = Mod::setup("a", "")
        .file("lib/é.ts", "")
        .file("main.test.ts", "")
        .file(".env", "secret");
    files.write(&home.path("one"));
    files.write(&home.path("two"));
    let main = File::options()
        .write(true)
        .open(home.path("two/main.ts"))
        .unwrap();
    main.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    for arguments in ["pack one -o one", "pack one -o one", "pack two"] {
        outrigger(&home, arguments).success();
    }
    let bytes = fs::read(home.path("a-1.2.3.zip")).unwrap();
    assert_eq!(bytes, fs::read(home.path("one/a-1.2.3.zip")).unwrap());
    let archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let names: Vec<_> = archive.file_names().map(Result::unwrap).collect();
    assert_eq!(names, ["lib/é.ts", "main.ts", "mod.json"]);

    let hidden = Mod::new("b", r#"export { default } from "./.real.ts";"#)
        .file(".real.ts", "export default { setup() {} };");
    hidden.write(&home.path("hidden"));
    assert_mentions(
        &outrigger(&home, "pack hidden").failure(),
        &["would not start", ".real.ts"],
    );
}

#[test]
fn a_running_game_picks_up_an_install_an_upgrade_and_an_uninstall() {
    let home = Home::new();
    let game = home.game().start();
    let with_tab = |tab| {
        Mod::setup("a", &format!("textTab('{tab}');")).manifest("permissions", json!(["stage"]))
    };
    pack(&home, &with_tab("old"));
    let report = outrigger(&home, "install mod.zip --mods mods").success();
    assert_mentions(&report, &["Installed a 1.2.3", "Permissions: stage"]);
    game.wait_tabs(&["a/old"]);

    pack(&home, &with_tab("new").manifest("version", "2.0.0"));
    assert_mentions(
        &outrigger(&home, "install mod.zip --mods mods").success(),
        &["in place of 1.2.3"],
    );
    game.wait_tabs(&["a/new"]);
    let listed = outrigger(&home, "list --mods mods --json").json();
    assert_eq!(
        (&listed[0]["version"], &listed[0]["permissions"]),
        (&json!("2.0.0"), &json!(["stage"]))
    );

    outrigger(&home, "uninstall a --mods mods").success();
    wait_until("the mod to go", || game.mods().mods.is_empty());
    assert_eq!(fs::read_dir(home.path("mods")).unwrap().count(), 0);
}

#[test]
fn a_bad_archive_is_refused_and_changes_nothing() {
    let home = Home::new();
    let with = |extra: &[(&str, &[u8])]| {
        zip(&[&[("mod.json", MANIFEST), ("main.ts", b"new")], extra].concat())
    };
    let wrapped = zip(&[
        ("hand/mod.json", MANIFEST),
        ("hand\\main.ts", b"old"),
        ("__MACOSX/hand/._x", b""),
    ]);
    home.write("mod.zip", wrapped);
    outrigger(&home, "install mod.zip --mods mods").success();

    let names: Vec<_> = (0..50_001).map(|number| number.to_string()).collect();
    let many: Vec<_> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    let deep = |name| format!("node_modules/{name}{}", "/a".repeat(29));
    let deep: Vec<_> = names[..2000].iter().map(deep).collect();
    let deep: Vec<_> = deep.iter().map(|name| (name.as_str(), &b""[..])).collect();
    let absolute = home.path("escaped").display().to_string();
    let cases = [
        (with(&[("../../../escaped", b"")]), "leads outside"),
        (
            with(&[("a\\..\\..\\..\\..\\escaped", b"")]),
            "leads outside",
        ),
        (with(&[(&absolute, b"")]), "leads outside"),
        (with(&[("link", b"->../../..")]), "is a link"),
        (with(&[("./main.ts", b"")]), "twice"),
        (with(&[(&["a"; 40].join("/"), b"")]), "directories deep"),
        (with(&many), "limit of 50000 files"),
        (with(&deep), "limit of 50000 files and directories"),
        (with(&[("lib/con.ts", b"")]), "CON is the name of a device"),
        (with(&[("Lpt1/a.ts", b"")]), "LPT1 is the name of a device"),
        (with(&[("main.ts:stream", b"")]), "may not have ':'"),
        (with(&[("notes.", b"")]), "may not end in a dot"),
        (with(&[("MAIN.ts", b"")]), "differ only in case"),
        (with(&[("é/a", b""), ("É/b", b"")]), "differ only in case"),
        (bomb(with(&[("zeros", &[0; 1 << 20])])), "1024 MiB"),
        (with(&[])[..100].to_vec(), "not a zip archive"),
        (zip(&[("main.ts", b"")]), "no mod.json"),
        (zip(&[("mod.json", MANIFEST)]), "\"main.ts\" does not exist"),
    ];
    for (archive, problem) in cases {
        home.write("mod.zip", archive);
        assert_mentions(
            &outrigger(&home, "install mod.zip --mods mods").failure(),
            &[problem],
        );
        assert_eq!(fs::read(home.path("mods/hand/main.ts")).unwrap(), b"old");
        assert_eq!(fs::read_dir(home.path("mods")).unwrap().count(), 1);
        assert!(!home.path("escaped").exists());
    }
}

#[test]
fn somebodys_work_is_deleted_only_by_force() {
    let needy = Mod::setup("needy", "").manifest("dependencies", json!({ "a": "^1" }));
    let home = Home::new()
        .with_mod(&Mod::setup("a", "// by hand"))
        .with_mod(&needy);
    pack(&home, &Mod::setup("a", ""));
    for arguments in ["install mod.zip --mods mods", "uninstall a --mods mods"] {
        assert_mentions(&outrigger(&home, arguments).failure(), &["--force"]);
    }
    outrigger(&home, "install mod.zip --mods mods --force").success();
    home.write("mods/a/notes.txt", "edited since");
    assert_mentions(
        &outrigger(&home, "uninstall a --mods mods").failure(),
        &["--force"],
    );
    assert_mentions(
        &outrigger(&home, "uninstall a --mods mods/a --force").failure(),
        &["is a mod"],
    );
    assert_mentions(
        &outrigger(&home, "uninstall nedy --mods mods").failure(),
        &["did you mean \"needy\""],
    );
    let report = outrigger(&home, "uninstall a --mods mods --force").success();
    assert_mentions(&report, &["needy cannot run", "needs a ^1"]);
    assert_mentions(
        &outrigger(&home, "list --mods mods").success(),
        &["needy", "needs a ^1"],
    );
}
