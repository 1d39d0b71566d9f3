//! Reads the game's answers to the library's requests.

use std::sync::Arc;

use outrigger_host::{Ranking, v1};
use outrigger_proto::BuiltIn;
use outrigger_proto::schema::{Flow, MessageSchema};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::boundary::{Result, object};

pub fn read_charts(json: &str) -> Result<Arc<[v1::ChartInfo]>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Charts<'a> {
        #[serde(borrow)]
        charts: Vec<&'a RawValue>,
    }
    let Charts { charts } = object("the answer", json)?;
    let mut charts: Vec<v1::ChartInfo> = read_list("charts", &charts)?;
    charts.sort_by_key(|chart| chart.chart_id);
    Ok(charts.into())
}

pub fn read_chart(json: &str) -> Result<v1::Chart> {
    let chart: v1::Chart = read("the answer", json)?;
    let (Some(_), Some(notes)) = (&chart.info, &chart.notes) else {
        return Err("the answer needs both info and notes".into());
    };
    let lengths = [notes.end_ms.len(), notes.column.len(), notes.kind.len()];
    match lengths == [notes.time_ms.len(); 3] {
        true => Ok(chart),
        false => Err("notes: timeMs, endMs, column and kind must be of one length".into()),
    }
}

pub fn read_ranking(json: &str) -> Result<Ranking> {
    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
    struct Page<'a> {
        #[serde(borrow)]
        entries: Vec<&'a RawValue>,
        total: u32,
        unavailable_replays: u32,
        best_accuracy: Option<f64>,
        best_performance: Option<f64>,
    }
    let page: Page = object("the answer", json)?;
    Ok(Ranking {
        entries: read_list("entries", &page.entries)?,
        total: page.total,
        unavailable_replays: page.unavailable_replays,
        best_accuracy: page.best_accuracy,
        best_performance: page.best_performance,
    })
}

fn read_list<M: BuiltIn>(field: &str, items: &[&RawValue]) -> Result<Vec<M>> {
    let item =
        |(index, json): (usize, &&RawValue)| read(format_args!("{field}[{index}]"), json.get());
    items.iter().enumerate().map(item).collect()
}

fn read<M: BuiltIn>(what: impl std::fmt::Display, json: &str) -> Result<M> {
    let mut encoded = Vec::new();
    let read = MessageSchema::of::<M>().read_json(json, Flow::ToMod, &mut encoded);
    read.map_err(|why| format!("{what}: {why}"))?;
    Ok(M::decode(&encoded[..])?)
}
