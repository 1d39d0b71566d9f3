//! What must hold alike on Linux and Windows, though each has its own way.

#[cfg(unix)]
mod connections;
#[cfg(unix)]
mod container;
#[cfg(unix)]
mod engine_version;
mod installs;
mod language;
#[cfg(windows)]
mod priority;
#[cfg(target_os = "linux")]
mod replaced_executable;

use std::fs;

use harness::os::{self, Signal};
use harness::v1::ModState;
use harness::{Home, Mod, Role, Server, assert_mentions, run};
use serde_json::json;

#[test]
fn paths_may_have_spaces_accents_commas_and_signs() {
    const FOLDER: &str = "Jöns' 曲, 100% #1";
    let home = Home::new();
    let thrower = Mod::setup("a", r#"textTab("main"); ctx.on("play.end", () => boom());"#);
    let main = r#"import "./süß.ts"; import "tiny"; export { default } from "./rest.ts";"#;
    let folder = home.path(FOLDER).join("mods").join(FOLDER);
    thrower.write(&folder);
    fs::rename(folder.join("main.ts"), folder.join("rest.ts")).unwrap();
    fs::write(folder.join("main.ts"), main).unwrap();
    fs::write(folder.join("süß.ts"), "").unwrap();

    let package = format!("{FOLDER}/mods/{FOLDER}/node_modules/tiny");
    home.write(
        &format!("{package}/package.json"),
        r#"{"name": "tiny", "type": "module"}"#,
    );
    home.write(&format!("{package}/index.js"), "export {};");

    let mut serve = home.command("outrigger-game");
    serve.args(["serve", "--exit-on-eof"]);
    for name in ["data", "mods", "run-dir"] {
        serve.args([format!("--{name}"), format!("{FOLDER}/{name}")]);
    }
    serve.env("OUTRIGGER_CACHE_DIR", home.path(FOLDER).join("cache"));
    let game = Server::start(&mut serve, Role::Game, &home.path(FOLDER).join("run-dir"));
    game.wait_tabs(&["a/main"]);
    game.emit("a", "play.end", json!({}));
    let fault = game.wait_fault("a");
    assert!(fault.location.starts_with("rest.ts:"), "{fault:?}");
    let check = run(home.command("outrigger").arg("check").arg(&folder));
    assert_mentions(&(check.stdout + &check.stderr), &["boom", "at rest.ts:"]);
}

#[test]
fn a_spinning_worker_ends_with_its_game_or_its_sidecar() {
    let body = r#"ctx.on("library.chartAdd", () => { report("spinning"); for (;;); });"#;
    let home = Home::new().with_mod(&Mod::setup("spinner", body));
    let budgets = "handlerCpuMs=600000,handlerWallMs=600000,sustainedCores=2";
    let game = home.game().budget(budgets).start();
    for round in [1, 2] {
        let worker = game.wait_running("spinner").pid;
        game.emit("spinner", "library.chartAdd", json!({}));
        game.wait_reports("spinner", "spinning", round);
        let sidecar = game.mods().sidecar_pid;
        os::signal([sidecar, game.pid()][round - 1], Signal::KILL);
        os::wait_gone(&[sidecar, worker]);
    }
}

/// Each names a file that exists, and that the mod may not read.
#[test]
fn no_spelling_of_a_path_leads_out_of_a_mods_files() {
    let home = Home::new();
    home.write("mods/secret.js", "");
    let main = r#"const own = new URL(".", import.meta.url).href, above = new URL("..", own).href;
        const path = above.replace("file:///", "");
        const loaded = [];
        for (const specifier of [
          "./own.js", "../secret.js", "..\\secret.js", "./..%5Csecret.js", "./x/..%5C..%5Csecret.js",
          "./.. /secret.js", "./.../../secret.js", `${above}SECRET.JS`, `${above.toLowerCase()}secret.js`,
          `file://localhost/${path}secret.js`, `file:////?/${path}secret.js`, `file:////./${path}secret.js`,
          `file://./${path}secret.js`, `file:////%3F/${path}secret.js`, `${path}secret.js`,
          "./node_modules/x.js", "./NODE_MODULES/x.js", "./node_modules./x.js", "./node_modules%20/x.js",
          "./node_modules::$INDEX_ALLOCATION/x.js", "./x/..%5Cnode_modules%5Cx.js", "./node_modules%2E/x.js", "./NODE_M~1/x.js", "./node_modules../x.js", "./NODE_MODULES./x.js", "./CONIN$",
        ]) await import(specifier).then(() => loaded.push(specifier), () => {});
        console.log("loaded", JSON.stringify(loaded));
        export default { setup() {} };"#;
    let files = Mod::new("speller", main).file("own.js", "");
    let files = files.file("notes, old.txt", "");
    home.install(&files.file("node_modules/x.js", ""));
    let sidecar = home.sidecar().start();
    assert_eq!(sidecar.report("speller", "loaded"), json!(["./own.js"]));
}

#[test]
fn a_mod_may_have_more_files_than_a_command_line_could_name() {
    let name = |at| format!("{at:080}.js");
    let main = format!(
        r#"import "./{}"; import "./a, b.js"; export default {{ setup() {{}} }};"#,
        name(499)
    );
    let files = (0..500).fold(Mod::new("many", &main), |files, at| {
        files.file(&name(at), "")
    });
    let home = Home::new().with_mod(&files.file("a, b.js", ""));
    home.sidecar().start().wait_running("many");
}

#[test]
fn a_grant_outlasts_an_upgrade_but_no_reinstall() {
    let home = Home::new();
    let outrigger = |words: &str| run(home.command("outrigger").args(words.split(' '))).success();
    let install = |version| {
        let files = Mod::setup("a", "").manifest("version", version);
        files.write(&home.path("source"));
        outrigger("pack source -o a.zip");
        outrigger("install a.zip --mods mods");
        let sidecar = home.sidecar().start();
        sidecar.wait_state("a", ModState::Running).installation
    };
    let first = install("1.0.0");
    assert_eq!(install("2.0.0"), first);
    outrigger("uninstall a --mods mods");
    assert_ne!(install("2.0.0"), first);
}

#[cfg(windows)]
#[test]
fn windows_serves_tcp_with_a_token_and_keeps_each_worker_in_a_job() {
    let home = Home::new().with_mod(&Mod::setup("plain", ""));
    let game = home.game().start();
    let walls = game.wait_running("plain").walls;
    // Wine has a folder of its own, and keeps no limit of a job.
    let is_wine = std::env::var_os("WINECONFIGDIR").is_some();
    let all = [
        "permissions",
        "globals",
        "environment",
        "job",
        "processes",
        "memory",
    ];
    assert_eq!(walls, all[..if is_wine { 4 } else { 6 }]);
    for role in [Role::Game, Role::Sidecar] {
        game.connect(role);
        home.write(&format!("run/{role}.token"), "guess");
        let mut stranger = harness::v1::mods_client::ModsClient::new(game.connect(role));
        let refusal = harness::answer(stranger.list(harness::v1::ListModsRequest {}));
        assert_eq!(refusal.unwrap_err().code(), tonic::Code::Unauthenticated);
    }
}
