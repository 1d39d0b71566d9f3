//! Sets, their locks and their totals.

use outrigger_host::v1::{self, QuestState};
use outrigger_progression::{Error, Report};

use crate::fixture::{Game, ids, item};

fn progress(quest: &v1::QuestView) -> (u32, u32, QuestState) {
    (quest.progress, quest.total, quest.state())
}

fn in_set(game: &Game, set: &str) -> Result<(String, u32), Error> {
    let page = game.player.get_codex(&v1::CodexRequest {
        set: item(set).key,
        ..Default::default()
    })?;
    Ok((ids(&page.entries, |it| &it.key), page.discovered))
}

#[test]
fn an_open_set_shows_totals_without_legendaries_or_names() {
    let game = Game::new();
    game.discover("pre ur");
    let set = &game.quests().sets[0];
    assert_eq!((set.found, set.total), (1, 4));
    assert_eq!(progress(&set.quests[0]), (1, 3, QuestState::Open));
    assert_eq!(progress(&set.milestones[0]), (1, 2, QuestState::Open));
    assert!(!format!("{:?}", game.quests()).contains("un-"));
}

#[test]
fn a_locked_set_shows_only_its_condition() {
    let game = Game::new();
    game.discover("pre fox hare ur");
    let only = |id: &str, lock| v1::SetView {
        key: item(id).key,
        locked: Some(lock),
        ..Default::default()
    };
    let lock = v1::LockView {
        source: "isle".to_owned(),
        ..Default::default()
    };
    let by_count = v1::LockView {
        discoveries_needed: 4,
        discoveries_made: 3,
        ..lock.clone()
    };
    let nameless = v1::CodexLink {
        key: item("second").key,
        name: String::new(),
    };
    let by_set = v1::LockView {
        sets: vec![nameless],
        ..lock
    };
    assert_eq!(
        game.quests().sets[1..],
        [only("second", by_count), only("third", by_set)]
    );
    assert_eq!(in_set(&game, "second"), Err(Error::SetLocked));
    let page = game.player.get_entry(&item("pre")).unwrap();
    assert_eq!(ids(&page.sets, |it| &it.key), "first");
}

#[test]
fn sets_open_by_discoveries_anywhere_and_by_completing_others() {
    let game = Game::new();
    let open = || {
        game.quests()
            .sets
            .iter()
            .filter(|it| it.locked.is_none())
            .count()
    };
    game.discover("plough lyre un re");
    assert_eq!(open(), 2);
    game.discover("pre fox hare mole");
    assert_eq!(open(), 2);
    game.discover("ful");
    assert_eq!(open(), 3);
}

#[test]
fn the_filter_by_set_includes_reused_members() {
    let game = Game::new();
    game.discover("pre un fox lyre ur");
    assert_eq!(in_set(&game, "first"), Ok(("pre un ur".to_owned(), 2)));
    assert_eq!(in_set(&game, "second"), Ok(("pre fox".to_owned(), 2)));
}

#[test]
fn every_field_of_a_criterion_must_match() {
    let mut catalogue = crate::fixture::isle();
    catalogue["entries"][0]["rarity"] = "rare".into();
    let game = Game::with(&catalogue);
    game.discover("pre un re fox");
    assert_eq!(
        progress(&game.quests().sets[1].quests[0]),
        (1, 3, QuestState::Open)
    );
}

#[test]
fn a_reached_quest_waits_to_be_claimed_and_then_stays_ticked() {
    let game = Game::new();
    game.discover("pre un re");
    let quest = || progress(&game.quests().sets[0].quests[0]);
    assert_eq!((quest(), game.ink()), ((3, 3, QuestState::Reached), 0));
    game.claim("first/prefixes", "k").unwrap();
    assert_eq!((quest(), game.ink()), ((3, 3, QuestState::Claimed), 20));
}

#[test]
fn long_quests_count_open_sets_entries_or_a_statistic() {
    let game = Game::new();
    let counts = || {
        let quests = game.quests().long_quests;
        let last = quests.iter().map(|it| it.tiers.last().unwrap().progress);
        last.collect::<Vec<_>>()
    };
    // "pre" is every prefix of the two locked sets, which must not show.
    game.discover("pre ur");
    assert_eq!(counts(), [0, 1, 0]);
    game.discover("un re fox");
    game.report(&[Report::Count("steps".into(), 7)]);
    assert_eq!(counts(), [2, 3, 5]);
    assert!(game.claim("sets/tier-1", "a").is_ok() && game.claim("walk/tier-5", "b").is_ok());
    assert_eq!(game.claim("sets/tier-3", "c"), Err(Error::Unreached));
}
