//! A claim pays exactly once.

use std::sync::Barrier;
use std::sync::atomic::Ordering::SeqCst;

use outrigger_host::v1;
use outrigger_progression::{Error, LOCAL_PLAYER, Report};
use tonic::Code;

use crate::fixture::{Game, claim, isle};

fn reached() -> Game {
    let game = Game::new();
    game.discover("pre un re");
    game
}

fn race(game: &Game, key: fn(usize) -> String) -> Vec<Result<v1::ClaimReceipt, Error>> {
    let (version, start) = (game.quests().state_version, &Barrier::new(64));
    std::thread::scope(|scope| {
        let racer = |at| {
            scope.spawn(move || {
                start.wait();
                (game.player).claim(&claim("first/prefixes", &key(at), version))
            })
        };
        let racers: Vec<_> = (0..64).map(racer).collect();
        racers.into_iter().map(|it| it.join().unwrap()).collect()
    })
}

#[test]
fn refusals_come_in_order_with_the_stale_version_last() {
    let game = reached();
    game.claim("first/milestone-2", "paid").unwrap();
    for (quest, code) in [
        ("first/nothing", Code::NotFound),
        ("first", Code::NotFound),
        ("second/rare", Code::PermissionDenied),
        ("second/nothing", Code::PermissionDenied),
        ("parts/tier-4", Code::PermissionDenied),
        ("first/milestone-2", Code::AlreadyExists),
        ("first/prefixes", Code::Aborted),
    ] {
        let refused = game.player.claim(&claim(quest, "new", 1)).unwrap_err();
        assert_eq!(refused.code(), code, "{quest}");
    }
    assert_eq!(
        game.claim("first/prefixes", "").unwrap_err().code(),
        Code::InvalidArgument
    );
    assert_eq!(game.ink(), 5);
}

#[test]
fn the_same_key_returns_the_first_answer_whatever_came_since() {
    let game = reached();
    let first = game.claim("first/prefixes", "k").unwrap();
    assert_eq!(
        (&first.wallet, first.state_version),
        (&first.reward, game.quests().state_version)
    );
    game.claim("first/milestone-2", "other").unwrap();
    let game = game.after_crash();
    assert_eq!(
        game.player.claim(&claim("first/prefixes", "k", 0)),
        Ok(first.clone())
    );
    assert_eq!(game.claim("sets/tier-1", "k"), Ok(first));
    assert_eq!(game.ink(), 25);
}

#[test]
fn sixty_four_claims_with_one_key_all_get_one_receipt() {
    let game = reached();
    let answers = race(&game, |_| "same".to_owned());
    assert!(answers.iter().all(|it| it.is_ok() && *it == answers[0]));
    assert_eq!(game.ink(), 20);
}

#[test]
fn of_sixty_four_claims_with_different_keys_one_is_paid() {
    let game = reached();
    let answers = race(&game, |at| at.to_string());
    let refused = answers
        .iter()
        .filter(|it| **it == Err(Error::AlreadyClaimed));
    assert_eq!((refused.count(), game.ink()), (63, 20));
}

#[test]
fn a_claim_that_cannot_be_stored_changes_nothing_and_can_be_retried() {
    let game = reached();
    let before = game.quests();
    game.disk.is_full.store(true, SeqCst);
    let refused = game.claim("first/prefixes", "k").unwrap_err();
    assert_eq!(refused.to_string(), "progression storage: the disk is full");
    assert_eq!(game.quests(), before);
    game.disk.is_full.store(false, SeqCst);
    game.claim("first/prefixes", "k").unwrap();
    assert_eq!(game.ink(), 20);
}

#[test]
fn a_quest_that_an_upgrade_makes_longer_stays_claimed() {
    let game = reached();
    game.claim("first/prefixes", "k").unwrap();
    let mut upgraded = isle();
    upgraded["entries"][4]["family"] = "prefix".into();
    game.install("isle", &upgraded);
    assert_eq!(
        game.claim("first/prefixes", "a"),
        Err(Error::AlreadyClaimed)
    );
    game.discover("ful");
    assert_eq!(
        game.claim("first/prefixes", "b"),
        Err(Error::AlreadyClaimed)
    );
}

#[test]
fn the_game_spends_only_what_the_wallet_holds() {
    let game = reached();
    let paid = game.claim("first/prefixes", "k").unwrap();
    let spend = |amount| game.progression.spend(LOCAL_PLAYER, "isle/ink", amount);
    assert_eq!((spend(21), spend(15)), (Err(Error::TooPoor), Ok(())));
    assert_eq!(game.after_crash().ink(), 5);
    assert!(game.quests().state_version > paid.state_version);
}

#[test]
fn a_refused_spend_or_claim_never_takes_effect_even_if_it_reached_the_disk() {
    let game = reached();
    game.claim("first/prefixes", "k").unwrap();
    let before = game.quests();
    for fault in [&game.disk.is_full, &game.disk.fails_to_flush] {
        fault.store(true, SeqCst);
        (game.progression.spend(LOCAL_PLAYER, "isle/ink", 15)).unwrap_err();
        game.claim("first/milestone-2", "other").unwrap_err();
        assert_eq!(game.quests(), before);
        assert_eq!(game.after_crash().quests(), before);
        fault.store(false, SeqCst);
    }
}

#[test]
fn a_spend_that_cannot_be_taken_back_is_not_refused() {
    let game = reached();
    game.claim("first/prefixes", "k").unwrap();
    game.progression.flush().unwrap();
    game.disk.then_fills.store(true, SeqCst);
    game.disk.fails_to_flush.store(true, SeqCst);
    let spent = game.progression.spend(LOCAL_PLAYER, "isle/ink", 15);
    // The writer's own flush may fill the disk first.
    let left = if spent.is_ok() { 5 } else { 20 };
    assert_eq!((game.ink(), game.after_crash().ink()), (left, left));
}

#[test]
fn only_a_change_in_its_own_catalogue_makes_a_claim_stale() {
    let game = reached();
    game.install("other", &isle());
    let seen = game.quests().state_version;
    let found = [Report::Discover("fox".into())];
    (game.progression.report(LOCAL_PLAYER, "other", &found)).unwrap();
    game.progression.flush().unwrap();
    let game = game.after_crash();
    let claim_at = |quest, version| game.player.claim(&claim(quest, quest, version)).map(drop);
    assert_eq!(
        claim_at("first/prefixes", seen + 9),
        Err(Error::StaleVersion)
    );
    assert_eq!(claim_at("first/prefixes", seen), Ok(()));
    assert_eq!(
        claim_at("first/milestone-2", seen),
        Err(Error::StaleVersion)
    );
}
