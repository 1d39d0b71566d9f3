//! A mod can load its own files and the SDK, and nothing else.

use std::io;
use std::net::{Ipv4Addr, TcpListener};

use harness::v1::FaultKind;
use harness::{Home, Mod, assert_mentions, run};
use serde_json::json;

use super::enclosure::{CULPRIT, Enclosure};

const SECRET: &str = r#"console.log("leaked"); export default { setup() {} };"#;
const ADVICE: &str = "may import only";

fn importer(specifier: &str) -> Mod {
    Mod::new(
        CULPRIT,
        &format!("import {specifier:?};\nexport default {{ setup() {{}} }};\n"),
    )
}

fn url(home: &Home, file: &str) -> String {
    let path = home.path(file).display().to_string().replace('\\', "/");
    format!("file:///{}", path.trim_start_matches('/'))
}

fn check_refused(kind: FaultKind, mentions: &[&str], install: impl FnOnce(&Home)) {
    let enclosure = Enclosure::new("");
    enclosure.home.write("secret.ts", SECRET);
    let fault = enclosure.fault_after(kind, || install(&enclosure.home));
    assert_mentions(&fault.message, mentions);
    assert!(!enclosure.game.stderr().contains("leaked"));
}

#[test]
fn a_file_above_its_folder() {
    check_refused(FaultKind::Load, &["secret.ts", ADVICE], |home| {
        home.install(&importer("../../secret.ts"))
    });
}

#[test]
fn a_file_by_its_url() {
    check_refused(FaultKind::Load, &["secret.ts", ADVICE], |home| {
        home.install(&importer(&url(home, "secret.ts")));
    });
}

#[test]
fn another_mods_file() {
    check_refused(FaultKind::Load, &["witness", ADVICE], |home| {
        home.install(&importer("../witness/main.ts"))
    });
}

#[test]
fn a_file_by_a_dynamic_import_with_a_literal_prefix() {
    check_refused(FaultKind::Load, &["secret.ts", ADVICE], |home| {
        let main = format!(r#"await import("{}" + ["secret.ts"][0]);"#, url(home, ""));
        home.install(&Mod::new(CULPRIT, &main));
    });
}

#[test]
fn the_workers_own_runtime() {
    let main = r#"const pipe = new URL("../runtime/pipe.js", import.meta.resolve("@outrigger/sdk"));
        await eval(`import("${pipe}")`);
        export default { setup() {} };"#;
    check_refused(FaultKind::Load, &["/runtime/", ADVICE], |home| {
        home.install(&Mod::new(CULPRIT, main))
    });
}

#[test]
fn the_workers_own_runtime_through_generated_code() {
    let main = r#"const pipe = new URL("../runtime/pipe.js", import.meta.resolve("@outrigger/sdk"));
        await eval(`import('data:text/javascript,export * from "${pipe}"')`);
        export default { setup() {} };"#;
    check_refused(FaultKind::Load, &[ADVICE], |home| {
        home.install(&Mod::new(CULPRIT, main))
    });
}

#[test]
fn a_file_outside_through_generated_code() {
    check_refused(FaultKind::Load, &[ADVICE], |home| {
        let module = format!("data:text/javascript,import '{}'", url(home, "secret.ts"));
        home.install(&Mod::new(
            CULPRIT,
            &format!("await eval(`import({module:?})`);"),
        ))
    });
}

#[test]
fn a_main_file_outside_its_folder() {
    check_refused(FaultKind::Manifest, &["main", "outside"], |home| {
        home.install(&Mod::new(CULPRIT, "").manifest("main", "../../secret.ts"));
    });
}

#[cfg(unix)]
#[test]
fn a_file_through_a_symlink() {
    check_refused(FaultKind::Manifest, &["link.ts", "symlink"], |home| {
        importer("./link.ts").write(&home.path("staged"));
        std::os::unix::fs::symlink(home.path("secret.ts"), home.path("staged/link.ts")).unwrap();
        std::fs::rename(home.path("staged"), home.path("mods/culprit")).unwrap();
    });
}

#[test]
fn a_node_module() {
    check_refused(FaultKind::Load, &["node:process", ADVICE], |home| {
        home.install(&importer("node:process"))
    });
}

#[test]
fn a_remote_file() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let url = format!("http://{}/remote.ts", listener.local_addr().unwrap());
    check_refused(FaultKind::Load, &["127.0.0.1", ADVICE], |home| {
        home.install(&importer(&url))
    });
    listener.set_nonblocking(true).unwrap();
    assert_eq!(
        listener.accept().unwrap_err().kind(),
        io::ErrorKind::WouldBlock
    );
}

/// These name no package, so no registry could be asked even if the guard were gone.
#[test]
fn a_package_from_a_registry() {
    for specifier in ["npm:", "jsr:"] {
        check_refused(FaultKind::Load, &[specifier], |home| {
            home.install(&importer(specifier))
        });
    }
}

/// The engine blocks its Node modules by name, so each spelling is tried. `eval` hides the import
/// from the bundler.
#[test]
fn no_spelling_reaches_a_node_module() {
    let home = Home::new().with_mod(&Mod::new(
        "speller",
        r#"const loaded = [];
        for (const name of ["fs", "process", "module", "vm", "sqlite", "internal/util", "_tls_wrap"]) {
          for (const specifier of [name, `node:${name}`, `NODE:${name}`, ` node:${name}`, `node:/${name}`, `node://${name}`,
            `node:${name}?a`, `node:${name}#a`, `node:${name}/`, `node:${name}.ts`, `node:node:${name}`,
            `ext:deno_node/${name}.ts`, "ext:core/mod.js", `data:text/javascript,import "node:${name}"`]) {
            await eval("import(specifier)").then(() => loaded.push(specifier), () => {});
          }
        }
        console.log("loaded", JSON.stringify(loaded));
        export default { setup() {} };"#,
    ));
    assert_eq!(
        home.sidecar().start().report("speller", "loaded"),
        json!([])
    );
}

/// Fails when an upgrade of Deno brings a module that the import map does not name.
#[test]
fn every_node_module_that_deno_has_is_blocked() {
    let home = Home::new();
    let list =
        "import { builtinModules } from 'node:module'; console.log(JSON.stringify(builtinModules))";
    let mut deno = home.command("deno");
    let names = run(deno.env("DENO_NO_UPDATE_CHECK", "1").args(["eval", list])).success();
    assert_mentions(&names, &["child_process"]);
    let main = format!(
        r#"const loaded = [];
        for (const name of {names}) {{
          await eval('import(name.replace(/^(node:)?/, "node:"))').then(() => loaded.push(name), () => {{}});
        }}
        console.log("loaded", JSON.stringify(loaded));
        export default {{ setup() {{}} }};"#
    );
    home.install(&Mod::new("importer", &main));
    let sidecar = home.sidecar().start();
    assert_eq!(sidecar.report("importer", "loaded"), json!([]));
}
