//! Fills a declared panel with values.

use std::sync::Arc;

use outrigger_proto::check::Declarations;
use outrigger_proto::limits::SHORT_SERIES;
use outrigger_proto::translation::in_language;
use outrigger_proto::v1::Availability::{self, Ready, Unavailable};
use outrigger_proto::v1::resolved_panel::Content;
use outrigger_proto::v1::{self, live_value, panel, source};

use super::{plot, table};
use crate::content::ModContent;
use crate::number::format_number;

/// An immutable copy of the kit's data that panels can show. The render thread reads it. Each
/// lookup returns `None` for a source or a panel that is not the kit's.
pub trait PanelSources: Send + Sync {
    /// Sets the kit's fields of `tabs`, which say what the values describe.
    fn describe_subject(&self, tabs: &mut v1::ResolvedTabs);

    /// The panels that a mod declared through the kit, each list with the key of a game tab. They
    /// are shown at its bottom, before extensions.
    fn list_panels<'a>(&self, declarations: &'a Declarations) -> Vec<(&'a str, &'a [v1::Panel])>;

    /// The number for a field of `mod_id`, or the reason that there is none.
    fn number(&self, mod_id: &str, source: &source::Kind) -> Option<Result<f64, Availability>>;

    /// The points for a series of a timeline.
    fn series(&self, source: &source::Kind) -> Option<Series<'_>>;

    /// The title and content of a panel of the kit's own kind.
    fn panel<'a>(&self, kind: &'a panel::Kind) -> Option<(&'a str, Content)>;
}

/// Values over time.
#[derive(Debug)]
pub struct Series<'a> {
    /// Evenly spaced.
    pub points: &'a [f64],
    /// The time that they cover.
    pub duration_ms: f64,
}

/// Looks up panels' values among a mod's live values and the kits' sources.
#[derive(Clone, Default)]
pub struct PanelResolver {
    pub sources: Arc<[Arc<dyn PanelSources>]>,
    /// The language for live values. Declarations are already translated.
    pub language: Arc<str>,
}

/// The keys of the live values that `panel` shows.
pub fn list_value_keys(panel: &v1::Panel) -> impl Iterator<Item = &str> {
    let (fields, series, table_key): (&[_], &[_], _) = match &panel.kind {
        Some(panel::Kind::Metrics(it)) => (&it.fields, &[], None),
        Some(panel::Kind::Bars(it)) => (&it.fields, &[], None),
        Some(panel::Kind::Radar(it)) => (&it.fields, &[], None),
        Some(panel::Kind::Timeline(it)) => (&it.series, &[], None),
        Some(panel::Kind::Plot(it)) => (&[], &it.series, None),
        Some(panel::Kind::Table(it)) => (&[], &[], Some(it.value.as_str())),
        _ => (&[], &[], None),
    };
    let series_keys = series.iter().map(|it| it.value.as_str());
    (fields.iter().filter_map(get_value_key)).chain(series_keys.chain(table_key))
}

impl PanelResolver {
    pub fn resolve(&self, owner: &ModContent, panel: &v1::Panel) -> Option<v1::ResolvedPanel> {
        let (title, content) = match panel.kind.as_ref()? {
            panel::Kind::Metrics(it) => {
                let fields = self.resolve_fields(owner, 0.0, &it.fields);
                (it.title.as_str(), Content::Metrics(fields))
            }
            panel::Kind::Bars(it) => (
                it.title.as_str(),
                Content::Bars(self.resolve_bars(owner, it)),
            ),
            panel::Kind::Radar(it) => {
                let fields = self.resolve_fields(owner, it.max, &it.fields);
                (it.title.as_str(), Content::Radar(fields))
            }
            panel::Kind::Timeline(it) => {
                let timeline = self.resolve_timeline(owner, it);
                (it.title.as_str(), Content::Timeline(timeline))
            }
            panel::Kind::Text(it) => (it.title(), Content::Text(it.text.clone())),
            panel::Kind::Table(it) => {
                let table = table::resolve(it, owner.get_value(&it.value), &self.language);
                (it.title.as_str(), Content::Table(table.into()))
            }
            panel::Kind::Plot(it) => {
                let plot = plot::resolve(it, |key| owner.get_value(key));
                (it.title.as_str(), Content::Plot(plot.into()))
            }
            panel::Kind::Image(it) => (it.title(), Content::Image(resolve_image(owner, it)?)),
            panel::Kind::Buttons(it) => {
                let buttons = it.buttons.clone();
                (
                    it.title(),
                    Content::Buttons(v1::ResolvedButtons { buttons }),
                )
            }
            other => self.sources.iter().find_map(|kit| kit.panel(other))?,
        };
        Some(v1::ResolvedPanel {
            mod_id: owner.mod_id.to_string(),
            title: title.to_owned(),
            content: Some(content),
        })
    }

    /// Updates `resolved`, an earlier result of `resolve` for `panel`, and returns whether it
    /// changed. Fields are updated in place, so that an unchanged one allocates nothing.
    pub fn update(
        &self,
        owner: &ModContent,
        panel: &v1::Panel,
        resolved: &mut v1::ResolvedPanel,
    ) -> Option<bool> {
        Some(match (panel.kind.as_ref()?, resolved.content.as_mut()?) {
            (panel::Kind::Metrics(it), Content::Metrics(fields)) => {
                self.update_fields(owner, &it.fields, fields)
            }
            (panel::Kind::Radar(it), Content::Radar(fields)) => {
                self.update_fields(owner, &it.fields, fields)
            }
            (panel::Kind::Bars(it), Content::Bars(bars)) => {
                let has_changed = self.update_fields(owner, &it.fields, bars);
                bars.min = get_bars_min(it, bars);
                has_changed
            }
            _ => {
                let previous = std::mem::replace(resolved, self.resolve(owner, panel)?);
                previous != *resolved
            }
        })
    }

