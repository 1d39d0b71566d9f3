//! A claim pays exactly once, however it is raced or cut short.

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use harness::v1::progression_client::ProgressionClient;
use harness::{Home, Mod, Role, Server, answer, v1, wait_until};
use outrigger_progression::synthetic;
use outrigger_proto::transport::Connection;
use rustix::process::Signal;
use tonic::{Code, Status};

use super::{Caller, launch};

const SETS: usize = 200;
/// What each quest of a synthetic catalogue pays.
const REWARD: u64 = 5;

fn home() -> Home {
    let discover_all = "for (const { id } of catalogue.entries) progression.discover(id);";
    Home::new().with_mod(&Mod::registering(
        "big",
        &synthetic::large(SETS * 10, SETS),
        discover_all,
    ))
}

fn client(game: &Server) -> ProgressionClient<Connection> {
    ProgressionClient::new(game.connect(Role::Game))
}

/// The state version, the wallet, and how many quests are ticked.
fn standing(game: &Server) -> (u64, u64, u64) {
    game.wait_all_running(1);
    let request = v1::CodexListRequest {
        page_size: SETS as u32,
        ..Default::default()
    };
    let page = answer(client(game).list_quests(request)).unwrap();
    let quests = page.sets.iter().flat_map(|set| &set.quests);
    let claimed = quests.filter(|quest| quest.state() == v1::QuestState::Claimed);
    (
        page.state_version,
        page.wallet[0].amount,
        claimed.count() as u64,
    )
}

/// Claims the quest of this number, counting through the sets.
fn claim(
    client: &mut ProgressionClient<Connection>,
    quest: usize,
    key: &str,
    state_version: u64,
) -> Result<v1::ClaimReceipt, Status> {
    answer(client.claim(v1::ClaimRequest {
        quest: format!("big/s{}/{}", quest / 2, ["even", "odd"][quest % 2]),
        idempotency_key: key.to_owned(),
        state_version,
        ..Default::default()
    }))
}

fn race(
    game: &Server,
    quest: usize,
    key: fn(usize) -> String,
) -> Vec<Result<v1::ClaimReceipt, Code>> {
    let ((version, ..), start) = (standing(game), &Barrier::new(64));
    thread::scope(|scope| {
        let racer = |at| {
            let mut client = client(game);
            scope.spawn(move || {
                start.wait();
                claim(&mut client, quest, &key(at), version).map_err(|status| status.code())
            })
        };
        let racers: Vec<_> = (0..64).map(racer).collect();
        racers
            .into_iter()
            .map(|racer| racer.join().unwrap())
            .collect()
    })
}

#[test]
fn sixty_four_concurrent_claims_pay_once_with_the_same_key_or_different_ones() {
    let home = home();
    let game = launch(&home).start();
    let same = race(&game, 0, |_| "same".to_owned());
    assert!(
        same.iter().all(|it| it.is_ok() && *it == same[0]),
        "{same:?}"
    );
    assert_eq!(standing(&game).1, REWARD);
    let different = race(&game, 1, |at| format!("racer-{at}"));
    let refused = different
        .iter()
        .filter(|it| **it == Err(Code::AlreadyExists));
    assert_eq!((refused.count(), standing(&game).1), (63, 2 * REWARD));
}

#[test]
fn a_game_killed_in_mid_claim_pays_once() {
    let home = home();
    let mut game = launch(&home).start();
    let paid = AtomicUsize::new(0);
    for round in 1..=5 {
        let (before, (mut version, ..)) = (paid.load(SeqCst), standing(&game));
        let mut claimer = client(&game);
        // Claims follow each other without a pause, so the signal finds one on its way.
        thread::scope(|scope| {
            scope.spawn(|| {
                loop {
                    let quest = paid.load(SeqCst);
                    let Ok(receipt) = claim(&mut claimer, quest, &quest.to_string(), version)
                    else {
                        break;
                    };
                    version = receipt.state_version;
                    if paid.fetch_add(1, SeqCst) == before + round {
                        let pid = game.pid();
                        scope.spawn(move || {
                            thread::sleep(std::time::Duration::from_micros(700 * round as u64));
                            harness::os::signal(pid, Signal::KILL);
                        });
                    }
                }
            });
        });
        wait_until("the game to die", || game.exit_status().is_some());
        game = game.restart_as(launch(&home));

        let (acknowledged, (_, wallet, ticked)) = (paid.load(SeqCst), standing(&game));
        assert_eq!(wallet, ticked * REWARD, "half of a claim was kept");
        assert!(
            [0, 1].contains(&(ticked as i64 - acknowledged as i64)),
            "{ticked} of {acknowledged}"
        );
        claim(
            &mut client(&game),
            acknowledged,
            &acknowledged.to_string(),
            version,
        )
        .unwrap();
        assert_eq!(
            standing(&game).1,
            (paid.fetch_add(1, SeqCst) as u64 + 1) * REWARD
        );
    }
}

#[test]
fn the_screen_refuses_claims_with_403_and_409() {
    let found = "for (const id of ['e0', 'e2', 'e4', 'e6', 'e8']) progression.discover(id);";
    let home = Home::new().with_mod(&Mod::registering("big", &synthetic::large(100, 10), found));
    let game = launch(&home).start();
    let (version, ..) = standing(&game);
    for (quest, key, status) in [
        ("s9/even", "a", 403),
        ("s0/odd", "b", 403),
        ("s0/even", "c", 204),
        ("s0/even", "c", 204),
        ("s0/even", "d", 409),
    ] {
        let form = format!("quest=big/{quest}&idempotency_key={key}&state_version={version}");
        assert_eq!(
            Caller::local(&game).fetch("/codex/claim", Some(&form)).0,
            status,
            "{form}"
        );
    }
    assert_eq!(standing(&game).1, REWARD);
}
