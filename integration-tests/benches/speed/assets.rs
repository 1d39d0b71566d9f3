//! Assets until the game has their bytes, against reading and hashing the same files.

use std::fs;
use std::time::Duration;

use harness::Home;
use outrigger_proto::Contract;
use prost::Message;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

use crate::rig::{self, Contender};
use crate::table::{self, Samples, timed};
use crate::world;

const ROUNDS: usize = 3;
const CONTRACT: &str = r#"syntax = "proto3"; package art; import "outrigger/v1/options.proto";
    option (outrigger.v1.game) = { id: "art", version: "1.0.0" };
    message Calls { oneof call {
      Sprite sprites_register = 1000 [(outrigger.v1.sdk) = {name: "sprites.register", setup_only: true, key: "id"}];
    } }
    message Sprite { string file = 1 [(outrigger.v1.bounds).asset = true]; string id = 2; }"#;

#[derive(Message)]
struct Sprite {
    #[prost(string, tag = "1")]
    file: String,
}

pub fn run() {
    for (title, sizes) in [
        ("300 and 3,000 files of 16 KiB", [(300, 16), (3000, 16)]),
        ("A file of 10 and 100 MiB", [(1, 10 << 10), (1, 100 << 10)]),
    ] {
        let times = sizes.map(|(file_count, kibibytes)| measure(file_count, kibibytes << 10));
        let [starting, opening] = table::transpose(times);
        table::start_comparisons(title);
        let floor = "Reading and hashing them";
        table::compare("A first start, until `ready`", floor, 3.0, starting);
        table::compare("`open_asset` of each in turn", floor, 3.0, opening);
    }
}

fn measure(file_count: usize, file_bytes: usize) -> [[Duration; 2]; 2] {
    let home = Home::new();
    let manifest = json!({
        "id": "art", "name": "Art", "version": "1.0.0", "apiVersion": 1,
        "content": { "sprites.register": ["sprites.json"] },
    });
    home.write("mods/0/mod.json", manifest.to_string());
    let mut bytes = vec![0; file_bytes];
    let entries = Vec::from_iter((0..file_count).map(|index| {
        fastrand::Rng::with_seed(index as u64).fill(&mut bytes);
        home.write(&format!("mods/0/{index}.bin"), &bytes);
        json!({ "id": format!("s{index}"), "file": format!("{index}.bin") })
    }));
    home.write("mods/0/sprites.json", json!(entries).to_string());

    let mut samples = [(); 3].map(|()| Samples::default());
    for round in 0..ROUNDS {
        // Hashes are cached by directory, so each round is a first start.
        let directory = home.path(&format!("mods/{}", round + 1));
        fs::rename(home.path(&format!("mods/{round}")), &directory).unwrap();
        let contract = Contract::from_sources(&[("art.proto", CONTRACT)]).unwrap();
        let builder = rig::builder(Contender::Outrigger, &home).contract(contract);
        let (starting, (host, _game)) = timed(|| world::start_until_ready(builder));
        let (control, snapshot) = (host.control(), host.control().snapshot());
        let (opening, total_bytes) = timed(|| {
            (snapshot.declarations.iter())
                .map(|entry| Sprite::decode(entry.argument.bytes()).unwrap())
                .map(|sprite| control.open_asset(&sprite.file).unwrap().len())
                .sum::<usize>()
        });
        assert_eq!(total_bytes, file_count * file_bytes);
        let hash_file =
            |index| xxh3_128(&fs::read(directory.join(format!("{index}.bin"))).unwrap());
        let (hashing, _) = timed(|| Vec::from_iter((0..file_count).map(hash_file)));
        for (samples, time) in samples.iter_mut().zip([starting, opening, hashing]) {
            samples.0.push(time);
        }
    }
    rig::remove_files(&home.path("mods"));
    let [starting, opening, hashing] = samples.map(|it| it.median());
    [[starting, hashing], [opening, hashing]]
}