    fn resolve_fields(
        &self,
        owner: &ModContent,
        max: f64,
        fields: &[v1::Field],
    ) -> v1::ResolvedFields {
        let create_field = |field: &v1::Field| v1::ResolvedField {
            label: field.label.clone(),
            ..Default::default()
        };
        let mut resolved = v1::ResolvedFields {
            min: 0.0,
            max,
            fields: fields.iter().map(create_field).collect(),
        };
        self.update_fields(owner, fields, &mut resolved);
        resolved
    }

    /// Returns whether any field changed.
    fn update_fields(
        &self,
        owner: &ModContent,
        fields: &[v1::Field],
        resolved: &mut v1::ResolvedFields,
    ) -> bool {
        let mut has_changed = false;
        for (field, resolved) in fields.iter().zip(&mut resolved.fields) {
            let (availability, number, text) =
                match (get_live_value(owner, field), self.get_number(owner, field)) {
                    (Some(live_value::Value::Text(text)), _) => {
                        (Ready, None, in_language(text, &self.language))
                    }
                    (_, Ok(number)) => (Ready, Some(number), ""),
                    (_, Err(availability)) => (availability, None, ""),
                };
            let is_current = (resolved.availability(), resolved.number) == (availability, number)
                && (number.is_some() || resolved.text == text);
            if !is_current {
                resolved.set_availability(availability);
                resolved.number = number;
                match number {
                    Some(number) => resolved.text = format_number(number, field.decimals),
                    None => text.clone_into(&mut resolved.text),
                }
                has_changed = true;
            }
        }
        has_changed
    }

    fn resolve_bars(&self, owner: &ModContent, panel: &v1::BarsPanel) -> v1::ResolvedFields {
        let bars = self.resolve_fields(owner, panel.max, &panel.fields);
        let min = get_bars_min(panel, &bars);
        v1::ResolvedFields { min, ..bars }
    }

    fn get_number(&self, owner: &ModContent, field: &v1::Field) -> Result<f64, Availability> {
        let source = get_source(field).ok_or(Unavailable)?;
        let number = match get_live_value(owner, field) {
            Some(live_value::Value::Number(number)) => *number,
            _ => (self.sources.iter())
                .find_map(|kit| kit.number(&owner.mod_id, source))
                .ok_or(Unavailable)??,
        };
        number.is_finite().then_some(number).ok_or(Unavailable)
    }

    fn resolve_timeline(
        &self,
        owner: &ModContent,
        panel: &v1::TimelinePanel,
    ) -> v1::ResolvedTimeline {
        let mut duration_ms = 0.0;
        let resolve = |field: &v1::Field| {
            let find_kit_series =
                || (self.sources.iter()).find_map(|kit| kit.series(get_source(field)?));
            let points = match get_live_value(owner, field) {
                Some(live_value::Value::Series(series)) => downsample(&series.items),
                _ => find_kit_series().map_or_else(Vec::new, |series| {
                    duration_ms = series.duration_ms;
                    series.points.to_vec()
                }),
            };
            let availability = if points.is_empty() {
                Unavailable
            } else {
                Ready
            };
            v1::ResolvedSeries {
                label: field.label.clone(),
                availability: availability.into(),
                points,
            }
        };
        let series: Vec<_> = panel.series.iter().map(resolve).collect();
        let points = series.iter().flat_map(|series| &series.points);
        v1::ResolvedTimeline {
            min: (panel.min).unwrap_or_else(|| points.clone().copied().fold(0.0, f64::min)),
            max: (panel.max).unwrap_or_else(|| points.copied().fold(0.0, f64::max)),
            duration_ms,
            series,
        }
    }
}

fn get_bars_min(panel: &v1::BarsPanel, bars: &v1::ResolvedFields) -> f64 {
    let has_negative = bars.fields.iter().any(|field| field.number() < 0.0);
    (panel.min).unwrap_or(if has_negative { -panel.max } else { 0.0 })
}

/// Takes the point furthest from zero in each chunk, which preserves peaks.
fn downsample(points: &[f64]) -> Vec<f64> {
    let chunks = points.chunks(points.len().div_ceil(SHORT_SERIES).max(1));
    let furthest = |one: f64, &other: &f64| if other.abs() > one.abs() { other } else { one };
    chunks.map(|it| it.iter().fold(0.0, furthest)).collect()
}

fn resolve_image(owner: &ModContent, panel: &v1::ImagePanel) -> Option<v1::ResolvedImage> {
    let image = owner.declarations.images.of(panel)?;
    Some(v1::ResolvedImage {
        key: image.key.clone(),
        width: image.width,
        height: image.height,
        alt: panel.alt.clone(),
    })
}

fn get_source(field: &v1::Field) -> Option<&source::Kind> {
    field.source.as_ref()?.kind.as_ref()
}

fn get_value_key(field: &v1::Field) -> Option<&str> {
    match get_source(field)? {
        source::Kind::Value(source) => Some(&source.key),
        _ => None,
    }
}

fn get_live_value<'a>(owner: &'a ModContent, field: &v1::Field) -> Option<&'a live_value::Value> {
    owner.get_value(get_value_key(field)?)
}
