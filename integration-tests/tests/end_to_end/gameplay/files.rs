//! `files.offer`, in a game that has a contract of its own and no kit.

use harness::{Home, Mod, assert_mentions};
use outrigger_host::{Error, v1};

use super::Dungeon;

/// Each button says "done", or the message of the error that it caught.
const EXPORTER: &str = r#"import { defineMod, files, formatCsv, tabs } from "@outrigger/sdk";
import { chat } from "@outrigger/game";
const offer = (name, text = "") => files.offer({ name, text });
const attempt = (action) => {
  let outcome = "done";
  try { action(); } catch (error) { outcome = error.message; }
  chat.say({ text: JSON.stringify(outcome) });
};
const actions = {
  csv: () => offer("Top 3.csv", formatCsv([["=1+1", -2, null, 'a "b"'], ["é;@x", " -y", -Infinity, "a\n+z"]])),
  twice: () => ["first.txt", "second.txt"].forEach((name) => offer(name)),
  largest: () => offer("a.txt", "x".repeat(1e6)),
  oversized: () => offer("a.txt", "x".repeat(1e6 + 1)),
  path: () => offer("../a.txt"),
  formula: () => offer("a.csv", "1,=A1"),
};
export default defineMod({ setup(ctx) {
  const buttons = Object.keys(actions).map((id) => ({ id, label: id }));
  tabs.register({ id: "main", title: "Main", order: 0, panels: [{ kind: "buttons", buttons }] });
  ctx.on("ui.action", ({ id }) => attempt(actions[id]));
  ctx.on("monster.killed", () => attempt(() => offer("unasked.txt")));
} });"#;

fn start_exporter() -> (Dungeon, Home) {
    let home = Home::new().with_mod(&Mod::new("exporter", EXPORTER));
    (Dungeon::start(&home), home)
}

/// Clicks a button, and returns what the mod says of the outcome.
fn click_button(dungeon: &mut Dungeon, id: &str) -> String {
    let request = v1::ActRequest {
        mod_id: "exporter".to_owned(),
        id: id.to_owned(),
        row: None,
    };
    dungeon.control().act(&request).unwrap();
    dungeon.next_said().as_str().unwrap().to_owned()
}

/// Waits for the offer with this id, and returns all that are then listed.
fn wait_for_offer(dungeon: &Dungeon, id: u32) -> Vec<v1::FileOffer> {
    let snapshot = dungeon.wait_until(|it| it.state.file_offers.iter().any(|it| it.id == id));
    snapshot.state.file_offers.clone()
}

#[test]
fn a_click_gives_one_file_which_is_taken_once() {
    let (mut dungeon, _home) = start_exporter();
    assert_eq!(click_button(&mut dungeon, "twice"), "done");
    assert_eq!(click_button(&mut dungeon, "csv"), "done");
    let offers = wait_for_offer(&dungeon, 2);
    let names: Vec<_> = offers.iter().map(|it| (&*it.mod_id, &*it.name)).collect();
    assert_eq!(
        names,
        [("exporter", "first.txt"), ("exporter", "Top 3.csv")]
    );

    let file = dungeon.control().take_file(2).unwrap();
    let expected = "\u{feff}'=1+1,-2,,\"a \"\"b\"\"\"\r\n\"é;'@x\",' -y,'-Infinity,\"a\n'+z\"\r\n";
    assert_eq!(file.text, expected);
    assert_eq!(offers[1].size_bytes as usize, expected.len());
    let second_take = dungeon.control().take_file(2);
    assert!(matches!(second_take, Err(Error::NotFound(_))));
    assert_eq!(dungeon.control().snapshot().state.file_offers, offers[..1]);
}

#[test]
fn an_invalid_offer_throws_and_untaken_offers_are_bounded() {
    let (mut dungeon, _home) = start_exporter();
    let cases = [
        ("oversized", ["files.offer: text:", "1000000"]),
        ("path", ["files.offer: name:", "../a.txt"]),
        ("formula", ["files.offer: text:", "formatCsv"]),
    ];
    for (id, expected) in cases {
        assert_mentions(&click_button(&mut dungeon, id), &expected);
    }
    dungeon.emit("monster.killed", "");
    assert_mentions(&dungeon.next_said().to_string(), &["ui.action"]);

    for id in ["largest"].into_iter().chain(["csv"; 7]).chain(["largest"]) {
        assert_eq!(click_button(&mut dungeon, id), "done");
    }
    let ids: Vec<_> = wait_for_offer(&dungeon, 9).iter().map(|it| it.id).collect();
    assert_eq!(ids, Vec::from_iter(2..=9));
    assert_eq!(
        dungeon.control().take_file(9).unwrap().text.len(),
        1_000_000
    );
}
