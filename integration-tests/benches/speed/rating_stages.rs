//! The three stages of rating a library with a mod's function, each by itself.

use std::process::Command;
use std::time::Duration;

use harness::{Home, v1};
use outrigger_host::Library;
use prost::Message;

use crate::table::{self, Samples, timed};

/// Times each stage over every chart of `library`, and returns the slowest time.
pub fn time_slowest_stage(library: &dyn Library, compute: &str) -> Duration {
    let infos = library.charts().unwrap();
    let read = |info: &v1::ChartInfo| library.chart(info.chart_id).unwrap();
    let reading = Samples::of(3, |_| infos.iter().for_each(|info| drop(read(info))));
    let charts = Vec::from_iter(infos.iter().map(read));
    let round_trip = |chart: &v1::Chart| v1::Chart::decode(&chart.encode_to_vec()[..]).unwrap();
    let sending = Samples::of(3, |_| {
        charts
            .iter()
            .for_each(|chart| drop(timed(|| round_trip(chart))));
    });
    let computing = compute_in_bare_deno(&charts, compute);
    table::timing("Only reading those charts", &reading);
    table::timing("Only encoding and decoding them", &sending);
    table::timing(
        "Only building their notes and rating them, in bare Deno",
        &computing,
    );
    let medians = [reading, sending, computing].map(|samples| samples.median());
    medians.into_iter().max().unwrap()
}

fn compute_in_bare_deno(charts: &[v1::Chart], compute: &str) -> Samples {
    let notes = charts.iter().flat_map(|chart| &chart.notes);
    let columns = Vec::from_iter(notes.map(|notes| &notes.column));
    let home = Home::new();
    let path = home.write("columns.json", serde_json::to_vec(&columns).unwrap());
    let script = format!(
        r#"const charts = JSON.parse(Deno.readTextFileSync({path:?})), compute = {compute};
        const toNote = (column, index) => ({{ timeMs: index * 12.5, endMs: index * 12.5, column, kind: "tap" }});
        for (let round = 0; round < 3; round++) {{
          const start = performance.now();
          for (const columns of charts) globalThis.rating = compute({{ notes: columns.map(toNote) }});
          console.log(((performance.now() - start) * 1e6).toFixed());
        }}"#
    );
    let output = harness::run(Command::new(harness::engine()).args(["eval", &script])).success();
    let parse = |nanos: &str| Duration::from_nanos(nanos.parse().unwrap());
    Samples(output.lines().map(parse).collect())
}
