//! The operator right: who has it, what it shows, and how it ends.

use outrigger_host::v1;
use outrigger_progression::{Error, LOCAL_PLAYER, Notices, Report, Viewer};
use tokio_stream::StreamExt;

use crate::fixture::{Game, OPERATOR, claim, contents, item};

/// Every answer that has a view, as text.
fn everything(viewer: &Viewer, view: i32) -> Vec<Result<String, Error>> {
    macro_rules! ask {
        ($($call:ident($request:expr)),* $(,)?) => {
            vec![$({
                let mut request = $request;
                request.view = view;
                viewer.$call(&request).map(|answer| format!("{answer:?}"))
            }),*]
        };
    }
    fn blank<T: Default>() -> T {
        T::default()
    }
    let list = blank::<v1::CodexListRequest>;
    ask![
        get_codex(blank::<v1::CodexRequest>()),
        get_entry(item("ur")),
        search(blank::<v1::CodexSearchRequest>()),
        list_recipes(blank::<v1::RecipesRequest>()),
        list_quests(list()),
        list_feats(list()),
        list_statistics(list()),
        list_skills(list()),
        list_aptitudes(list()),
        list_plans(list()),
        list_history(list()),
        list_maps(list()),
        get_map(item("isle")),
        get_minimap(item("isle")),
    ]
}

fn watch(viewer: &Viewer, view: i32) -> Result<Notices, Error> {
    viewer.watch(&v1::OverviewRequest { view })
}

#[test]
fn a_player_without_the_right_gets_no_operator_view() {
    let game = Game::new();
    for answer in everything(&game.player, OPERATOR) {
        assert_eq!(answer, Err(Error::NotOperator));
    }
    assert_eq!(
        watch(&game.player, OPERATOR).err(),
        Some(Error::NotOperator)
    );
    assert!(
        !game
            .player
            .get_overview(&Default::default())
            .unwrap()
            .operator
    );
}

#[test]
fn an_operator_sees_everything_marked_and_records_nothing() {
    let game = Game::new();
    game.discover("pre");
    game.progression.set_operator(LOCAL_PLAYER, true).unwrap();
    let before = contents(&*game.disk);
    let answers: Vec<String> = (everything(&game.player, OPERATOR).into_iter())
        .map(Result::unwrap)
        .collect();
    assert!(answers.iter().all(|it| it.contains("view: Operator")));
    for secret in ["ur-", "Second", "Secret", "Hut", "Peak", "revealed: false"] {
        assert!(answers.iter().any(|it| it.contains(secret)), "{secret}");
    }
    assert_eq!(answers[0].matches("discovered: false").count(), 9);
    assert_eq!(contents(&*game.disk), before);
    assert_eq!(game.claim("second/rare", "k"), Err(Error::SetLocked));
}

#[test]
fn an_operator_in_the_player_view_sees_what_their_discoveries_allow() {
    let game = Game::new();
    game.discover("pre fox");
    let as_player = everything(&game.player, 0);
    game.progression.set_operator(LOCAL_PLAYER, true).unwrap();
    everything(&game.player, OPERATOR);
    assert_eq!(everything(&game.player, 0), as_player);
}

#[test]
fn a_call_with_no_credential_is_the_local_player_in_the_player_view() {
    let game = Game::new();
    game.discover("pre");
    game.progression.set_operator(LOCAL_PLAYER, true).unwrap();
    let anonymous = game.progression.authenticate(None).unwrap();
    assert_eq!(everything(&anonymous, 0), everything(&game.player, 0));
    assert_eq!(everything(&anonymous, OPERATOR)[0], Err(Error::NotOperator));
}

#[test]
fn a_credential_stands_for_one_player_until_it_is_replaced() {
    let game = Game::new();
    game.discover("pre");
    game.progression.name_player("guest", "Guest").unwrap();
    let credential = game.progression.issue_credential("guest").unwrap();
    let guest = game.progression.authenticate(Some(&credential)).unwrap();
    assert_eq!(guest.get_codex(&Default::default()).unwrap().discovered, 0);
    assert!(
        game.after_crash()
            .progression
            .authenticate(Some(&credential))
            .is_ok()
    );
    let stored = contents(&*game.disk)
        .into_iter()
        .flat_map(|it| it.value.unwrap());
    assert!(
        !String::from_utf8(stored.collect())
            .unwrap()
            .contains(&credential)
    );

    game.progression.issue_credential("guest").unwrap();
    assert_eq!(
        guest.get_codex(&Default::default()),
        Err(Error::UnknownCredential)
    );
    for wrong in [credential.as_str(), "", "local"] {
        let refused = game.progression.authenticate(Some(wrong));
        assert_eq!(refused.err(), Some(Error::UnknownCredential));
    }
}

#[tokio::test]
async fn revoking_ends_operator_streams_even_if_the_right_returns() {
    let game = Game::new();
    let grant = |right| game.progression.set_operator(LOCAL_PLAYER, right).unwrap();
    grant(true);
    let mut whole = watch(&game.player, OPERATOR).unwrap();
    let mut own = watch(&game.player, 0).unwrap();
    assert!(whole.next().await.unwrap().is_ok() && own.next().await.unwrap().is_ok());
    grant(false);
    assert_eq!(
        everything(&game.player, OPERATOR)[0],
        Err(Error::NotOperator)
    );
    grant(true);
    assert_eq!(whole.next().await, Some(Err(Error::NotOperator)));
    assert_eq!(whole.next().await, None);
    game.discover("pre");
    let notice = own.next().await.unwrap().unwrap();
    assert_eq!(notice.state_version, game.quests().state_version);
}

#[test]
fn the_operator_view_refuses_every_action() {
    let game = Game::new();
    game.discover("pre un re fox");
    game.each(Report::Award, "a");
    game.progression.set_operator(LOCAL_PLAYER, true).unwrap();
    let version = game.quests().state_version;
    let act = |view| {
        let (feat, unpin) = (item("a").key, false);
        let (category, entry) = (item("beasts").key, item("fox").key);
        let claim = v1::ClaimRequest {
            view,
            ..claim("first/prefixes", "k", version)
        };
        [
            game.player.claim(&claim).err(),
            game.player
                .pin_feat(&v1::PinFeatRequest { feat, unpin, view })
                .err(),
            game.player
                .set_favourite(&v1::SetFavouriteRequest {
                    category,
                    entry,
                    view,
                })
                .err(),
        ]
    };
    let before = contents(&*game.disk);
    assert_eq!(act(OPERATOR), [const { Some(Error::OnlyLooking) }; 3]);
    assert_eq!(contents(&*game.disk), before);
    assert_eq!(act(0), [None, None, None]);
}
