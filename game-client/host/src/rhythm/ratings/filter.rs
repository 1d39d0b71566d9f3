//! The chart list, narrowed by a search and a mod's filter.

use outrigger_proto::fold_for_search;
use outrigger_proto::v1::{self, ChartMetric, Operator, source};

use super::table::Column;
use crate::rhythm::chart::chart_metric;

/// One comparison of a filter, with all that it needs to run off the bridge.
pub struct Test {
    operand: Operand,
    operator: Operator,
    constant: f64,
}

enum Operand {
    Metric(ChartMetric),
    Column(Column),
}

/// A filter's comparisons. `column` finds the ratings of its mod.
pub fn tests(
    filter: &v1::FilterDeclaration,
    column: impl Fn(&v1::ColumnSource) -> Option<Column>,
) -> Vec<Test> {
    let test = |comparison: &v1::Comparison| {
        let operand = match source_of(comparison)? {
            source::Kind::Chart(source) => Operand::Metric(source.metric()),
            source::Kind::Column(source) => Operand::Column(column(source)?),
            _ => return None,
        };
        Some(Test {
            operand,
            operator: comparison.op(),
            constant: comparison.value,
        })
    };
    filter.all.iter().filter_map(test).collect()
}

pub fn find_charts(
    charts: &[v1::ChartInfo],
    request: &v1::FindChartsRequest,
    filter: &[Test],
    selected: Option<u64>,
) -> v1::FoundCharts {
    let search = fold_for_search(&request.search);
    let words: Vec<&str> = search.split_whitespace().collect();
    let (mut found, mut text) = (v1::FoundCharts::default(), String::new());
    for info in charts {
        let verdicts = || filter.iter().map(|test| test.passes(info));
        if verdicts().any(|verdict| verdict == Some(false)) || !has_words(info, &words, &mut text) {
            continue;
        }
        if verdicts().any(|verdict| verdict.is_none()) {
            found.unrated += 1;
            continue;
        }
        if found.total >= request.offset && found.charts.len() < request.limit() as usize {
            found.charts.push(info.clone());
        }
        if selected == Some(info.chart_id) {
            found.selected_position = Some(found.total);
        }
        found.total += 1;
    }
    found
}

/// Whether a filter compares any column of this rating.
pub fn reads(filter: &v1::FilterDeclaration, rating: &str) -> bool {
    let mut sources = filter.all.iter().filter_map(source_of);
    sources.any(|source| matches!(source, source::Kind::Column(column) if column.rating == rating))
}

impl Test {
    /// `None` while the chart is not rated.
    fn passes(&self, info: &v1::ChartInfo) -> Option<bool> {
        let value = match &self.operand {
            Operand::Metric(metric) => chart_metric(info, *metric).unwrap_or(f64::NAN),
            Operand::Column(column) => column.get(info.chart_id)?,
        };
        Some(
            value
                .partial_cmp(&self.constant)
                .is_some_and(|order| match self.operator {
                    Operator::Lt => order.is_lt(),
                    Operator::Lte => order.is_le(),
                    Operator::Eq => order.is_eq(),
                    Operator::Gte => order.is_ge(),
                    Operator::Gt => order.is_gt(),
                    Operator::Ne => order.is_ne(),
                    Operator::Unspecified => false,
                }),
        )
    }
}

fn source_of(comparison: &v1::Comparison) -> Option<&source::Kind> {
    comparison.source.as_ref()?.kind.as_ref()
}

/// `text` is a buffer, kept from chart to chart.
fn has_words(info: &v1::ChartInfo, words: &[&str], text: &mut String) -> bool {
    if words.is_empty() {
        return true;
    }
    text.clear();
    for field in [&info.title, &info.artist, &info.difficulty, &info.creator] {
        text.extend([field, " "]);
    }
    if text.is_ascii() {
        text.make_ascii_lowercase();
    } else {
        *text = fold_for_search(text);
    }
    let is_key_count = |word: &str| {
        let count = word.strip_suffix('k').and_then(|count| count.parse().ok());
        count == Some(info.keys)
    };
    words
        .iter()
        .all(|word| is_key_count(word) || text.contains(word))
}
