//! What is undiscovered produces nothing.

use outrigger_host::v1;
use outrigger_progression::{Error, LOCAL_PLAYER, Report, synthetic};

use crate::fixture::{Game, START_MS, ids, isle, item};

fn search(game: &Game, query: &str) -> String {
    let request = v1::CodexSearchRequest {
        query: query.to_owned(),
        ..Default::default()
    };
    ids(&game.player.search(&request).unwrap().entries, |it| &it.key)
}

#[test]
fn the_codex_holds_discoveries_only_and_never_the_catalogues_size() {
    let game = Game::new();
    assert_eq!(game.codex(), v1::CodexPage::default());
    game.discover("fox pre");
    assert_eq!(ids(&game.codex().entries, |it| &it.key), "pre fox");
    let overview = game.player.get_overview(&Default::default()).unwrap();
    let counts = overview
        .categories
        .iter()
        .map(|it| (it.discovered, it.total));
    assert_eq!(
        counts.collect::<Vec<_>>(),
        [(1, None), (1, None), (0, None)]
    );
    assert_eq!((overview.discovered, game.codex().discovered), (2, 2));
}

#[test]
fn an_undiscovered_id_is_answered_like_one_that_does_not_exist() {
    let game = Game::new();
    let answers = |id: &str| {
        let recipes = v1::RecipesRequest {
            entry: item(id).key,
            ..Default::default()
        };
        let favourite = v1::SetFavouriteRequest {
            category: "isle/beasts".to_owned(),
            entry: item(id).key,
            view: 0,
        };
        [
            game.player.get_entry(&item(id)).unwrap_err(),
            game.player.list_recipes(&recipes).unwrap_err(),
            game.player.set_favourite(&favourite).unwrap_err(),
        ]
    };
    for id in ["fox", "pre", "ur", "no-such-id"] {
        assert_eq!(answers(id), [const { Error::NotFound("entry") }; 3], "{id}");
    }
}

#[test]
fn discovering_twice_changes_nothing() {
    let game = Game::new();
    game.discover("pre pre");
    let before = game.quests();
    game.now_ms
        .fetch_add(1, std::sync::atomic::Ordering::SeqCst);
    game.discover("pre");
    assert_eq!(game.quests(), before);
    let page = game.player.get_entry(&item("pre")).unwrap();
    assert_eq!(page.discovered_at_ms, Some(START_MS));
    let history = game.player.list_history(&Default::default()).unwrap();
    assert_eq!(history.lines.len(), 1);
}

#[test]
fn search_finds_discoveries_by_name_then_description_in_any_case_and_accent() {
    let game = Game::new();
    assert_eq!(search(&game, "pre"), "");
    game.discover("mole pre hare plough");
    for (query, hits) in [
        ("PRE", "pre mole"),
        (" lievre ", "hare"),
        ("LIE\u{300}VRE", "hare"),
        ("grosser", "plough"),
        ("again", ""),
        ("pre-un", ""),
        ("", "pre hare mole plough"),
    ] {
        assert_eq!(search(&game, query), hits, "{query:?}");
    }
}

#[test]
fn a_legendary_shows_once_found_outside_every_count() {
    let game = Game::new();
    let before = game.quests();
    game.discover("ur");
    let (codex, after) = (game.codex(), game.quests());
    assert_eq!(ids(&codex.entries, |it| &it.key), "ur");
    assert_eq!((codex.discovered, game.passport().discovered), (0, 0));
    assert_eq!(
        (after.sets, after.long_quests),
        (before.sets, before.long_quests)
    );
}

#[test]
fn history_is_newest_first_and_names_known_entries_only() {
    let game = Game::new();
    game.discover("fox");
    game.each(Report::Remember, "chase");
    game.each(Report::Reveal, "ful");
    game.each(Report::GivePlan, "hut");
    let history = game.player.list_history(&Default::default()).unwrap();
    assert_eq!(ids(&history.lines, |it| &it.key), "hut chase fox");
    assert_eq!(ids(&history.lines[1].entries, |it| &it.key), "fox");
}

#[test]
fn ids_belong_to_their_mod() {
    let game = Game::new();
    game.install("other", &isle());
    game.discover("pre");
    assert_eq!(ids(&game.codex().entries, |it| &it.key), "pre");
    let foreign = [Report::Discover("other/un".into())];
    let refused = game.progression.report(LOCAL_PLAYER, "isle", &foreign);
    assert!(matches!(refused, Err(Error::Invalid(_))), "{refused:?}");
}

#[test]
fn a_list_of_reports_is_taken_whole_or_not_at_all() {
    let game = Game::new();
    let reports = ["pre", "nothing"].map(|id| Report::Discover(id.into()));
    let refused = game.progression.report(LOCAL_PLAYER, "isle", &reports);
    assert!(refused.unwrap_err().to_string().starts_with("[1].id: "));
    assert_eq!(game.codex().discovered, 0);
}

#[test]
fn pages_cover_a_list_once_and_their_tokens_count_only_what_was_shown() {
    let game = Game::with(&synthetic::large(1000, 10));
    let found: Vec<String> = (0..1000).step_by(9).map(|at| format!("e{at}")).collect();
    game.discover(&found.join(" "));
    let (mut request, mut pages, mut tokens) = (v1::CodexRequest::default(), vec![], vec![]);
    while tokens.last() != Some(&String::new()) {
        assert!(pages.len() < 1000, "the last page never came");
        let page = game.player.get_codex(&request).unwrap();
        pages.push(ids(&page.entries, |it| &it.key));
        tokens.push(page.next_page_token.clone());
        request.page_token = page.next_page_token;
    }
    assert_eq!(pages.join(" "), found.join(" "));
    assert_eq!(tokens, ["50", "100", ""]);

    for (page_size, token, path) in [(501, "", "pageSize: "), (0, "-1", "pageToken: ")] {
        (request.page_size, request.page_token) = (page_size, token.to_owned());
        let refusal = game.player.get_codex(&request).unwrap_err().to_string();
        assert!(refusal.starts_with(path), "{refusal}");
    }
}
