//! A game with mods: `cargo run --example minimal_game -- DATA_DIR MODS_DIR`.
//!
//! The sidecar, `outrigger`, must be beside it, on `PATH` or in `OUTRIGGER_SIDECAR`.

use std::{env, thread, time::Duration};

use outrigger_host::Host;
use outrigger_library::SledLibrary;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = |place| env::args().nth(place).ok_or("name DATA_DIR and MODS_DIR");
    let (mods, library) = (folder(2)?, SledLibrary::open(folder(1)?)?);
    let host = Host::builder().library(library.clone()).store(library);
    let (_host, mut game) = host.mods_dir(mods).start()?;
    game.select(1);
    let mut drawn = game.snapshot().tabs.clone();
    loop {
        if drawn != game.snapshot().tabs {
            drawn = game.snapshot().tabs.clone();
            drawn.tabs.iter().for_each(|tab| println!("{tab:#?}"));
        }
        game.end_frame();
        thread::sleep(Duration::from_millis(16));
    }
}
