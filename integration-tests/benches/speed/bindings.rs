//! Rules and entities from Rust, generated C# and GDScript, on the game in `benches/world`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use harness::{Home, program, repository, run as run_command, tool, v1};
use outrigger_host::{GameThread, Polled};
use serde_json::Value;

use crate::rules::{apply_to_frame, bind_game};
use crate::table::{self, Samples, show, timed};
use crate::world::{self, Calls, Entities, Entity, Events};

const ENTITY_COUNT: u32 = 500;
const SAMPLE_COUNT: usize = 1000;

pub fn run() {
    let home = world::create_home();
    let rust = time_rust(&home);
    let (csharp, gdscript) = (run_csharp(&home), run_gdscript(&home));
    let get_times = |report: &Value, keys: [&str; 2]| {
        keys.map(|key| Duration::from_nanos(report[key].as_u64().unwrap()))
    };
    let [typed, scripted] = [&csharp, &gdscript].map(|it| get_times(it, ["rulesNs", "entitiesNs"]));
    let [callables, json] = get_times(&gdscript, ["callablesNs", "jsonNs"]);

    table::header(&[
        "The game thread's time",
        "200 applications of two rules",
        "500 entities out and back",
    ]);
    for (name, [rules, entities]) in [
        ("Rust", rust),
        ("Generated C#, on .NET", typed),
        ("GDScript", scripted),
        (
            "GDScript without Outrigger: callables, and JSON",
            [callables, json],
        ),
    ] {
        table::row(&[&name, &show(rules), &show(entities)]);
    }
    table::targets_header();
    table::at_most("Rules from C#: 2× Rust's time", typed[0], rust[0], 2.0);
    table::at_most("Entities from C#: 3× Rust's time", typed[1], rust[1], 3.0);
    for key in ["rulesGarbageBytes", "entitiesGarbageBytes"] {
        table::target(&format!("C#: no `{key}`"), &csharp[key], csharp[key] == 0);
    }
    table::at_most(
        "Rules from GDScript: 0.5× callables",
        scripted[0],
        callables,
        0.5,
    );
    let in_place = Duration::from_nanos(gdscript["inPlaceNs"].as_u64().unwrap());
    table::at_most("The same with `apply_in_place`", in_place, callables, 0.5);
    table::at_most(
        "Entities from GDScript: 0.5× Godot's JSON",
        scripted[1],
        json,
        0.5,
    );
}

/// Returns the medians for rules and for entities.
pub fn time_rust(home: &Home) -> [Duration; 2] {
    // As in the other languages, the mod runs with no pause between rounds.
    let budgets = v1::Budgets {
        sustained_cores: Some(64.0),
        ..v1::Budgets::default()
    };
    let builder = world::create_builder(home)
        .calls::<Calls>()
        .budgets(budgets);
    let (_host, mut game) = world::start_until_ready(builder);
    let mut events = Events::default();
    let exchanges = (0..SAMPLE_COUNT).map(|_| exchange_entities(&mut game, &mut events));
    let entities = Samples(exchanges.collect()).median();
    let mut apply = bind_game(&mut game);
    [
        Samples::of(SAMPLE_COUNT, |_| apply_to_frame(&mut apply)).median(),
        entities,
    ]
}

/// Returns the time of emitting, and of the poll that has the moves. The wait is not counted.
fn exchange_entities(game: &mut GameThread, events: &mut Events) -> Duration {
    let (emitting, ()) = timed(|| {
        let Entities { entities } = events.entities_moved.get_or_insert_default();
        entities.clear();
        entities.extend((0..ENTITY_COUNT).map(|id| Entity {
            id,
            x: id as f32 * 0.5,
            y: id as f32 * 0.25,
            health: 100,
        }));
        game.emit(events).unwrap();
        game.end_frame();
    });
    loop {
        std::thread::yield_now();
        let (polling, x_sum) = timed(|| {
            let Polled::Call(call) = game.poll()? else {
                return None;
            };
            let moves = call.argument.get::<Calls>()?.entities_move.as_ref()?;
            game.end_frame();
            Some(moves.entities.iter().map(|it| it.x).sum::<f32>())
        });
        if let Some(x_sum) = x_sum {
            assert_eq!(
                x_sum,
                (0..ENTITY_COUNT)
                    .map(|id| id as f32 * 0.5 + 1.0)
                    .sum::<f32>()
            );
            return emitting + polling;
        }
    }
}

fn run_csharp(home: &Home) -> Value {
    let directory = home.path("csharp");
    let mut generate = home.command("outrigger");
    generate.args([
        "bindings",
        "--language",
        "csharp",
        "--out",
        "csharp",
        "--game",
    ]);
    run_command(generate.arg(world::get_contract_path())).success();
    let binding = fs::read_dir(repository().join("game-client/c/csharp")).unwrap();
    let project = ["benches/csharp/Benchmark.cs", "engines/Game.csproj"];
    let project = project.map(|path| repository().join("integration-tests").join(path));
    for file in binding.map(|entry| entry.unwrap().path()).chain(project) {
        fs::copy(&file, directory.join(file.file_name().unwrap())).unwrap();
    }
    let create_command = || {
        let mut dotnet = home.foreign_command(tool("dotnet", "engines"));
        dotnet
            .current_dir(&directory)
            .env("OUTRIGGER_LIBRARY", program("liboutrigger.so"));
        dotnet.envs(
            ["CLI_TELEMETRY_OPTOUT", "SYSTEM_GLOBALIZATION_INVARIANT"]
                .map(|it| (format!("DOTNET_{it}"), "1")),
        );
        dotnet
    };
    // The only source of packages is a directory that has none.
    let arguments =
        "build --configuration Release --source ../mods --output out --disable-build-servers";
    run_command(create_command().args(arguments.split(' '))).success();
    read_report(create_command().arg("out/Game.dll"), home)
}

fn run_gdscript(home: &Home) -> Value {
    let extensions = "res://addons/outrigger/outrigger.gdextension\n";
    home.write("godot/.godot/extension_list.cfg", extensions);
    for name in ["project.godot", "benchmark.gd"] {
        let source = repository()
            .join("integration-tests/benches/godot")
            .join(name);
        fs::copy(source, home.path("godot").join(name)).unwrap();
    }
    let mut install = Command::new(repository().join(".ci/dist/godot-addon"));
    run_command(install.arg(home.path("godot")).arg("release")).success();
    let mut godot = Command::new(repository().join(".ci/tools/godot"));
    godot.args(["--headless", "--path"]).arg(home.path("godot"));
    read_report(godot.args(["--script", "benchmark.gd", "--"]), home)
}

/// Runs a benchmark, and parses the last line of its output.
fn read_report(command: &mut Command, home: &Home) -> Value {
    let directories: [PathBuf; 3] = ["mods", "data", "run"].map(|name| home.path(name));
    command.arg(world::get_contract_path()).args(directories);
    let output = run_command(command.env("OUTRIGGER_SIDECAR", program("outrigger"))).success();
    serde_json::from_str(output.trim().lines().last().unwrap()).unwrap()
}
