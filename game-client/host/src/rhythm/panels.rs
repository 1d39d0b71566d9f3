//! What panels can show of a chart: its numbers, its ratings and its ranking.

use outrigger_proto::check::Declarations;
use outrigger_proto::v1::Availability::{self, Pending, Ready, Unavailable};
use outrigger_proto::v1::resolved_panel::Content;
use outrigger_proto::v1::{self, ChartMetric, LeaderboardStat, panel, source};
use outrigger_proto_rhythm::RhythmDeclarations;

use super::chart::{LoadedChart, chart_metric};
use super::rankings::Ranked;
use super::ratings::{ChartValues, Ratings};
use crate::kit::{PanelSources, Series};

/// The game's tab that ratings' own panels go to.
const RATINGS_TAB: &str = "info";

/// What panels describe.
pub struct Subject {
    chart: Option<LoadedChart>,
    /// `None` while it is being computed.
    ranked: Option<Ranked>,
    rate: f64,
    ratings: ChartValues,
}

impl PanelSources for Subject {
    fn describe_subject(&self, tabs: &mut v1::ResolvedTabs) {
        tabs.chart_id = self.chart.as_ref().map(|chart| chart.info.chart_id);
        tabs.rate = self.rate;
    }

    fn list_panels<'a>(&self, declarations: &'a Declarations) -> Vec<(&'a str, &'a [v1::Panel])> {
        let ratings = RhythmDeclarations::get(declarations).ratings.iter();
        ratings
            .map(|rating| (RATINGS_TAB, &rating.panels[..]))
            .collect()
    }

    fn number(&self, mod_id: &str, source: &source::Kind) -> Option<Result<f64, Availability>> {
        let info = self
            .chart
            .as_ref()
            .map(|chart| &chart.info)
            .ok_or(Unavailable);
        Some(match source {
            source::Kind::Chart(source) => {
                info.and_then(|info| chart_metric(info, source.metric()).ok_or(Unavailable))
            }
            source::Kind::Column(source) => self.ratings.get_number(mod_id, source),
            source::Kind::Leaderboard(source) => self.ranking().and_then(|ranked| {
                let stat = match source.stat() {
                    LeaderboardStat::Plays => Some(ranked.page.total.into()),
                    LeaderboardStat::BestAccuracy => ranked.best_accuracy,
                    LeaderboardStat::BestPerformance => ranked.best_performance,
                    _ => None,
                };
                stat.ok_or(Unavailable)
            }),
            _ => return None,
        })
    }

    fn series(&self, source: &source::Kind) -> Option<Series<'_>> {
        let (source::Kind::Chart(source), Some(chart)) = (source, &self.chart) else {
            return None;
        };
        Some(Series {
            points: match source.metric() {
                ChartMetric::Holds => &chart.hold_density,
                _ => &chart.note_density,
            },
            duration_ms: chart.info.duration_ms,
        })
    }

    fn panel<'a>(&self, kind: &'a panel::Kind) -> Option<(&'a str, Content)> {
        let panel::Kind::Leaderboard(panel) = kind else {
            return None;
        };
        let rows = match self.ranking() {
            Ok(Ranked { page, .. }) => v1::ResolvedLeaderboard {
                availability: Ready.into(),
                performance: page.performance.clone(),
                entries: page
                    .entries
                    .iter()
                    .take(panel.limit as usize)
                    .cloned()
                    .collect(),
            },
            Err(absence) => v1::ResolvedLeaderboard {
                availability: absence.into(),
                ..Default::default()
            },
        };
        Some((&panel.title, Content::Leaderboard(rows)))
    }
}

impl Subject {
    pub fn new(
        chart: Option<LoadedChart>,
        ranked: Option<Ranked>,
        rate: f64,
        ratings: &Ratings,
    ) -> Self {
        let copy_ratings = |it: &LoadedChart| ratings.copy_chart_values(it.info.chart_id, rate);
        Self {
            ratings: chart.as_ref().map_or_default(copy_ratings),
            chart,
            ranked,
            rate,
        }
    }

    fn ranking(&self) -> Result<&Ranked, Availability> {
        self.chart.as_ref().ok_or(Unavailable)?;
        let ranked = self.ranked.as_ref().ok_or(Pending)?;
        ranked
            .page
            .error
            .is_none()
            .then_some(ranked)
            .ok_or(Unavailable)
    }
}
