//! What the player does in song select.

use std::sync::Arc;

use outrigger_proto::check::checked;
use outrigger_proto::v1;
use outrigger_proto_rhythm::rules::Judgement;

use super::chart::LoadedChart;
use super::library::{Library, shielded};
use super::rankings::{self, Ranked};
use super::ratings;
use super::state::Rhythm;
use crate::control::Control;
use crate::error::Error;
use crate::kit::KitHandle;

/// The part of the `Game` service that only the game can do.
pub trait Playback: Send + Sync + 'static {
    /// Has the game thread start a playback, and waits for its end if the
    /// request says so. The request keeps its bounds and has its defaults.
    fn play(&self, control: &Control, request: &v1::PlayRequest)
    -> Result<v1::PlayResponse, Error>;

    /// Abandons the playback, if there is one. It may block.
    fn stop(&self);

    /// How punctual the game thread has been, for `Game/Status`. It must not block.
    fn game_loop(&self) -> Option<v1::GameLoop> {
        None
    }
}

/// What the kit shares with every holder of a [`Control`].
pub struct Shared {
    pub handle: KitHandle<Rhythm>,
    pub library: Arc<dyn Library>,
    pub playback: Option<Arc<dyn Playback>>,
}

impl Control {
    /// Selects a chart, and a rate if one is given. During a play, mods hear of it
    /// when the play has ended.
    pub fn select(&self, chart_id: u64, rate: Option<f64>) -> Result<(), Error> {
        let Shared {
            handle, library, ..
        } = self.rhythm()?;
        checked(&v1::SelectRequest { chart_id, rate })?;
        let chart = LoadedChart::load(&**library, chart_id)?;
        handle.ask(move |rhythm, core| rhythm.select(core, chart, rate))
    }

    /// One page of a ranking, worked out on the calling thread.
    pub fn leaderboard(&self, query: &v1::RankingQuery) -> Result<v1::LeaderboardResult, Error> {
        let Shared {
            handle, library, ..
        } = self.rhythm()?;
        let (choices, settings) = handle.ask(|it, core| (it.choices(), core.settings().clone()))?;
        rankings::answer(&**library, &choices, &settings, query)
    }

    /// The game's or a running mod's judgement. An empty key gives the one in force.
    pub fn judgement(&self, key: &str) -> Result<Arc<Judgement>, Error> {
        let handle = &self.rhythm()?.handle;
        match key {
            "" => Ok(Arc::clone(&self.snapshot().rules.judgement)),
            key => handle.ask(|rhythm, _| rhythm.choices())?.judgement(key),
        }
    }

    /// A page of the charts that pass a search and a filter.
    pub fn find_charts(&self, request: &v1::FindChartsRequest) -> Result<v1::FoundCharts, Error> {
        let (
            Shared {
                handle, library, ..
            },
            request,
        ) = (self.rhythm()?, checked(request)?);
        let key = request.filter.clone();
        let filter = handle.ask(move |rhythm, _| rhythm.filter(key))??;
        let (charts, selected) = (
            shielded(|| library.charts())?,
            self.snapshot().tabs.chart_id,
        );
        Ok(ratings::find_charts(&charts, &request, &filter, selected))
    }

    /// The tabs for any chart, with its ranking. The selection stays. A rating
    /// that the game does not hold yet is pending, and is filled for next time.
    pub fn resolve_tabs(
        &self,
        request: &v1::ResolveTabsRequest,
    ) -> Result<v1::ResolvedTabs, Error> {
        let (request, snapshot) = (checked(request)?, self.snapshot());
        let rate = request.rate.unwrap_or(snapshot.tabs.rate);
        let named = Some(request.chart_id).filter(|&id| id != 0);
        let Some(chart_id) = named.or(snapshot.tabs.chart_id) else {
            return Ok(v1::ResolvedTabs {
                rate,
                ..(*snapshot.tabs).clone()
            });
        };
        let Shared {
            handle, library, ..
        } = self.rhythm()?;
        let chart = LoadedChart::load(&**library, chart_id)?;
        let ranked = Ranked::top(&**library, chart_id, &snapshot.rules);
        let resolve =
            handle.ask(move |rhythm, core| rhythm.prepare_tabs(core, chart, ranked, rate))?;
        Ok(resolve())
    }

    pub(super) fn rhythm(&self) -> Result<&Shared, Error> {
        let lacking = || Error::Unsupported("this game does not have the rhythm kit".to_owned());
        self.shared().ok_or_else(lacking)
    }
}
