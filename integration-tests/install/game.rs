//! A studio's own game, which knows Outrigger only by its git URL.

use std::time::Duration;

use outrigger_host::Host;

fn main() -> Result<(), outrigger_host::Error> {
    let (_host, mut game) = Host::builder().mods_dir("mods").start()?;
    loop {
        game.end_frame();
        if let Some(tab) = game.snapshot().tab("greeter/main") {
            println!("{}: {}", tab.key, tab.title);
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(16));
    }
}
