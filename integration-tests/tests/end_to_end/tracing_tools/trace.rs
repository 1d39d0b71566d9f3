//! `Mods/Trace` and `outrigger trace`.

use harness::os::Signal;
use harness::v1::{TraceEntry, TraceKind, TraceRequest};
use harness::{Home, Mod, Process, Recording, Role, Server, answer, assert_mentions};
use harness::{wait_for, wait_until};
use serde_json::{Value, json};

use super::{Mine, create_mod};

const MINER: &str = r#"
ctx.on("ore.found", async ({ text }) => {
  const { kilograms } = await cart.weigh({ text });
  chat.say({ text: `${kilograms} kg of ${text}` });
});
ctx.answer("vein.roll", ({ text }) => {
  if (text === "throw") throw new Error("cave-in\n0.1 [other] forged");
  return { kilograms: 2 };
});"#;

/// Returns once the trace has started.
fn open_trace(server: &Server, mod_id: &str, names: &[&str]) -> Recording<TraceEntry> {
    let request = TraceRequest {
        mod_id: mod_id.to_owned(),
        names: names.iter().map(ToString::to_string).collect(),
    };
    Recording::of(answer(server.mods_client().trace(request)).unwrap())
}

/// Returns once the trace has started.
fn spawn_trace_command(home: &Home, arguments: &[&str]) -> Process {
    let mut command = home.command("outrigger");
    let process = Process::spawn(command.args(["trace", "--run-dir", "run"]).args(arguments));
    process.wait_log(&["Tracing"]);
    process
}

/// Parses the complete JSON values at the start of `text`.
fn parse_values(text: &str) -> Vec<Value> {
    let values = serde_json::Deserializer::from_str(text).into_iter();
    values.map_while(Result::ok).collect()
}

fn wait_for_output(process: &Process, expected: &str) {
    wait_until(expected, || process.stdout().contains(expected));
}

#[test]
fn grpcurl_streams_each_kind_of_entry_as_plain_json() {
    let home = Home::new().with_mod(&create_mod("miner", MINER));
    let mine = Mine::start(&home, &[]);
    let mut command = (mine.grpcurl(Role::Sidecar)).command(&[], &["outrigger.v1.Mods/Trace"]);
    let trace = Process::spawn(&mut command);
    wait_for_output(&trace, "TRACE_KIND_START");
    mine.call_method(
        "Emit",
        json!({ "event": { "lampLit": { "text": "north" } } }),
    )
    .success();
    mine.emit_ore("tin");
    wait_for_output(&trace, "TRACE_KIND_QUERY");
    mine.answer_weight(12);
    mine.ask_vein("deep", 50_000);

    let entries = wait_for("11 entries", || {
        Some(parse_values(&trace.stdout())).filter(|entries| entries.len() == 11)
    });
    let summaries = entries.iter().map(|entry| {
        let kind = entry["kind"]
            .as_str()
            .unwrap()
            .trim_start_matches("TRACE_KIND_");
        json!([kind, entry["modId"], entry["name"], entry["value"]])
    });
    let expected = json!([
        ["START", null, null, null],
        ["EVENT", null, "lamp.lit", { "text": "north" }],
        ["EVENT", "miner", "ore.found", { "text": "tin" }],
        ["QUERY", "miner", "cart.weigh", { "text": "tin" }],
        ["DISPATCH", "miner", "ore.found", null],
        ["QUERY_ANSWER", "miner", "cart.weigh", { "kilograms": 12 }],
        ["CALL", "miner", "chat.say", { "text": "12 kg of tin" }],
        ["DISPATCH", "miner", "cart.weigh", null],
        ["HOOK", "miner", "vein.roll", { "text": "deep" }],
        ["HOOK_ANSWER", "miner", "vein.roll", { "kilograms": 2 }],
        ["DISPATCH", "miner", "vein.roll", null],
    ]);
    assert_eq!(Value::from_iter(summaries), expected);
    assert_eq!([&entries[3]["number"], &entries[5]["number"]], ["1", "1"]);
    assert!(entries[4]["durationMs"].as_f64().unwrap() > 0.0);
    assert_mentions(entries[4]["location"].as_str().unwrap(), &["main.ts:6:"]);
}

#[test]
fn a_trace_is_filtered_by_mod_and_name_while_a_game_is_attached() {
    let body = r#"ctx.on("chart.selected", async ({ chartId }) => {
      await leaderboard.read({ chartId, limit: 1 });
      values.set("done", chartId);
    });"#;
    let home = Home::new()
        .with_library()
        .with_mod(&Mod::setup("traced", body))
        .with_mod(&Mod::setup("other", body));
    let game = home.game().start();
    game.wait_running("traced");
    game.wait_running("other");
    let trace = open_trace(&game, "traced", &["leaderboard.read"]);
    game.select(1);
    let entry = trace.wait("an answer", |it| it.kind() == TraceKind::QueryAnswer);
    let ranking = outrigger_proto::sdk::decode_value(entry.value)
        .unwrap()
        .unwrap();
    assert!(ranking["entries"][0]["playerName"].is_string(), "{ranking}");
    for entry in &trace.all()[1..] {
        assert_eq!(
            (&*entry.mod_id, &*entry.name),
            ("traced", "leaderboard.read")
        );
    }
}

