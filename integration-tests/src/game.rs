//! The calls that tests make of a game.

use outrigger_proto::sdk::{from_json, to_json};
use outrigger_proto::transport::Connection;
use serde_json::Value;

use crate::v1::game_client::GameClient;
use crate::v1::leaderboard_client::LeaderboardClient;
use crate::v1::tabs_client::TabsClient;
use crate::{Recording, Role, Server, answer, v1, wait_for, wait_until};

impl Server {
    /// A client of the game's `Game` service.
    #[track_caller]
    pub fn game_client(&self) -> GameClient<Connection> {
        GameClient::new(self.connect(Role::Game))
    }

    /// A client of the game's `Tabs` service.
    #[track_caller]
    pub fn tabs_client(&self) -> TabsClient<Connection> {
        TabsClient::new(self.connect(Role::Game))
    }

    /// `Game/GetState`.
    #[track_caller]
    pub fn state(&self) -> v1::GameState {
        answer(self.game_client().get_state(v1::GameStateRequest {})).unwrap()
    }

    /// How many ticks the game thread has run.
    #[track_caller]
    pub fn ticks(&self) -> u64 {
        let status = answer(self.game_client().status(v1::GameStatusRequest {})).unwrap();
        status.game_loop.expect("the game counts its ticks").ticks
    }

    /// Waits until what the game says of its sidecar is what `is_wanted` accepts.
    #[track_caller]
    pub fn wait_sidecar(
        &self,
        what: &str,
        is_wanted: impl Fn(&v1::SidecarStatus) -> bool,
    ) -> v1::SidecarStatus {
        wait_for(&format!("the sidecar to {what}"), || {
            self.state().sidecar.filter(&is_wanted)
        })
    }

    /// Waits until the game's state is one that `is_wanted` accepts.
    #[track_caller]
    pub fn wait_game(
        &self,
        what: &str,
        is_wanted: impl Fn(&v1::GameState) -> bool,
    ) -> v1::GameState {
        wait_for(what, || Some(self.state()).filter(&is_wanted))
    }

    /// Waits until the game sees exactly `count` mods running, and so has their declarations.
    #[track_caller]
    pub fn wait_all_running(&self, count: usize) -> v1::GameState {
        self.wait_game(&format!("{count} mods to run"), |state| {
            let infos = || state.mods.iter().filter_map(|status| status.info.as_ref());
            assert_eq!(
                infos().find(|info| info.state() == v1::ModState::Failed),
                None
            );
            infos()
                .filter(|info| info.state() == v1::ModState::Running)
                .count()
                == count
        })
    }

    /// `Game/Select`, keeping the rate.
    #[track_caller]
    pub fn select(&self, chart_id: u64) {
        answer(self.game_client().select(v1::SelectRequest {
            chart_id,
            rate: None,
        }))
        .unwrap();
    }

    /// Starts a playback of a chart's best replay, `speed` times faster than it was played.
    #[track_caller]
    pub fn play(&self, chart_id: u64, speed: f64) -> v1::PlayResponse {
        let request = v1::PlayRequest {
            chart_id,
            speed: Some(speed),
            ..Default::default()
        };
        answer(self.game_client().play(request)).unwrap()
    }

    /// `Game/UpdateSettings`, given in the SDK's shape.
    #[track_caller]
    pub fn update_settings(&self, update: Value) -> v1::GameState {
        let update: v1::SettingsUpdate = from_json(&update).unwrap();
        answer(self.game_client().update_settings(update)).unwrap()
    }

    /// `Game/UpdateMod`, given in the SDK's shape.
    #[track_caller]
    pub fn update_mod(&self, update: Value) -> v1::GameState {
        let update: v1::ModUpdate = from_json(&update).unwrap();
        answer(self.game_client().update_mod(update)).unwrap()
    }

    /// `Game/Retry` of a mod, or with `""` of the sidecar.
    #[track_caller]
    pub fn retry(&self, mod_id: &str) {
        answer(self.game_client().retry(v1::RetryRequest {
            mod_id: mod_id.to_owned(),
        }))
        .unwrap();
    }

    /// The first page of a chart's ranking, as a mod would report it.
    #[track_caller]
    pub fn ranking(&self, chart_id: u64) -> Value {
        let query = v1::RankingQuery {
            chart_id,
            ..Default::default()
        };
        as_javascript(to_json(
            &answer(LeaderboardClient::new(self.connect(Role::Game)).query(query)).unwrap(),
        ))
    }

    /// The keys of the mods' tabs, in display order.
    #[track_caller]
    pub fn tab_keys(&self) -> Vec<String> {
        let list = answer(self.tabs_client().list(v1::ListTabsRequest {})).unwrap();
        list.tabs.into_iter().map(|tab| tab.key).collect()
    }

    /// Waits until the mods' tabs are exactly these.
    #[track_caller]
    pub fn wait_tabs(&self, keys: &[&str]) {
        wait_until(&format!("the tabs {keys:?}"), || self.tab_keys() == keys);
    }

    /// `Tabs/Resolve` for the selected chart.
    #[track_caller]
    pub fn resolve(&self) -> v1::ResolvedTabs {
        answer(
            self.tabs_client()
                .resolve(v1::ResolveTabsRequest::default()),
        )
        .unwrap()
    }

    /// `Tabs/Watch`, from its first message on.
    #[track_caller]
    pub fn watch_tabs(&self) -> Recording<v1::ResolvedTabs> {
        let recording =
            Recording::of(answer(self.tabs_client().watch(v1::WatchTabsRequest {})).unwrap());
        recording.wait("the first tabs", |_| true);
        recording
    }
}

/// JavaScript writes 100.0 as 100, and `Value` tells the two apart.
fn as_javascript(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(as_javascript).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(name, value)| (name, as_javascript(value)))
            .collect(),
        _ => value
            .as_f64()
            .filter(|number| number.fract() == 0.0)
            .map_or(value, |whole| (whole as i64).into()),
    }
}
