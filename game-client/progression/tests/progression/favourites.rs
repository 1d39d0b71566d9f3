//! The passport: pins, favourites, bonuses and the 24-hour rule.

use std::sync::atomic::Ordering::SeqCst;

use outrigger_host::v1;
use outrigger_progression::{Error, LOCAL_PLAYER, Report, synthetic};

use crate::fixture::{Game, START_MS, ids, isle};

const HOUR_MS: i64 = 3_600_000;
const DAY_MS: i64 = 24 * HOUR_MS;

fn choose(game: &Game, category: &str, entry: &str) -> Result<(), Error> {
    let key = |id: &str| match id {
        "" => String::new(),
        id => format!("isle/{id}"),
    };
    let (category, entry) = (key(category), key(entry));
    let request = v1::SetFavouriteRequest {
        category,
        entry,
        view: 0,
    };
    game.player.set_favourite(&request).map(drop)
}

fn pin(game: &Game, feat: &str, unpin: bool) -> Result<String, Error> {
    let feat = feat.to_owned();
    let passport = game.player.pin_feat(&v1::PinFeatRequest {
        feat,
        unpin,
        view: 0,
    })?;
    Ok(ids(&passport.pinned, |it| &it.key))
}

/// The fox was chosen at `START_MS`, an hour before midnight.
fn with_fox() -> Game {
    let game = Game::new();
    game.discover("fox hare mole plough lyre");
    choose(&game, "beasts", "fox").unwrap();
    game
}

fn choose_hare_after(game: &Game, elapsed_ms: i64) -> Result<(), Error> {
    game.now_ms.store(START_MS + elapsed_ms, SeqCst);
    choose(game, "beasts", "hare")
}

fn wait(remaining_ms: i64) -> Result<(), Error> {
    let remaining_ms = remaining_ms as u64;
    Err(Error::Cooldown { remaining_ms })
}

#[test]
fn a_creature_changes_after_24_hours_and_not_a_second_before() {
    let game = with_fox();
    assert_eq!(
        game.passport().favourites[0].changeable_at_ms,
        Some(START_MS + DAY_MS)
    );
    assert_eq!(choose_hare_after(&game, DAY_MS - 1000), wait(1000));
    assert_eq!(choose_hare_after(&game, DAY_MS), Ok(()));
    assert_eq!(choose(&game, "beasts", "fox"), wait(DAY_MS));
}

#[test]
fn midnight_resets_nothing() {
    assert_eq!((START_MS + HOUR_MS) % DAY_MS, 0);
    assert_eq!(
        choose_hare_after(&with_fox(), 2 * HOUR_MS),
        wait(22 * HOUR_MS)
    );
}

#[test]
fn the_cooldown_survives_a_restart() {
    let game = with_fox().after_crash();
    assert_eq!(choose_hare_after(&game, DAY_MS - 1000), wait(1000));
    assert_eq!(choose_hare_after(&game, DAY_MS), Ok(()));
}

#[test]
fn setting_the_clock_back_resets_nothing() {
    let game = with_fox();
    assert_eq!(choose_hare_after(&game, -2 * DAY_MS), wait(3 * DAY_MS));
    choose(&game, "beasts", "").unwrap();
    assert_eq!(choose_hare_after(&game.after_crash(), 0), wait(DAY_MS));
}

#[test]
fn clearing_or_repeating_a_choice_leaves_the_cooldown_as_it_is() {
    let game = with_fox();
    game.now_ms.store(START_MS + HOUR_MS, SeqCst);
    choose(&game, "beasts", "fox").unwrap();
    choose(&game, "beasts", "").unwrap();
    assert_eq!(game.passport().favourites[0].entry, None);
    assert_eq!(choose_hare_after(&game, HOUR_MS), wait(23 * HOUR_MS));
    assert_eq!(choose_hare_after(&game, DAY_MS), Ok(()));
}

#[test]
fn a_category_with_no_cooldown_changes_freely_whatever_the_clock() {
    let game = with_fox();
    choose(&game, "stars", "plough").unwrap();
    game.now_ms.store(0, SeqCst);
    assert_eq!(choose(&game, "stars", "lyre"), Ok(()));
}

#[test]
fn only_current_favourites_give_a_bonus_and_bonuses_never_stack() {
    let game = with_fox();
    let perks = game.progression.perks(LOCAL_PLAYER).unwrap();
    let bonuses = || ["taming", "loot"].map(|effect| perks.get().bonus(effect));
    choose(&game, "stars", "plough").unwrap();
    assert_eq!(bonuses(), [0.05, 0.0]);
    let gained = game.codex();
    choose_hare_after(&game, DAY_MS).unwrap();
    assert_eq!(bonuses(), [0.03, 0.02]);
    choose(&game, "stars", "lyre").unwrap();
    assert_eq!(bonuses(), [0.0, 0.02]);
    assert_eq!(game.codex(), gained);
    game.progression.withdraw("isle");
    assert_eq!(bonuses(), [0.0, 0.0]);
}

#[test]
fn a_favourite_is_of_a_category_that_offers_one() {
    let game = with_fox();
    game.discover("pre");
    assert!(matches!(
        choose(&game, "parts", "pre"),
        Err(Error::NotFound(_))
    ));
    assert!(matches!(
        choose(&game, "stars", "fox"),
        Err(Error::NotFound(_))
    ));
    assert_eq!(game.passport().favourites.len(), 2);
    assert_eq!(
        Game::with(&synthetic::large(10, 1)).passport().favourites,
        []
    );
}

#[test]
fn up_to_three_earned_feats_are_pinned_and_pinning_grants_nothing() {
    let game = Game::new();
    assert_eq!(pin(&game, "isle/a", false), Err(Error::Unearned));
    assert_eq!(
        pin(&game, "isle/secret", false),
        pin(&game, "isle/none", false)
    );
    game.each(Report::Award, "a b secret walker");
    let before = game.quests();
    for feat in ["isle/b", "isle/a", "isle/a", "isle/secret"] {
        pin(&game, feat, false).unwrap();
    }
    assert_eq!(pin(&game, "isle/walker", false), Err(Error::ShowcaseFull));
    assert_eq!(pin(&game, "isle/a", true).unwrap(), "b secret");
    assert_eq!(pin(&game, "isle/walker", false).unwrap(), "b secret walker");
    assert_eq!(game.quests(), before);
}

#[test]
fn an_absent_mods_pins_keep_their_places_until_the_player_unpins_them() {
    let game = Game::new();
    game.each(Report::Award, "a b secret");
    for feat in ["isle/a", "isle/b", "isle/secret"] {
        pin(&game, feat, false).unwrap();
    }
    game.progression.withdraw("isle");
    game.install("other", &isle());
    let award = [Report::Award("a".into())];
    (game.progression.report(LOCAL_PLAYER, "other", &award)).unwrap();
    assert_eq!(pin(&game, "other/a", false), Err(Error::ShowcaseFull));
    assert_eq!(ids(&game.passport().absent_pins, |it| it), "a b secret");
    pin(&game, "isle/b", true).unwrap();
    assert_eq!(pin(&game, "other/a", false).unwrap(), "other/a");
    game.install("isle", &isle());
    let passport = game.passport();
    assert_eq!(ids(&passport.pinned, |it| &it.key), "a secret other/a");
    assert!(passport.absent_pins.is_empty());
}
