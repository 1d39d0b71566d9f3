//! The contenders, and mods that run unchanged on each.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use harness::{Home, Mod, TIMEOUT, program, repository, v1};
use outrigger_host::{Builder, GameThread, Host, Logger, Snapshot};
use outrigger_proto::Contract;

/// Shows the number of the last hit in its tab.
pub const ECHO: &str = r#"
    const field = { label: "Hit", source: { kind: "value", key: "answer" } };
    tabs.register({ id: "echo", title: "Echo", order: 0, panels: [{ kind: "metrics", title: "Last", fields: [field] }] });
    ctx.on("game.hit", (hit) => values.set("answer", hit.seq));"#;

/// Keeps a mean of the hits, and reports it and its count now and then.
pub const TALLY: &str = r#"
    let count = 0, mean = 0;
    ctx.on("game.hit", (hit) => {
      mean += (hit.offsetMs - mean) / ++count;
      if (count % 4000 === 0) values.set("answer", count);
    });"#;

const SHARED_API: &str = "leaderboard, progression, stage, storage, tabs, values";

/// Each is a program that takes `serve --child --mods DIR --run-dir DIR` and serves `Session/Run`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contender {
    Floor,
    Outrigger,
    Node,
    NodeInOneProcess,
}

impl Contender {
    pub const ALL: [Self; 4] = [
        Self::Floor,
        Self::Outrigger,
        Self::Node,
        Self::NodeInOneProcess,
    ];
    pub const SIDECARS: [Self; 3] = [Self::Outrigger, Self::Node, Self::NodeInOneProcess];

    pub fn name(self) -> &'static str {
        match self {
            Self::Floor => "Floor: tonic echo, no mod",
            Self::Outrigger => "Outrigger",
            Self::Node => "Peer: Node, a child per mod",
            Self::NodeInOneProcess => "Node in one process, no isolation",
        }
    }

    pub fn program(self) -> PathBuf {
        let peer = repository().join("integration-tests/benches/peer");
        match self {
            Self::Floor => std::env::current_exe().unwrap(),
            Self::Outrigger => program("outrigger"),
            Self::Node => peer.join("forked.js"),
            Self::NodeInOneProcess => peer.join("shared.js"),
        }
    }
}

/// A home with `count` mods of this `setup`, named m00, m01 and so on.
pub fn home_with(count: usize, setup: &str) -> Home {
    (0..count).fold(Home::new(), |home, number| {
        home.with_mod(&portable_mod(&format!("m{number:02}"), setup))
    })
}

/// The peer is spared TypeScript: it gets the same body as plain JavaScript.
pub fn portable_mod(id: &str, setup: &str) -> Mod {
    let own = ["camera", "wave", "inventory"].into_iter();
    let own = Vec::from_iter(own.filter(|name| setup.contains(&format!("{name}.")))).join(", ");
    let main = format!(
        r#"import * as sdk from "@outrigger/sdk";
        import {{ {own} }} from "@outrigger/game";
        const {{ {SHARED_API} }} = sdk;
        export default sdk.defineMod({{ setup(ctx) {{ {setup} }} }});"#
    );
    let peer = format!("export default (ctx, {{ {SHARED_API}, {own} }}) => {{ {setup} }};");
    Mod::new(id, &main)
        .manifest("permissions", ["stage"])
        .file("peer.mjs", peer)
}

/// A studio's own events, calls and hooks, beside both kits.
pub fn contract() -> Contract {
    Contract::from_sources(&[("bench.proto", include_str!("../bench.proto"))]).unwrap()
}

pub fn builder(contender: Contender, home: &Home) -> Builder {
    let builder = Host::builder()
        .sidecar(contender.program())
        .logger(Logger::new(|_| {}));
    builder
        .mods_dir(home.path("mods"))
        .store_dir(home.path("store"))
        .run_dir(home.path("run"))
}

/// Starts a host, and waits for its mods to run.
pub fn start(builder: Builder, mods: usize) -> (Host, GameThread) {
    let (host, game) = builder.start().unwrap();
    wait(&host, |snapshot| running(snapshot) >= mods);
    (host, game)
}

