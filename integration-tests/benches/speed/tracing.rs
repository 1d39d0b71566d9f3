//! What a trace costs the event rate, and what the profiler costs a replay.

use std::time::Duration;

use harness::os::Signal;
use harness::v1::{TraceRequest, mods_client::ModsClient};
use harness::{Home, Mod, Role, answer};
use outrigger_proto::transport;
use serde_json::json;

use crate::rig::{self, Contender, TALLY};
use crate::table::{self, interleaved, timed};
use crate::throughput::flood;
use crate::wire::{self, Wire};

const ROUNDS: usize = 5;

pub fn run() {
    let [complete, filtered] = table::transpose([1, 10].map(time_events));
    table::start_comparisons("A million events, to each of 1 and 10 mods");
    table::compare("With a trace of everything", "No trace", 2.0, complete);
    table::compare("With a trace of one call", "No trace", 1.25, filtered);
    table::start_comparisons("A recording of 20 and 200 events");
    let replays = [20, 200].map(time_replays);
    table::compare("`outrigger replay --profile`", "`replay`", 2.0, replays);
}

/// The reader takes entries as fast as it can, and misses those that it is too slow for.
fn time_events(mod_count: usize) -> [[Duration; 2]; 2] {
    let runtime = wire::runtime();
    let open = |names: Option<Vec<String>>| {
        let home = rig::home_with(mod_count, &TALLY.replace("game.hit", "step"));
        let run_dir = home.path("run");
        let wire = runtime.block_on(Wire::open_in(Contender::Outrigger, home, mod_count));
        if let Some(names) = names {
            let connecting = transport::connect(&run_dir, Role::Sidecar);
            let mut client = ModsClient::new(harness::runtime().block_on(connecting).unwrap());
            let mod_id = String::new();
            let mut stream = answer(client.trace(TraceRequest { mod_id, names })).unwrap();
            harness::runtime()
                .spawn(async move { while let Ok(Some(_)) = stream.message().await {} });
        }
        Some(wire)
    };
    let mut wires = [None, Some(Vec::new()), Some(vec!["values.set".to_owned()])].map(open);
    let mut run_rounds = |rounds| {
        interleaved(rounds, &mut wires, |slot| {
            let time;
            (time, *slot) = wire::in_task(&runtime, flood(slot.take().unwrap(), wire::STEP));
            // The reader's backlog must not slow the next contender.
            std::thread::sleep(Duration::from_millis(100));
            vec![time]
        })
    };
    run_rounds(1);
    let samples = run_rounds(ROUNDS);
    [1, 2].map(|index| [samples[index].median(), samples[0].median()])
}

fn time_replays(event_count: usize) -> [Duration; 2] {
    let body = format!(
        r#"let count = 0, total = 0;
        ctx.on("play.end", () => {{
          for (let index = 0; index < 20000; index++) total += Math.sin(index + total);
          if (++count === {event_count}) report("total", total);
        }});"#
    );
    let home = Home::new().with_mod(&Mod::setup("sines", &body));
    let sidecar = home.sidecar().args(&["--record", "recordings"]).start();
    sidecar.wait_running("sines");
    for _ in 0..event_count {
        sidecar.emit("sines", "play.end", json!({}));
    }
    harness::wait_until("the last event", || {
        assert_eq!(sidecar.mod_info("sines").fault, None);
        !sidecar.reports("sines", "total").is_empty()
    });
    sidecar.signal(Signal::TERM);
    sidecar.finish();
    let mut entries = std::fs::read_dir(home.path("recordings")).unwrap();
    let recording = entries.next().unwrap().unwrap().path();
    let samples = interleaved(3, &mut [Some("--profile"), None], |&mut flag| {
        let mut replay = home.command("outrigger");
        vec![timed(|| rig::run_to_end(replay.arg("replay").arg(&recording).args(flag))).0]
    });
    [0, 1].map(|index| samples[index].median())
}
