//! Python, through ctypes and through grpcio.

use std::process::Command;

use harness::{Home, Mod, Role, Server, assert_mentions, run, tool};

use super::{command, library, source};

const ECHO: &str = r#"
import { trees } from "@outrigger/game";
import { defineMod } from "@outrigger/sdk";
export default defineMod({ setup(ctx) {
  ctx.on("grown", async (tree) => { await trees.young.graft(await trees.young.graft(tree)); });
  ctx.answer("prune", (tree) => tree);
} });"#;

fn python(home: &Home, script: &str) -> Command {
    let mut python = command(home, tool("python/bin/python", "engines"));
    python.arg(source(script));
    python
}

/// Dials the address that a server has printed, with the option printed after it.
fn services(home: &Home, server: &Server) -> String {
    let printed = ["unix:", "grpc.default_authority="].map(|start| {
        let mut line = server.wait_log(&[start]);
        line.split_off(line.find(start).unwrap())
    });
    run(python(home, "stock_client.py").args(printed)).success()
}

#[test]
#[ignore = "make test-engines"]
fn every_kind_of_field_comes_back_through_ctypes() {
    let home = Home::new().with_mod(&Mod::new("echo", ECHO));
    let game = run(python(&home, "nursery.py").arg(library()).arg("mods"));
    assert_eq!(game.success(), "ok\n");
}

#[test]
#[ignore = "make test-engines"]
fn grpcio_connects_by_what_each_server_prints() {
    for run_dir in [
        "run".to_owned(),
        "é è".into(),
        "100% #1?".into(),
        "long".repeat(40),
    ] {
        for (role, service) in [(Role::Game, "v1.Tabs"), (Role::Sidecar, "v1.Mods")] {
            let home = Home::new();
            let launch = match role {
                Role::Game => home.game(),
                Role::Sidecar => home.sidecar(),
            };
            let server = launch.run_dir(home.path(&run_dir)).start();
            assert_mentions(&services(&home, &server), &[service]);
        }
    }
}
