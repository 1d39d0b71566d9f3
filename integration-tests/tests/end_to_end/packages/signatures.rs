//! `keygen`, `pack --key`, and pinning in `install`.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use harness::v1::SignatureState;
use harness::{Home, assert_mentions};

use super::{
    assert_rejected, create_mod, generate_key, list_mods, list_versions, pack_signed, read_tree,
    run_outrigger, write_archive, zip_directory,
};

#[test]
fn a_key_is_private_never_overwritten_and_never_packed() {
    let home = Home::new();
    create_mod("a", "1.0.0").write(&home.path("a"));
    let public_key = generate_key(&home, "a/my.key");
    assert_eq!(
        fs::metadata(home.path("a/my.key"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    let text = fs::read_to_string(home.path("a/my.key")).unwrap();
    assert_mentions(
        &run_outrigger(&home, "keygen a/my.key").failure(),
        &["already exists"],
    );

    home.write(
        "pasted.key",
        format!("\u{feff}\r\n{}", text.to_uppercase().replace('\n', " \r\n")),
    );
    for (key, output) in [("a/my.key", "one.zip"), ("pasted.key", "two.zip")] {
        let report = run_outrigger(&home, &format!("pack a --key {key} -o {output} --json")).json();
        assert_eq!(report["publisherKey"], public_key);
    }
    assert_eq!(
        fs::read(home.path("one.zip")).unwrap(),
        fs::read(home.path("two.zip")).unwrap()
    );
    run_outrigger(&home, "install one.zip --mods mods").success();
    let names = Vec::from_iter(
        read_tree(&home.path("mods/a"))
            .into_keys()
            .map(|it| it.display().to_string()),
    );
    assert_eq!(names, [".installed", "main.ts", "mod.json", "mod.sig"]);

    let (head, _) = text.rsplit_once(' ').unwrap();
    for (content, expected) in [
        (format!("{head} {}", "1".repeat(64)), "corrupt"),
        (public_key, "not a key file"),
    ] {
        home.write("bad.key", content);
        assert_mentions(
            &run_outrigger(&home, "pack a --key bad.key").failure(),
            &["bad.key", expected],
        );
    }
}

#[test]
fn the_first_signed_version_pins_its_publisher() {
    let home = Home::new();
    let [own_key, other_key] = ["own.key", "other.key"].map(|path| generate_key(&home, path));
    write_archive(&home, "unsigned.zip", &create_mod("a", "1.0.0"));
    pack_signed(&home, &create_mod("a", "1.1.0"), "own.key", "site/");
    for file in ["unsigned.zip", "site/a-1.1.0.zip"] {
        run_outrigger(&home, &format!("install {file} --mods mods")).success();
    }
    pack_signed(&home, &create_mod("a", "2.0.0"), "other.key", "site/");
    run_outrigger(&home, "index site").success();
    assert_rejected(
        &home,
        "install site/a-2.0.0.zip --force",
        &[&own_key, &other_key],
    );
    assert_rejected(&home, "update a --index site", &[&own_key, &other_key]);
    assert_rejected(
        &home,
        "install unsigned.zip --force",
        &["is unsigned", &own_key],
    );
    // An edit does not remove the pin.
    home.write("mods/a/main.ts", "");
    assert_rejected(&home, "install site/a-2.0.0.zip --force", &[&own_key]);
    run_outrigger(&home, "install a@1.1.0 --index site --mods mods --force").success();
    assert_eq!(list_mods(&home)[0]["signature"], "valid");

    pack_signed(&home, &create_mod("a", "1.2.0"), "own.key", "site/");
    run_outrigger(&home, "index site").success();
    let report = run_outrigger(&home, "update --index site --mods mods").success();
    assert_mentions(
        &report,
        &["Installed a 1.2.0", "Not updating a to 2.0.0", &other_key],
    );
    assert_eq!(list_versions(&home), ["a 1.2.0"]);
    assert_rejected(&home, "install site/a-1.1.0.zip", &["downgrade", "--force"]);
}

#[test]
fn a_signature_covers_every_name_and_all_content() {
    let home = Home::new();
    generate_key(&home, "my.key");
    pack_signed(
        &home,
        &create_mod("a", "1.0.0").file("data/x.txt", "x"),
        "my.key",
        "a.zip",
    );
    let changes: [(&str, Option<&str>, &str); 6] = [
        ("data/x.txt", Some("y"), "data/x.txt was changed"),
        ("data/x.txt", None, "data/x.txt was removed"),
        ("data/y.txt", Some(""), "data/y.txt was added"),
        ("node_modules/.p/index.js", Some(""), "index.js was added"),
        ("mod.sig", Some(""), "mod.sig is corrupt"),
        ("mod.sig", Some("outrigger-signature 2\n"), "newer format"),
    ];
    for (path, content, expected) in changes {
        run_outrigger(&home, "install a.zip --mods copy --force").success();
        match content {
            Some(content) => drop(home.write(&format!("copy/a/{path}"), content)),
            None => fs::remove_file(home.path(&format!("copy/a/{path}"))).unwrap(),
        }
        home.write("changed.zip", zip_directory(&home.path("copy/a")));
        assert_rejected(
            &home,
            "install changed.zip --force",
            &["invalid signature", expected],
        );
    }

    // A file that is removed together with its line.
    run_outrigger(&home, "install a.zip --mods mods").success();
    let signature = fs::read_to_string(home.path("mods/a/mod.sig")).unwrap();
    home.write(
        "mods/a/mod.sig",
        String::from_iter(
            signature
                .split_inclusive('\n')
                .filter(|it| !it.contains("x.txt")),
        ),
    );
    fs::remove_file(home.path("mods/a/data/x.txt")).unwrap();
    assert_eq!(list_mods(&home)[0]["signatureError"], "mod.sig is corrupt");
}

#[test]
fn a_sidecar_verifies_once_and_again_after_a_change() {
    let home = Home::new();
    let public_key = generate_key(&home, "my.key");
    pack_signed(
        &home,
        &create_mod("a", "1.0.0").file("notes.txt", "x"),
        "my.key",
        "a.zip",
    );
    run_outrigger(&home, "install a.zip --mods mods").success();
    let sidecar = home.sidecar().start();
    let info = sidecar.wait_running("a");
    assert_eq!(
        (info.signature(), &info.publisher_key),
        (SignatureState::Valid, &public_key)
    );

    // Only a sidecar that reads the cached result, and not the files, can report this key.
    let cache = read_tree(&home.path("defaults"));
    let (path, json) = cache
        .iter()
        .find(|(path, _)| path.to_string_lossy().contains("signature-v1"))
        .unwrap();
    let json = str::from_utf8(json).unwrap().replace(&public_key, "cached");
    fs::write(home.path("defaults").join(path), json).unwrap();
    let sidecar = sidecar.restart_as(home.sidecar());
    assert_eq!(sidecar.wait_running("a").publisher_key, "cached");

    let modified = fs::metadata(home.path("mods/a/notes.txt"))
        .unwrap()
        .modified()
        .unwrap();
    drop(sidecar);
    File::open(home.write("mods/a/notes.txt", "y"))
        .unwrap()
        .set_modified(modified)
        .unwrap();
    let sidecar = home.sidecar().start();
    let info = sidecar.wait_mod("a", "be invalid", |it| {
        it.signature() == SignatureState::Invalid
    });
    assert_mentions(&info.signature_error, &["notes.txt was changed"]);
    assert_eq!(info.publisher_key, "");
}
