//! The least that a game needs: start the mods, and read what they publish.
//!
//!     cargo run -p outrigger-host --example minimal -- sdk-ts/examples

use std::sync::Arc;
use std::time::Duration;

use outrigger_host::{Host, MemoryStore};

fn main() -> Result<(), outrigger_host::Error> {
    let mods = std::env::args().nth(1).unwrap_or("sdk-ts/examples".into());
    // A real game names no store, and so keeps what its mods save.
    let host = Host::builder().store(Arc::new(MemoryStore::default()));
    let (_host, mut game) = host.mods_dir(mods).start()?;
    game.select(1);
    for _frame in 0..120 {
        game.end_frame();
        std::thread::sleep(Duration::from_millis(16));
    }
    for tab in &game.snapshot().tabs.tabs {
        println!("{}: {}", tab.key, tab.title);
    }
    Ok(())
}
