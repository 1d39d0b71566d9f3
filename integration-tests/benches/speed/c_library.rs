//! One frame through the Rust host and through the C library.

use std::ffi::CString;
use std::hint::black_box;
use std::thread::sleep;
use std::time::Duration;

use outrigger_proto::sdk;
use prost::Message;

use crate::c_game::CGame;
use crate::rig::{self, Contender, TALLY};
use crate::table::{self, interleaved, timed};

const MODS: usize = 16;
const EVENTS: u64 = 100;
const FRAMES: usize = 240;
const PAUSE: Duration = Duration::from_millis(16);

pub fn run() {
    let [rust_home, home] = [(); 2].map(|()| rig::home_with(MODS, TALLY));
    let (_host, mut game) = rig::start(rig::builder(Contender::Outrigger, &rust_home), MODS);
    let c_game = CGame::start(&home, None);
    let CGame {
        host,
        emit,
        emit_bytes,
        poll,
        snapshot,
        end_frame,
        ..
    } = c_game;

    let hits: Vec<_> = (0..EVENTS).map(rig::hit).collect();
    let json = |hit| CString::new(sdk::to_json(hit).to_string()).unwrap();
    let texts: Vec<_> = hits.iter().map(json).collect();
    let encodings: Vec<_> = hits.iter().map(Message::encode_to_vec).collect();
    let name = c"game.hit".as_ptr();
    let finish = || {
        black_box((poll(host), snapshot(host)));
        end_frame(host);
    };
    let mut frames: [&mut dyn FnMut(); 3] = [
        &mut || {
            hits.iter().for_each(|&hit| assert!(game.hit(hit)));
            black_box((game.poll(), game.snapshot().revision));
            game.end_frame();
        },
        &mut || {
            (encodings.iter())
                .for_each(|it| assert!(emit_bytes(host, name, it.as_ptr(), it.len())));
            finish();
        },
        &mut || {
            (texts.iter()).for_each(|text| assert!(emit(host, name, text.as_ptr())));
            finish();
        },
    ];
    let times = interleaved(FRAMES, &mut frames, |frame| {
        sleep(PAUSE);
        vec![timed(frame).0]
    });

    println!("\nA frame of {EVENTS} hits to {MODS} mods, with its poll, snapshot and end.");
    table::timings_header();
    let ways = ["Rust", "C, protobuf", "C, JSON"];
    (ways.iter().zip(&times)).for_each(|(way, samples)| table::timing(way, samples));
    table::targets_header();
    for (index, max_ratio) in [(1, 2.0), (2, 2.5)] {
        let wording = format!("{}: at most {max_ratio}× the Rust host's time", ways[index]);
        table::at_most(
            &wording,
            times[index].median(),
            times[0].median(),
            max_ratio,
        );
    }
}
