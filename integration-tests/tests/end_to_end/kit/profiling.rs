//! V8's profiler, under `dev --inspect` and `replay --profile`.

use std::fs;

use harness::{Home, Mod, assert_mentions};
use serde_json::{Value, json};

use super::dev::dev;
use super::{findings, outrigger};

/// The types make the lines of the TypeScript differ from those of the bundle.
const SEARCH: &str = "interface Range {
  end: number;
}
export function sumSines({ end }: Range): number {
  let total = 0;
  for (let index = 0; index < end; index++) total += Math.sin(index + total);
  return total;
}
";

fn create_mod(end: &str, rest: &str) -> Mod {
    let main = format!(
        "import {{ sumSines }} from './lib/search.ts';
        export default {{ setup(ctx) {{ ctx.on('play.end', () => {{ console.log('sum', sumSines({{ end: {end} }})); {rest} }}); }} }};"
    );
    Mod::new("a", &main).file("lib/search.ts", SEARCH)
}

#[test]
fn a_replay_reports_the_hottest_line_and_writes_a_profile_of_the_source() {
    let home = Home::new().with_mod(&create_mod("Infinity", ""));
    let sidecar = home.sidecar().budget("handlerCpuMs=1").start();
    sidecar.wait_running("a");
    sidecar.emit("a", "play.end", json!({}));
    let recording = sidecar.wait_fault("a").recording;
    drop(sidecar);

    // The first handler is over its recorded budget, and the second also throws.
    for (rest, flag, file) in [
        ("", "--profile", "a.cpuprofile"),
        ("throw new Error('no');", "--profile=out.json", "out.json"),
    ] {
        home.install(&create_mod("5e6", rest));
        let replay = outrigger(&home, &format!("replay {recording} {flag}"));
        let report = if rest.is_empty() {
            replay.success()
        } else {
            findings(replay)
        };
        let mut rows = report.lines().skip_while(|line| !line.contains("Function"));
        let hottest = rows.nth(1).unwrap_or_else(|| panic!("{report}"));
        assert_mentions(
            hottest,
            &["lib/search.ts:6", "sumSines", "total += Math.sin"],
        );

        let profile: Value = serde_json::from_slice(&fs::read(home.path(file)).unwrap()).unwrap();
        let get_length = |key: &str| profile[key].as_array().unwrap().len();
        assert_eq!(get_length("samples"), get_length("timeDeltas"));
        let mut frames = profile["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["callFrame"]);
        let frame = frames.find(|it| it["functionName"] == "sumSines").unwrap();
        assert!(
            frame["url"].as_str().unwrap().ends_with("/a/lib/search.ts"),
            "{frame}"
        );
        assert_eq!(frame["lineNumber"], 3);
    }
}

#[test]
fn an_inspected_worker_is_sampled_and_its_slow_handler_is_counted() {
    let home = Home::new().with_mod(&create_mod("5e6", ""));
    let dev = dev(&home, "mods/a --no-game --inspect=0");
    dev.wait_running("a");
    let client = super::debugger::run_client(&home, &dev, "profiler.ts", &["sumSines"]);
    client.wait_log(&["profiler started"]);
    dev.emit("a", "play.end", json!({}));
    dev.wait_log(&["[a] sum"]);
    home.write("resume", "");
    let sample_count: u32 = client.finish().success().trim().parse().unwrap();
    assert!(sample_count >= 10, "{sample_count}");
    let info = dev.wait_mod("a", "count its run", |info| {
        info.cost.is_some_and(|it| it.handler_runs == 1)
    });
    let cost = info.cost.unwrap();
    assert_eq!((cost.slow_handlers, cost.handler_p99_ms > 2.0), (1, true));
}
