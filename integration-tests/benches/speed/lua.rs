//! The Lua binding in LÖVE, against the Rust host.

use std::time::Duration;

use harness::{program, repository};
use serde_json::{Value, json};

use crate::bindings::time_rust;
use crate::rig;
use crate::table::{self, Samples, timed};
use crate::world::{self, Entities, Entity, Events};

const EVENT_COUNT: u32 = 100;

pub fn run() {
    let home = world::create_home();
    let [rules, entities] = time_rust(&home);
    let events = time_rust_events();
    let config = json!({
        "contract": world::get_contract_path(),
        "mods": [home.path("mods")],
        "data": home.path("data"),
        "runDir": home.path("run"),
        "sidecar": program("outrigger"),
        "budgets": { "sustainedCores": 64 },
    });
    let arena = repository().join("game-client/arena");
    let mut love = home.foreign_command("love");
    love.env("OUTRIGGER_LIBRARY", program("liboutrigger.so"))
        .env(
            "LUA_PATH",
            format!("{0}/?.lua;{0}/?/init.lua", arena.display()),
        )
        .arg(repository().join("integration-tests/benches/lua"))
        .arg(config.to_string());
    let report: Value = serde_json::from_str(&rig::run_to_end(&mut love)).unwrap();

    table::start_comparisons("The game thread's time in LuaJIT");
    for (work, key, rust) in [
        ("20 and 200 applications of two rules", "rules", rules),
        ("10 and 100 events", "events", events),
        ("50 and 500 entities out and back", "entities", entities),
    ] {
        let get_time = |size: usize| Duration::from_secs_f64(report[key][size].as_f64().unwrap());
        table::compare(work, "Rust", 3.0, [0, 1].map(|size| [get_time(size), rust]));
    }
}

/// Each event has one entity. The moves are polled off the clock.
fn time_rust_events() -> Duration {
    let home = world::create_home();
    let builder = world::create_builder(&home).budgets(rig::get_lifted_budgets());
    let (_host, mut game) = world::start_until_ready(builder);
    let mut events = Events::default();
    let time_frame = |_| {
        let (time, ()) = timed(|| {
            for id in 0..EVENT_COUNT {
                let Entities { entities } = events.entities_moved.get_or_insert_default();
                let (x, y) = (id as f32 * 0.5, id as f32 * 0.25);
                entities.clear();
                entities.push(Entity {
                    id,
                    x,
                    y,
                    health: 100,
                });
                game.emit(&events).unwrap();
            }
            game.end_frame();
        });
        std::thread::sleep(Duration::from_millis(6));
        while game.poll().is_some() {}
        time
    };
    Samples((0..100).map(time_frame).collect()).median()
}