#[test]
fn requests_between_mods_are_traced_for_the_caller_and_the_provider() {
    let bank = r#"ctx.provide("deposit", ({ amount }) => {
      if (amount < 0) throw new Error("negative");
      ctx.publish("changed", amount);
      return { balance: amount };
    });"#;
    let shop = r#"ctx.subscribe("bank", "changed", () => {});
    ctx.on("ore.found", async () => {
      await ctx.request("bank", "deposit", { amount: 5 });
      await ctx.request("bank", "deposit", { amount: -1 }).catch(() => {});
    });"#;
    let shop = create_mod("shop", shop).manifest("dependencies", json!({ "bank": "*" }));
    let home = Home::new()
        .with_mod(&create_mod("bank", bank))
        .with_mod(&shop);
    let mine = Mine::start(&home, &[]);
    let trace = spawn_trace_command(&home, &["--mod", "bank"]);
    mine.emit_ore("");
    wait_for_output(&trace, "negative");
    assert_mentions(
        &trace.stdout(),
        &[
            r#"[shop] request  bank/deposit {"amount":5}"#,
            "[bank] publish  bank/changed 5",
            r#"[shop] response bank/deposit {"balance":5}"#,
            "[shop] response bank/deposit rejected: ",
        ],
    );
}

#[test]
fn a_reader_that_stalls_delays_no_mod_and_is_told_how_much_it_missed() {
    const CALL_COUNT: u64 = 400;
    let body = format!(
        r#"ctx.on("ore.found", () => {{
          const text = "x".repeat(100_000);
          let count = 0;
          const timer = setInterval(() => {{
            for (let index = 0; index < 10; index++, count++) chat.say({{ text }});
            if (count === {CALL_COUNT}) clearInterval(timer), report("sent", count);
          }});
        }});"#
    );
    let home = Home::new().with_mod(&create_mod("flood", &body));
    let budgets = "callsPerSecond=1000000,handlerCpuMs=10000,sustainedCores=8";
    let mine = Mine::start(&home, &["--budget", budgets]);
    let request = TraceRequest {
        mod_id: String::new(),
        names: vec!["chat.say".to_owned()],
    };
    let stalled = answer(mine.mods_client().trace(request)).unwrap();
    mine.emit_ore("");
    assert_eq!(mine.report("flood", "sent"), CALL_COUNT);

    let trace = Recording::of(stalled);
    let (received_count, missed_count) = wait_for("every call to be accounted for", || {
        let entries = trace.all();
        let received = entries
            .iter()
            .filter(|it| it.kind() == TraceKind::Call)
            .count() as u64;
        let missed: u64 = entries.iter().map(|it| it.missed_count).sum();
        (received + missed == CALL_COUNT).then_some((received, missed))
    });
    assert!(
        received_count > 0 && missed_count > 0,
        "{missed_count} missed"
    );
}

#[test]
fn a_payload_that_is_too_large_is_omitted_and_the_trace_goes_on() {
    let body = r#"ctx.on("ore.found", ({ text }) => {
      chat.say({ text: "x".repeat(1_100_000) });
      chat.say({ text });
    });"#;
    let home = Home::new().with_mod(&create_mod("large", body));
    let mine = Mine::start(&home, &["--budget", "handlerCpuMs=10000"]);
    let trace = spawn_trace_command(&home, &["--name", "chat.say"]);
    mine.emit_ore("small");
    wait_for_output(&trace, r#"chat.say {"text":"small"}"#);
    assert_mentions(&trace.stdout(), &["chat.say (1100004 bytes, omitted)"]);
}

#[test]
fn the_command_keeps_text_as_text_and_its_timeline_is_valid_after_an_interrupt() {
    const HOSTILE: &str = "\u{1b}[2J\u{9b}\u{202e}\n";
    let home = Home::new().with_mod(&create_mod("miner", MINER));
    let mine = Mine::start(&home, &[]);
    let readable = spawn_trace_command(&home, &["--timeline", "timeline.json"]);
    let json = spawn_trace_command(&home, &["--json"]);
    mine.answer_weight(3);
    mine.emit_ore(HOSTILE);
    wait_for_output(&readable, "chat.say");
    mine.ask_vein("throw", 50_000);
    wait_for_output(&readable, "cave-in");
    wait_for_output(&json, "cave-in");
    readable.signal(Signal::INT);
    let readable = readable.finish().success();
    mine.signal(Signal::INT);
    let json = json.finish().success();

    for output in [&readable, &json] {
        assert!(
            !output.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{output:?}"
        );
    }
    assert!(
        readable.lines().all(|line| line.contains(" [miner] ")),
        "{readable}"
    );
    assert_mentions(
        &readable,
        &[r#"answer   cart.weigh {"kilograms":3}"#, " ms at main.ts:"],
    );
    let event = &parse_values(&json)[0];
    assert_eq!(
        [&event["kind"], &event["value"]["text"]],
        ["event", HOSTILE]
    );

    let timeline = std::fs::read(home.path("timeline.json")).unwrap();
    let timeline: Vec<Value> = serde_json::from_slice(&timeline).unwrap();
    let find_event = |phase: &str, name: &str| {
        let event = timeline
            .iter()
            .find(|it| it["ph"] == phase && it["name"] == name);
        event.unwrap_or_else(|| panic!("no {phase} {name} in {timeline:?}"))
    };
    assert_eq!(find_event("M", "process_name")["args"]["name"], "miner");
    assert!(find_event("X", "ore.found")["dur"].is_number());
    assert_eq!(
        find_event("b", "cart.weigh")["id2"],
        find_event("e", "cart.weigh")["id2"]
    );
    assert_eq!(find_event("i", "chat.say")["cat"], "call");
}
