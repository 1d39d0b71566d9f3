//! A mod's state in a saved game, against JSON of the same state in bare Deno.

use std::process::Command;
use std::time::Duration;

use harness::{Home, Mod};

use crate::rig::{self, Contender};
use crate::table::{self, Samples, timed};
use crate::world;

/// The larger is most of a mod's quota.
const KEY_COUNTS: [usize; 2] = [400, 4000];
const ROUNDS: usize = 9;

const CREATE_STATE: &str = r#"const createState = () => Object.fromEntries(Array.from({ length: KEY_COUNT }, (_, index) =>
    [`unit-${index}`, { name: `Unit ${index}`, x: index / 8, y: index * 3, items: Array(12).fill(`item-${index}`) }]));"#;
/// Column 1 writes the state. Each hit is answered with its `timeMs` plus the number of valid keys.
const MOD: &str = r#"
    const { save } = sdk, field = { label: "Keys", source: { kind: "value", key: "answer" } };
    tabs.register({ id: "t", title: "T", order: 0, panels: [{ kind: "metrics", title: "M", fields: [field] }] });
    save.keys();
    ctx.on("game.hit", ({ timeMs, column }) => {
      if (column === 1) for (const [key, value] of Object.entries(createState())) save.set(key, value);
      values.set("answer", timeMs + save.keys().filter((key) => save.get(key).items.length === 12).length);
    });"#;
const BASELINE: &str = r#"
    const state = createState(), text = JSON.stringify(state);
    for (const work of [() => JSON.stringify(state), () => JSON.parse(text)]) {
      const times = Array.from({ length: 31 }, () => { const start = performance.now(); work(); return performance.now() - start; });
      console.log(String(times.sort((a, b) => a - b)[15] / 1000));
    }"#;

pub fn run() {
    let [export, load, resume] = table::transpose(KEY_COUNTS.map(measure));
    table::start_comparisons("400 and 4,000 keys of 200 bytes");
    table::compare("`export_save`", "`JSON.stringify`", 0.5, export);
    table::compare("`load_save` returns", "`JSON.parse`", 0.5, load);
    let work = "`load_save`, until the mod has read every key";
    table::compare(work, "The same in a new game", 2.0, resume);
}

fn measure(key_count: usize) -> [[Duration; 2]; 3] {
    let create_state = CREATE_STATE.replace("KEY_COUNT", &key_count.to_string());
    let home = Home::new().with_mod(&Mod::setup("keeper", &format!("{create_state}{MOD}")));
    let builder = rig::builder(Contender::Outrigger, &home).budgets(rig::get_lifted_budgets());
    let (host, mut game) = world::start_until_ready(builder);
    let (control, mut time_ms) = (host.control(), 0.0);
    let mut send_hit = |column, expected_count: usize| {
        time_ms += 10_000.0;
        game.hit(harness::v1::Hit {
            time_ms,
            column,
            ..rig::hit(0)
        });
        game.end_frame();
        let answered = rig::wait_without_fault(&host, |snapshot| {
            rig::shown_number(snapshot) >= Some(time_ms)
        });
        let expected = time_ms + expected_count as f64;
        assert_eq!(rig::shown_number(&answered), Some(expected));
    };
    send_hit(1, key_count);
    let export = |_| {
        let exported = control.export_save(harness::TIMEOUT).unwrap();
        assert!(exported.late_mods.is_empty());
        exported.data
    };
    let (exporting, data) = (Samples::of(5 * ROUNDS, export).median(), export(0));
    let [mut loading, mut resuming, mut starting] = [(); 3].map(|()| Samples::default());
    for _ in 0..ROUNDS {
        let (time, ()) = timed(|| {
            control.new_save(1).unwrap();
            send_hit(0, 0);
        });
        starting.0.push(time);
        let (time, ()) = timed(|| {
            (loading.0).push(timed(|| control.load_save(&data).unwrap()).0);
            send_hit(0, key_count);
        });
        resuming.0.push(time);
    }
    let script = create_state + BASELINE;
    let output = rig::run_to_end(Command::new(harness::engine()).args(["eval", &script]));
    let seconds = Vec::from_iter(output.lines().map(|line| line.parse().unwrap()));
    let [stringifying, parsing] = [0, 1].map(|index| Duration::from_secs_f64(seconds[index]));
    [
        [exporting, stringifying],
        [loading.median(), parsing],
        [resuming.median(), starting.median()],
    ]
}
