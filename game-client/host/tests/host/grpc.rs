//! The game's own services, through its socket.

use std::sync::Arc;

use outrigger_host::v1::game_client::GameClient;
use outrigger_host::v1::leaderboard_client::LeaderboardClient;
use outrigger_host::v1::tabs_client::TabsClient;
use outrigger_host::{Error, Playback, Transport};
use outrigger_proto::transport::{Role, connect};
use tonic::Code;

use crate::rig::*;

struct Echo;

impl Playback for Echo {
    fn play(&self, _: &Control, request: &v1::PlayRequest) -> Result<v1::PlayResponse, Error> {
        Ok(v1::PlayResponse {
            duration_ms: 1000.0 / request.speed(),
            ..Default::default()
        })
    }

    fn stop(&self) {}
}

#[test]
fn a_tester_selects_and_watches_tabs_come_and_go_on_either_transport() {
    for transport in [Transport::Socket, Transport::Tcp(0)] {
        let mut rig = Rig::with(&["a"], Arc::default(), |builder| {
            builder.transport(transport)
        });
        rig.commit(
            "a",
            1,
            vec![tab_of(
                "t",
                0,
                json!([metrics(&[
                    json!({ "kind": "leaderboard", "stat": "plays" })
                ])]),
            )],
        );
        run_with_timeout(async {
            let connection = connect(rig.host.run_dir(), Role::Game).await.unwrap();
            let (mut game, mut tabs) = (
                GameClient::new(connection.clone()),
                TabsClient::new(connection),
            );
            let list = tabs
                .list(v1::ListTabsRequest {})
                .await
                .unwrap()
                .into_inner();
            assert_eq!(
                (
                    list.tabs[0].key.as_str(),
                    list.tabs[0].mod_id.as_str(),
                    list.game_tabs.len()
                ),
                ("a/t", "a", 3)
            );
            let mut updates = tabs
                .watch(v1::WatchTabsRequest {})
                .await
                .unwrap()
                .into_inner();
            assert_eq!(
                texts(&updates.message().await.unwrap().unwrap()),
                ["unavailable"]
            );

            let state = game
                .select(v1::SelectRequest {
                    chart_id: 2,
                    rate: None,
                })
                .await
                .unwrap()
                .into_inner();
            assert_eq!(state.selected.unwrap().title, "Étude 2");
            assert_eq!(
                texts(
                    tabs.resolve(v1::ResolveTabsRequest::default())
                        .await
                        .unwrap()
                        .get_ref()
                ),
                ["30"]
            );
            let state = game
                .update_mod(enable("a", false))
                .await
                .unwrap()
                .into_inner();
            assert!(!state.mods[0].enabled);
            while !updates.message().await.unwrap().unwrap().tabs.is_empty() {}
        });
    }
}

#[test]
fn each_kind_of_mistake_has_its_status() {
    let rig = Rig::with(&[], Arc::default(), |builder| {
        builder.playback(Arc::new(Echo))
    });
    run_with_timeout(async {
        let connection = connect(rig.host.run_dir(), Role::Game).await.unwrap();
        let (mut game, mut board) = (
            GameClient::new(connection.clone()),
            LeaderboardClient::new(connection),
        );
        let cases = [
            (0, 20, "", Code::InvalidArgument),
            (1, 101, "", Code::InvalidArgument),
            (99, 20, "", Code::NotFound),
            (1, 20, "nope", Code::NotFound),
            (CURSED_CHART, 20, "", Code::Internal),
        ];
        for (chart_id, limit, judgement, code) in cases {
            let query = v1::RankingQuery {
                chart_id,
                limit: Some(limit),
                offset: None,
                judgement: judgement.into(),
            };
            assert_eq!(board.query(query).await.unwrap_err().code(), code);
        }
        assert_eq!(
            game.play(v1::PlayRequest::default())
                .await
                .unwrap()
                .get_ref()
                .duration_ms,
            1000.0
        );
        let frozen = v1::PlayRequest {
            speed: Some(0.0),
            ..Default::default()
        };
        assert_eq!(
            game.play(frozen).await.unwrap_err().code(),
            Code::InvalidArgument
        );
    });
}
