//! Swapping a catalogue for its twin changes no answer of any RPC or page.

use std::collections::BTreeMap;

use harness::{Home, Mod, Role, v1};
use outrigger_progression::Report;
use outrigger_progression::synthetic::Twins;
use serde_json::{Value, json};

use super::{Caller, admin, launch};

fn key(id: String) -> String {
    format!("twin/{id}")
}

fn as_source(report: &Report) -> String {
    match report {
        Report::Discover(id) => format!("progression.discover({id:?});"),
        Report::Award(id) => format!("progression.award({id:?});"),
        Report::Reveal(id) => format!("progression.reveal({id:?});"),
        Report::GivePlan(id) => format!("progression.givePlan({id:?});"),
        Report::Remember(id) => format!("progression.remember({id:?});"),
        Report::Explore(cell) => format!(
            "progression.explore({});",
            outrigger_proto::sdk::to_json(cell)
        ),
        other => panic!("twins make no {other:?}"),
    }
}

/// What to ask of a method. One that is not known here fails the test.
fn requests(method: &str) -> Vec<Value> {
    let entries = || Twins::entries().step_by(5).map(key);
    match method {
        "GetCodex" => Twins::sets()
            .map(|set| json!({ "set": key(set) }))
            .chain([json!({ "pageSize": 7 })])
            .collect(),
        "GetEntry" => entries().map(|key| json!({ "key": key })).collect(),
        "Search" => Twins::queries()
            .step_by(4)
            .map(|query| json!({ "query": query }))
            .collect(),
        "GetMap" | "GetMinimap" => vec![json!({ "key": "twin/map" })],
        "GetPlan" | "GetPlanPicture" | "DownloadPlan" => vec![
            json!({ "key": "twin/withheld" }),
            json!({ "key": "twin/given" }),
        ],
        "Claim" => Twins::quests()
            .step_by(2)
            .map(|it| json!({ "idempotencyKey": it, "quest": key(it) }))
            .collect(),
        "PinFeat" => vec![
            json!({ "feat": "twin/hidden" }),
            json!({ "feat": "twin/plain" }),
        ],
        "SetFavourite" => vec![json!({ "category": "twin/c0", "entry": "twin/e30" })],
        "GetOverview" | "GetPassport" | "Watch" => vec![json!({})],
        list if list.starts_with("List") => vec![json!({})],
        other => panic!("the leak test does not ask {other}"),
    }
}

/// Every method that reflection lists. The changes come first, and repeating them changes nothing.
fn every_call(player: &Caller) -> BTreeMap<String, String> {
    let listed = player
        .game
        .grpcurl(Role::Game)
        .ask(&["list", "outrigger.v1.Progression"])
        .success();
    let mut methods: Vec<&str> = listed
        .lines()
        .filter_map(|line| line.rsplit('.').next())
        .collect();
    methods.sort_by_key(|method| *method != "PinFeat");
    let mut answers = BTreeMap::new();
    for method in methods {
        for request in requests(method) {
            let answer = if method == "Watch" {
                let mut client =
                    v1::progression_client::ProgressionClient::new(player.game.connect(Role::Game));
                let notices =
                    harness::answer(client.watch(v1::OverviewRequest::default())).unwrap();
                format!(
                    "{:?}",
                    harness::Recording::of(notices).wait("a notice", |_| true)
                )
            } else {
                let finished = player.call(method, request.clone());
                finished.stdout + &finished.stderr
            };
            answers.insert(format!("{method} {request}"), answer);
        }
    }
    answers
}

/// Every page that links lead to, and those of every id that could be typed.
fn every_page(player: &Caller, start: &str) -> BTreeMap<String, String> {
    let mut queue = vec![start.to_owned(), "/codex/map?key=twin/map".to_owned()];
    queue.extend(Twins::entries().map(|id| format!("/codex/entry?key={}", key(id))));
    queue.extend(Twins::sets().map(|id| format!("/codex?set={}", key(id))));
    queue.extend(
        Twins::queries()
            .filter(|it| it.is_ascii())
            .map(|it| format!("/codex?q={it}")),
    );
    let mut pages = BTreeMap::new();
    while let Some(target) = queue.pop() {
        if pages.contains_key(&target) {
            continue;
        }
        let (status, page) = player.fetch(&target, None);
        let links = page.split("href=\"").filter(|it| it.starts_with("/codex"));
        let links = links.map(|it| it.split('"').next().unwrap().replace("&amp;", "&"));
        queue.extend(links.map(|it| it.split("&back=").next().unwrap().to_owned()));
        pages.insert(target, format!("{status} {page}"));
    }
    pages
}

#[test]
fn twin_catalogues_give_a_player_the_same_answers_from_every_rpc_and_page() {
    let twins = Twins::new(7);
    let reports: String = twins.reports.iter().map(as_source).collect();
    let home = Home::new();
    let game = launch(&home).start();
    let (player, operator) = (Caller::local(&game), Caller::admitted(&game, "keeper"));
    admin(
        &game,
        "SetOperator",
        json!({ "player": "keeper", "operator": true }),
    );

    // One game and one record for both, so that even the dates must agree.
    let [first, second] = [0, 1].map(|twin| {
        let version = format!("{twin}.0.0");
        home.install(
            &Mod::registering("twin", &twins.catalogues[twin], &reports)
                .manifest("version", &*version),
        );
        game.wait_game("the twin", |state| {
            let mut mods = state.mods.iter().flat_map(|status| &status.info);
            mods.any(|info| info.version == version && info.state() == v1::ModState::Running)
        });
        let mut seen = every_call(&player);
        seen.extend(every_page(&player, "/codex"));
        (seen, operator.fetch("/codex?view=operator", None))
    });
    assert_ne!(first.1, second.1, "the twins must differ");
    for page in [
        "/codex/quests",
        "/codex/recipes",
        "/codex/plans",
        "/codex/history",
        "/codex/passport",
    ] {
        assert!(first.0[page].starts_with("200 "), "{page}");
    }
    assert_eq!(first.0.len(), second.0.len());
    for (asked, answer) in &first.0 {
        assert_eq!(answer, &second.0[asked], "{asked}");
    }
}
