//! Checks of the chart, column and leaderboard sources that panels and filters read.

use outrigger_proto::Refusal;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::v1::{self, ChartMetric, RatingDeclaration, panel, source};

pub fn check_panel(panel: &v1::Panel, ratings: &[RatingDeclaration]) -> Result<(), Refusal> {
    let (name, fields) = match &panel.kind {
        Some(panel::Kind::Metrics(metrics)) => ("fields", &metrics.fields),
        Some(panel::Kind::Bars(bars)) => ("fields", &bars.fields),
        Some(panel::Kind::Radar(radar)) => ("fields", &radar.fields),
        Some(panel::Kind::Timeline(timeline)) => ("series", &timeline.series),
        _ => return Ok(()),
    };
    let is_timeline = matches!(panel.kind, Some(panel::Kind::Timeline(_)));
    fields.iter().enumerate().try_for_each(|(index, field)| {
        let result = match get_kind(&field.source) {
            kind if is_timeline => check_series(kind),
            Some(source::Kind::Column(column)) => check_column(column, ratings),
            _ => Ok(()),
        };
        result.map_err(|error| error.within("source").at(index).within(name))
    })
}

pub fn check_rating_panels(
    panels: &[v1::Panel],
    ratings: &[RatingDeclaration],
) -> Result<(), Refusal> {
    panels.iter().enumerate().try_for_each(|(index, panel)| {
        check_rating_panel_kind(panel)
            .and_then(|()| check_panel(panel, ratings))
            .map_err(|error| error.at(index).within("panels"))
    })
}

pub fn check_filter(
    filter: &v1::FilterDeclaration,
    ratings: &[RatingDeclaration],
) -> Result<(), Refusal> {
    for (index, comparison) in filter.all.iter().enumerate() {
        let result = match get_kind(&comparison.source) {
            Some(source::Kind::Chart(_)) => Ok(()),
            Some(source::Kind::Column(column)) => check_column(column, ratings),
            _ => Err(Refusal::new("kind", "must be chart or column in a filter")),
        };
        result.map_err(|error| error.within("source").at(index).within("all"))?;
    }
    Ok(())
}

pub fn find_rating<'a>(
    ratings: &'a [RatingDeclaration],
    id: &str,
) -> Result<&'a RatingDeclaration, Refusal> {
    ratings.iter().find(|it| it.id == id).ok_or_else(|| {
        let cause = unknown_name("rating", id, ratings.iter().map(|it| it.id.as_str()));
        let message = format!("must be a rating that this mod registered earlier: {cause}");
        Refusal::new("", message)
    })
}

fn check_rating_panel_kind(panel: &v1::Panel) -> Result<(), Refusal> {
    let kind = match panel.kind {
        Some(panel::Kind::Leaderboard(_)) => "leaderboard",
        Some(panel::Kind::Text(_)) => "text",
        Some(panel::Kind::Table(_)) => "table",
        Some(panel::Kind::Plot(_)) => "plot",
        Some(panel::Kind::Image(_)) => "image",
        Some(panel::Kind::Buttons(_)) => "buttons",
        _ => return Ok(()),
    };
    let message = format!("must be one of metrics, bars, radar, timeline, got {kind:?}");
    Err(Refusal::new("kind", message))
}

fn check_series(kind: Option<&source::Kind>) -> Result<(), Refusal> {
    match kind {
        Some(source::Kind::Value(_)) => Ok(()),
        Some(source::Kind::Chart(chart))
            if matches!(chart.metric(), ChartMetric::Notes | ChartMetric::Holds) =>
        {
            Ok(())
        }
        _ => Err(Refusal::new(
            "",
            "must be a value, or the chart metric notes or holds, in a timeline; got a single number",
        )),
    }
}

fn check_column(source: &v1::ColumnSource, ratings: &[RatingDeclaration]) -> Result<(), Refusal> {
    let rating = find_rating(ratings, &source.rating).map_err(|error| error.within("rating"))?;
    let ids = rating.columns.iter().map(|column| column.id.as_str());
    if ids.clone().any(|id| id == source.column) {
        return Ok(());
    }
    Err(Refusal::new(
        "column",
        unknown_name("column", &source.column, ids),
    ))
}

fn get_kind(source: &Option<v1::Source>) -> Option<&source::Kind> {
    source.as_ref()?.kind.as_ref()
}
