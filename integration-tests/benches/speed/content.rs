//! Content packs until `ready`, against parsing their JSON.

use std::fs;
use std::path::PathBuf;

use harness::{Home, wait_until};
use serde_json::{Value, json};

use crate::table::{self, Samples, interleaved, timed};
use crate::world;

const PACK_COUNT: usize = 200;
const ENTRIES_PER_PACK: usize = 500;
const ROUNDS: usize = 5;

pub fn run() {
    let [ready, parsing] = measure(PACK_COUNT);
    let [tenth_ready, _] = measure(PACK_COUNT / 10);
    table::timings_header();
    table::timing("200 packs with 100,000 entries, until `ready`", &ready);
    table::timing("Reading and parsing their JSON with serde_json", &parsing);
    table::timing("20 packs with 10,000 entries, until `ready`", &tenth_ready);
    table::targets_header();
    let ready = ready.median();
    table::at_most("Content: 3× parsing its JSON", ready, parsing.median(), 3.0);
    table::at_most(
        "Content: 12× a tenth of it",
        ready,
        tenth_ready.median(),
        12.0,
    );
}

/// Returns the times until `ready`, and those of parsing alone.
fn measure(pack_count: usize) -> [Samples; 2] {
    let home = Home::new();
    let files = Vec::from_iter((0..pack_count).map(|index| write_pack(&home, index)));
    let mut start = || {
        let (time, (_host, mut game)) =
            timed(|| world::start_until_ready(world::create_builder(&home)));
        wait_until("every entry", || {
            game.snapshot().declarations.len() == pack_count * ENTRIES_PER_PACK
        });
        time
    };
    let parse_file = |path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    let mut parse = || timed(|| Vec::from_iter(files.iter().map(parse_file))).0;
    let mut contenders: [&mut dyn FnMut() -> _; 2] = [&mut start, &mut parse];
    let samples = interleaved(ROUNDS, &mut contenders, |run| vec![run()]);
    samples.try_into().ok().unwrap()
}

/// Returns the path of the pack's entries.
fn write_pack(home: &Home, pack_index: usize) -> PathBuf {
    let id = format!("pack-{pack_index}");
    let manifest = json!({
        "id": id, "name": id, "version": "1.0.0", "apiVersion": 1,
        "content": { "items.register": ["items.json"] },
    });
    home.write(&format!("mods/{id}/mod.json"), manifest.to_string());
    let entries = Vec::from_iter((0..ENTRIES_PER_PACK).map(|index| {
        json!({
            "id": format!("{id}.item-{index}"), "name": format!("Item {index} of {id}"),
            "damage": index, "weight": index as f64 / 8.0, "tags": ["weapon", "rare"],
        })
    }));
    let text = serde_json::to_string_pretty(&entries).unwrap();
    home.write(&format!("mods/{id}/items.json"), text)
}
