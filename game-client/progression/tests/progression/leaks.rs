//! Catalogues that differ only in what is secret give the same answers.

use outrigger_host::v1;
use outrigger_progression::LOCAL_PLAYER;
use outrigger_progression::synthetic::Twins;

use crate::fixture::{Game, OPERATOR, item};

/// The answers and errors of every call, over every id that either twin has.
fn transcript(game: &Game, view: i32) -> Vec<String> {
    let mut lines = Vec::new();
    macro_rules! ask {
        ($call:ident, $request:ident { $($field:ident: $value:expr),* }) => {{
            let mut request = v1::$request::default();
            $(request.$field = $value;)*
            lines.push(format!("{request:?}: {:?}", game.player.$call(&request)));
        }};
    }
    macro_rules! list {
        ($call:ident, $request:ident { $($field:ident: $value:expr),* }) => {
            for (size, token) in [(0, ""), (2, ""), (2, "2")] {
                ask!($call, $request { view: view, page_size: size, page_token: token.into() $(, $field: $value)* });
            }
        };
    }
    let key = |id: &str| item(id).key;
    for entry in Twins::entries() {
        ask!(
            get_entry,
            CodexItemRequest {
                view: view,
                key: key(&entry)
            }
        );
        ask!(
            list_recipes,
            RecipesRequest {
                view: view,
                entry: key(&entry)
            }
        );
        ask!(
            set_favourite,
            SetFavouriteRequest {
                category: key("c0"),
                entry: key(&entry)
            }
        );
    }
    for set in Twins::sets().map(|set| key(&set)).chain([String::new()]) {
        for category in [key("c0"), key("c1"), String::new()] {
            list!(
                get_codex,
                CodexRequest {
                    set: set.clone(),
                    category: category.clone()
                }
            );
        }
    }
    for query in Twins::queries() {
        list!(
            search,
            CodexSearchRequest {
                query: query.to_owned()
            }
        );
    }
    for quest in Twins::quests() {
        let version = game.quests().state_version;
        ask!(
            claim,
            ClaimRequest {
                quest: key(&quest),
                idempotency_key: quest,
                state_version: version
            }
        );
    }
    for feat in ["hidden", "plain"] {
        ask!(pin_feat, PinFeatRequest { feat: key(feat) });
    }
    ask!(get_overview, OverviewRequest { view: view });
    ask!(
        get_map,
        CodexItemRequest {
            view: view,
            key: key("map")
        }
    );
    ask!(
        get_minimap,
        CodexItemRequest {
            view: view,
            key: key("map")
        }
    );
    list!(list_recipes, RecipesRequest {});
    list!(list_quests, CodexListRequest {});
    list!(list_feats, CodexListRequest {});
    list!(list_statistics, CodexListRequest {});
    list!(list_skills, CodexListRequest {});
    list!(list_aptitudes, CodexListRequest {});
    list!(list_plans, CodexListRequest {});
    list!(list_history, CodexListRequest {});
    list!(list_maps, CodexListRequest {});
    lines.push(format!("{:?}", game.passport()));
    lines
}

fn transcripts(seed: u64, view: i32) -> [Vec<String>; 2] {
    let twins = Twins::new(seed);
    twins.catalogues.map(|catalogue| {
        let game = Game::with(&catalogue);
        game.progression.set_operator(LOCAL_PLAYER, true).unwrap();
        game.report(&twins.reports);
        transcript(&game, view)
    })
}

#[test]
fn a_player_cannot_tell_twin_catalogues_apart() {
    for seed in 0..40 {
        let [first, second] = transcripts(seed, 0);
        for (first, second) in first.iter().zip(&second) {
            assert_eq!(first, second, "seed {seed}");
        }
    }
}

#[test]
fn an_operator_can_tell_them_apart_by_every_kind_of_secret() {
    let [first, second] = transcripts(0, OPERATOR);
    let differing = first.iter().zip(&second).filter(|(a, b)| a != b);
    let differing: String = differing.map(|(line, _)| line.as_str()).collect();
    for page in [
        "Entry",
        "Codex",
        "CodexSearch",
        "Recipe",
        "Quest",
        "Feat",
        "Plan",
        "History",
    ] {
        assert!(differing.contains(&format!("Ok({page}Page")), "{page}");
    }
}
