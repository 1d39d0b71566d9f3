//! A studio's contract at a usual size and at ten times it, through Rust, gRPC and the commands.

use harness::v1::{self, mods_client::ModsClient};
use harness::{Home, Mod, Role, answer};
use outrigger_proto::Contract;
use serde_json::json;

use crate::rig::{self, Contender};
use crate::table::{self, Samples, show};

const RUNS: usize = 7;
const SIZES: [usize; 2] = [50, 500];

pub fn run() {
    let [usual, large] = SIZES.map(measure);
    table::header(&[
        "Events, calls and hooks, each",
        &SIZES[0].to_string(),
        &SIZES[1].to_string(),
    ]);
    for ((work, usual), (_, large)) in usual.iter().zip(&large).take(5) {
        table::row(&[work, &show(usual.median()), &show(large.median())]);
    }
    table::start_comparisons("50 and 500 each of events, calls and hooks");
    for index in 5..usual.len() {
        let times = [&usual, &large].map(|rows| [index, 0].map(|row| rows[row].1.median()));
        table::compare(usual[index].0, "`Contract::load`", 3.0, times);
    }
    table::targets_header();
    let wording = "Loading a contract ten times as large: 12× the time";
    table::at_most(wording, large[0].1.median(), usual[0].1.median(), 12.0);
}

fn measure(size: usize) -> [(&'static str, Samples); 9] {
    let body = r#"textTab("t"); ctx.on("event.n0", () => {});"#;
    let home = Home::new().with_mod(&Mod::setup("plain", body));
    let file = home.write("game.proto", source(size));
    let loading = Samples::of(RUNS, |_| Contract::load(&file).unwrap());
    let builder = || rig::builder(Contender::Outrigger, &home).contract(file.clone());
    let starting = Samples::of(RUNS, |_| rig::start(builder(), 1));
    let time_command = |line: &str| {
        Samples::of(RUNS, |_| {
            rig::run_to_end(home.command("outrigger").args(line.split(' ')))
        })
    };
    let [types, checking, csharp, gdscript, docs] = [
        "types mods/plain",
        "check --no-types mods/plain",
        "bindings --language csharp --out generated",
        "bindings --language gdscript --out generated",
        "docs --out site",
    ]
    .map(|line| time_command(&format!("{line} --game game.proto")));
    let next = source(size)
        .replace("1.0.0", "2.0.0")
        .replace("float y", "float z");
    home.write("next.proto", next);
    let diff = time_command("diff game.proto next.proto");

    let sidecar = home
        .sidecar()
        .args(&["--game", file.to_str().unwrap()])
        .start();
    sidecar.wait_running("plain");
    let event = Contract::load(&file)
        .unwrap()
        .event_from_json("event.n0", &json!({}))
        .ok();
    let request = v1::EmitRequest {
        event,
        mod_id: String::new(),
    };
    let mut mods = ModsClient::new(sidecar.connect(Role::Sidecar));
    let emitting = Samples::of(200, |_| answer(mods.emit(request.clone())).unwrap());
    [
        ("`Contract::load`", loading),
        ("From the builder's `start` to a running mod", starting),
        ("`outrigger types`", types),
        ("`outrigger check --no-types`", checking),
        ("`Mods/Emit`", emitting),
        ("`outrigger bindings` for C#", csharp),
        ("`outrigger bindings` for GDScript", gdscript),
        ("`outrigger docs`", docs),
        ("`outrigger diff`, with every message changed", diff),
    ]
}

fn source(size: usize) -> String {
    let list = |message: &str, kind: &str, answer: &str| {
        let field = |at| {
            let options = format!(r#"(outrigger.v1.sdk) = {{name: "{kind}.n{at}"{answer}}}"#);
            format!(
                "// About it.\nThing{at} {kind}_{at} = {} [{options}];\n",
                1000 + at
            )
        };
        let fields: String = (0..size).map(field).collect();
        format!("message {message} {{ oneof {kind} {{\n{fields}}} }}\n")
    };
    let thing = |at| {
        format!(
            "message Thing{at} {{ string name = 1; float x = 2; float y = 3; repeated uint32 ids = 4; }}\n"
        )
    };
    let header = r#"syntax = "proto3"; package large; import "outrigger/v1/options.proto";
        option (outrigger.v1.game) = { id: "large", version: "1.0.0" };"#;
    let lists = [
        list("Events", "event", ""),
        list("Calls", "call", ""),
        list("Hooks", "hook", r#", answer: "large.Thing0""#),
    ];
    format!(
        "{header}\n{}{}",
        lists.concat(),
        (0..size).map(thing).collect::<String>()
    )
}