#[track_caller]
pub fn wait(host: &Host, test: impl FnMut(&Snapshot) -> bool) -> Arc<Snapshot> {
    let found = host.control().wait_for(TIMEOUT, test);
    found.unwrap_or_else(|| panic!("gave up on {:?}", host.control().snapshot().state))
}

/// As [`wait`], but panics as soon as a mod has a fault.
#[track_caller]
pub fn wait_without_fault(host: &Host, mut test: impl FnMut(&Snapshot) -> bool) -> Arc<Snapshot> {
    wait(host, |snapshot| {
        mods(snapshot).for_each(assert_no_fault);
        test(snapshot)
    })
}

pub fn assert_no_fault(info: &v1::ModInfo) {
    if let Some(fault) = &info.fault {
        panic!("{} faulted: {}", info.id, fault.message);
    }
}

/// A mod that is measured at full speed would be stopped within seconds.
pub fn get_lifted_budgets() -> v1::Budgets {
    "callsPerSecond=100000000,sustainedCores=2".parse().unwrap()
}

/// Returns the standard output. The harness polls for a process's exit, which would add to its time.
#[track_caller]
pub fn run_to_end(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{command:?}: {stdout}{stderr}");
    stdout.into_owned()
}

/// Prepares an input on several threads, and returns the results in the order of `seeds`.
pub fn generate_in_parallel<T: Send>(
    seeds: Range<u64>,
    generate: impl Fn(u64) -> T + Sync,
) -> Vec<T> {
    const THREAD_COUNT: usize = 16;
    let seeds = Vec::from_iter(seeds);
    let generate_chunk = &|chunk: &[u64]| Vec::from_iter(chunk.iter().copied().map(&generate));
    std::thread::scope(|scope| {
        let chunks = seeds.chunks(seeds.len().div_ceil(THREAD_COUNT).max(1));
        let threads = Vec::from_iter(chunks.map(|it| scope.spawn(move || generate_chunk(it))));
        threads
            .into_iter()
            .flat_map(|it| it.join().unwrap())
            .collect()
    })
}

/// Removes the files below `directory`, and then its empty directories. One at a time, each
/// removal can wait for the disk.
pub fn remove_files(directory: &Path) {
    let entries = walkdir::WalkDir::new(directory)
        .min_depth(1)
        .into_iter()
        .flatten();
    let (directories, files): (Vec<_>, Vec<_>) = entries.partition(|it| it.file_type().is_dir());
    generate_in_parallel(0..files.len() as u64, |index| {
        std::fs::remove_file(files[index as usize].path()).unwrap()
    });
    generate_in_parallel(0..directories.len() as u64, |index| {
        std::fs::remove_dir(directories[index as usize].path()).is_ok()
    });
}

pub fn mods(snapshot: &Snapshot) -> impl Iterator<Item = &v1::ModInfo> {
    snapshot.state.mods.iter().flat_map(|status| &status.info)
}

pub fn running(snapshot: &Snapshot) -> usize {
    mods(snapshot)
        .filter(|info| info.state() == v1::ModState::Running)
        .count()
}

/// The first number of the first tab.
pub fn shown_number(snapshot: &Snapshot) -> Option<f64> {
    match snapshot
        .tabs
        .tabs
        .first()?
        .panels
        .first()?
        .content
        .as_ref()?
    {
        v1::resolved_panel::Content::Metrics(metrics) => metrics.fields.first()?.number,
        _ => None,
    }
}

pub fn hit(seq: u64) -> v1::Hit {
    let offset_ms = Some((seq % 61) as f64 - 30.5);
    v1::Hit {
        seq,
        time_ms: seq as f64 * 12.5,
        column: (seq % 4) as u32,
        tier: (seq % 3) as u32,
        part: 0,
        offset_ms,
        combo: seq as u32,
        accuracy: 98.5,
    }
}

/// The arguments that pass a hit to Lua.
pub fn list_fields(hit: v1::Hit) -> impl mlua::IntoLuaMulti + Copy {
    let v1::Hit {
        seq,
        time_ms,
        column,
        tier,
        part,
        offset_ms,
        combo,
        accuracy,
    } = hit;
    (seq, time_ms, column, tier, part, offset_ms, combo, accuracy)
}
