//! Recipes, plans, feats, statistics, skills, aptitudes and maps.

use outrigger_host::v1::{self, CodexFeature};
use outrigger_progression::{Error, LOCAL_PLAYER, Report, parse_catalogue};

use crate::fixture::{Game, ids, isle, item};

fn features(game: &Game) -> Vec<CodexFeature> {
    let overview = game.player.get_overview(&Default::default()).unwrap();
    overview.features().collect()
}

fn feats(game: &Game) -> Vec<v1::FeatView> {
    game.player.list_feats(&Default::default()).unwrap().feats
}

fn step(x: u32, y: u32) -> Report {
    Report::Explore(v1::Exploration {
        map: "isle".to_owned(),
        color: "#00aa00".to_owned(),
        x,
        y,
    })
}

#[test]
fn a_recipe_needs_the_discovery_the_viewer_and_its_own_revelation() {
    for decisions in 0..8 {
        let [is_found, has_viewer, is_revealed] = [1, 2, 4].map(|bit| decisions & bit != 0);
        let game = Game::new();
        let reports = [
            is_found.then(|| Report::Discover("ful".into())),
            has_viewer.then(|| Report::Grant("recipes".into())),
            is_revealed.then(|| Report::Reveal("ful".into())),
        ];
        game.report(&reports.into_iter().flatten().collect::<Vec<_>>());
        let shown = game.player.list_recipes(&Default::default());
        let expected = has_viewer.then_some(usize::from(is_found && is_revealed));
        assert_eq!(
            shown.map(|it| it.recipes.len()),
            expected.ok_or(Error::FeatureLocked)
        );
        assert_eq!(features(&game).contains(&CodexFeature::Recipes), has_viewer);
    }
}

#[test]
fn recipes_and_plans_name_known_entries_only_and_discover_none() {
    let game = Game::new();
    let plans = || game.player.list_plans(&Default::default()).unwrap().plans;
    game.discover("ful un");
    assert_eq!(plans(), []);
    game.each(Report::Grant, "recipes");
    game.each(Report::Reveal, "ful");
    game.each(Report::GivePlan, "hut");
    let recipes = game
        .player
        .list_recipes(&Default::default())
        .unwrap()
        .recipes;
    assert_eq!(ids(&recipes[0].ingredients, |it| &it.key), "un");
    assert_eq!(ids(&plans()[0].materials, |it| &it.key), "un");
    assert_eq!(game.codex().discovered, 2);
}

#[test]
fn an_unfinished_feat_shows_unless_it_is_hidden() {
    let game = Game::new();
    game.report(&[Report::Count("steps".into(), 9)]);
    assert_eq!(ids(&feats(&game), |it| &it.key), "walker a b");
    let walker = &feats(&game)[0];
    assert_eq!(
        (walker.progress, walker.goal, walker.earned_at_ms),
        (9, 10, None)
    );
    game.report(&[
        Report::Count("steps".into(), 1),
        Report::Award("secret".into()),
    ]);
    let earned: Vec<_> = feats(&game)
        .iter()
        .map(|it| it.earned_at_ms.is_some())
        .collect();
    assert_eq!(earned, [true, true, false, false]);
}

#[test]
fn the_games_own_feats_come_first() {
    let game = Game::new();
    game.install("0-early", &isle());
    let own = parse_catalogue(r#"{ "feats": [{ "id": "own", "name": "Own" }] }"#).unwrap();
    game.progression.declare("The game", &own).unwrap();
    let mut sources: Vec<String> = feats(&game).into_iter().map(|it| it.source).collect();
    sources.dedup();
    assert_eq!(sources, ["The game", "0-early", "isle"]);
}

#[test]
fn statistics_add_up_or_keep_the_best_and_never_overflow() {
    let game = Game::new();
    let values = || {
        let page = game.player.list_statistics(&Default::default()).unwrap();
        page.statistics
            .iter()
            .map(|it| it.value)
            .collect::<Vec<_>>()
    };
    for amount in [7, 3] {
        game.report(&["steps", "depth"].map(|id| Report::Count(id.into(), amount)));
    }
    assert_eq!(values(), [10, 7]);
    game.report(&[Report::Count("steps".into(), u64::MAX)]);
    assert_eq!(values()[0], (1 << 53) - 1);
}

#[test]
fn a_skill_gains_a_level_at_each_threshold() {
    let game = Game::new();
    for (points, level, next) in [(9, 0, Some(10)), (1, 1, Some(30)), (25, 2, None)] {
        game.report(&[Report::Train("digging".into(), points)]);
        let skill = &game.player.list_skills(&Default::default()).unwrap().skills[0];
        assert_eq!((skill.level, skill.next_level_points), (level, next));
    }
}

#[test]
fn an_innate_ability_always_works_and_is_listed_nowhere() {
    let game = Game::new();
    let perks = game.progression.perks(LOCAL_PLAYER).unwrap();
    assert!(perks.get().can("isle/sit") && !perks.get().can("isle/map"));
    game.each(Report::Grant, "sit map");
    assert!(perks.get().can("isle/map"));
    let listed = game.player.list_aptitudes(&Default::default()).unwrap();
    assert_eq!(
        ids(&listed.aptitudes, |it| &it.key),
        "recipes minimap map markers"
    );
    assert_eq!(ids(&game.passport().aptitudes, |it| &it.key), "map");
    let history = game.player.list_history(&Default::default()).unwrap();
    assert_eq!(ids(&history.lines, |it| &it.key), "map");
}

#[test]
fn minimap_map_and_markers_each_have_one_gate_for_every_way_in() {
    for granted in 0..8 {
        let [minimap, map, markers] = [1, 2, 4].map(|bit| granted & bit != 0);
        let game = Game::new();
        game.report(&[step(1, 1)]);
        let aptitudes = [(minimap, "minimap"), (map, "map"), (markers, "markers")];
        (aptitudes.iter().filter(|it| it.0)).for_each(|it| game.each(Report::Grant, it.1));
        let shown = |picture: Result<v1::MapPicture, _>| picture.map(|it| it.markers.len());
        let expected = |open: bool| open.then_some(markers.into()).ok_or(Error::FeatureLocked);
        assert_eq!(
            shown(game.player.get_minimap(&item("isle"))),
            expected(minimap)
        );
        assert_eq!(shown(game.player.get_map(&item("isle"))), expected(map));
        let unknown = game.player.get_map(&item("no-such-map")).unwrap_err();
        assert_eq!(
            unknown,
            expected(map).err().unwrap_or(Error::NotFound("map"))
        );
        let maps = game.player.list_maps(&Default::default()).unwrap().maps;
        assert_eq!(maps.len(), usize::from(minimap || map));
        assert_eq!(features(&game).contains(&CodexFeature::Map), map);
        assert_eq!(features(&game).contains(&CodexFeature::Minimap), minimap);
    }
}

#[test]
fn exploration_is_recorded_before_the_map_unlocks() {
    let game = Game::new();
    game.report(&[step(1, 1), step(10, 10), step(13, 10)]);
    game.each(Report::Grant, "minimap map markers");
    let whole = || game.player.get_map(&item("isle")).unwrap();
    assert_eq!(whole().cells.len(), 3);
    assert_eq!(ids(&whole().markers, |it| &it.name), "Well");
    game.discover("fox");
    assert_eq!(ids(&whole().markers, |it| &it.name), "Well Den");
    let near = game.player.get_minimap(&item("isle")).unwrap();
    assert_eq!(
        (near.left, near.top, near.width, near.height),
        (10, 7, 7, 7)
    );
    assert_eq!((near.cells.len(), near.markers.len()), (2, 0));
}
