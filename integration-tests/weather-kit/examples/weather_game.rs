//! A game whose only kit is the weather. It prints the rainfall whenever that changes.
//!
//!     cargo run -p outrigger-weather-kit --example weather_game -- MODS_DIRECTORY RUN_DIRECTORY

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;
use std::{env, thread};

use outrigger_host::{Contract, Host, MemoryStore};
use outrigger_weather_kit::{Conditions, PROTO_FILE, attach_kit};

fn main() -> Result<(), Box<dyn Error>> {
    let (mods_directory, run_directory) = (env::args().nth(1).zip(env::args().nth(2)))
        .ok_or("usage: weather_game MODS_DIRECTORY RUN_DIRECTORY")?;
    let contract =
        Contract::from_sources(&[("farm.proto", include_str!("farm.proto")), PROTO_FILE])?;
    let (_host, mut game) = attach_kit(Host::builder())
        .contract(contract)
        .mods_dir(mods_directory)
        .run_dir(run_directory)
        .store(Arc::new(MemoryStore::default()))
        .start()?;
    let mut printed = None;
    loop {
        let conditions = game.snapshot().part::<Conditions>().copied();
        if let Some(current) = conditions.filter(|_| conditions != printed) {
            println!("rainfall {} mm", current.rainfall_mm);
            printed = conditions;
        }
        game.end_frame();
        thread::sleep(Duration::from_millis(16));
    }
}
