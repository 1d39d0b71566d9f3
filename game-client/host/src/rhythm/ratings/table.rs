//! One rating's values, in memory and in the store.
//!
//! Under `host/rating/<mod>/<rating>/`, a row's key is its chart id and rate,
//! and the empty key marks a backfill. Every value starts with the rating's
//! stamp, so nothing that an older version of the mod wrote is ever read.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use outrigger_proto::v1;
use outrigger_proto::v1::Availability::{self, Pending, Unavailable};

use super::stored;
use crate::store::{Change, Store, StoreError};

pub const BASE_RATE: f64 = 1.0;

/// A number for each column, by chart and rate. NaN stands for no value.
pub type Rows = HashMap<RowKey, Arc<[f64]>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RowKey {
    pub chart_id: u64,
    rate_bits: u64,
}

pub struct Table {
    pub rating: v1::RatingDeclaration,
    prefix: Vec<u8>,
    stamp: [u8; 8],
}

/// One column at one rate.
pub struct Column {
    rows: Arc<Rows>,
    index: usize,
    rate: f64,
}

/// One chart's row of each rating, by mod id. A row that is still being computed is `None`.
#[derive(Default)]
pub struct ChartValues(pub HashMap<String, Vec<RatingRow>>);

type RatingRow = (Arc<Table>, Option<Arc<[f64]>>);

impl ChartValues {
    pub fn get_number(&self, mod_id: &str, source: &v1::ColumnSource) -> Result<f64, Availability> {
        let mut ratings = self.0.get(mod_id).into_iter().flatten();
        let (table, row) = ratings
            .find(|(table, _)| table.rating.id == source.rating)
            .ok_or(Unavailable)?;
        let index = table
            .rating
            .columns
            .iter()
            .position(|it| it.id == source.column);
        let index = index.ok_or(Unavailable)?;
        Ok(row.as_ref().ok_or(Pending)?[index])
    }
}

impl Table {
    pub fn new(mod_id: &str, rating: &v1::RatingDeclaration, fingerprint: &str) -> Self {
        Self {
            rating: rating.clone(),
            prefix: format!("{}{}/", stored::prefix(mod_id), rating.id).into_bytes(),
            stamp: stamp(rating, fingerprint).to_be_bytes(),
        }
    }

    /// Only a rating with panels of its own follows the selected rate.
    pub fn rate_for(&self, selected_rate: f64) -> f64 {
        if self.rating.panels.is_empty() {
            BASE_RATE
        } else {
            selected_rate
        }
    }

    pub fn column(&self, rows: &Arc<Rows>, id: &str, selected_rate: f64) -> Option<Column> {
        let index = self
            .rating
            .columns
            .iter()
            .position(|column| column.id == id)?;
        Some(Column {
            rows: Arc::clone(rows),
            index,
            rate: self.rate_for(selected_rate),
        })
    }

    /// The declared columns among `values`, whatever else it holds.
    pub fn row(&self, values: &BTreeMap<String, f64>) -> Arc<[f64]> {
        let value = |column: &v1::RatingColumn| {
            values
                .get(&column.id)
                .copied()
                .filter(|value| value.is_finite())
        };
        self.rating
            .columns
            .iter()
            .map(|column| value(column).unwrap_or(f64::NAN))
            .collect()
    }

    pub fn backfill_mark(&self) -> Change {
        Change {
            key: self.prefix.clone(),
            value: Some(self.stamp.to_vec()),
        }
    }

    pub fn stored_row(&self, key: RowKey, row: &[f64]) -> Change {
        let numbers = row.iter().flat_map(|number| number.to_be_bytes());
        Change {
            key: [
                &self.prefix[..],
                &key.chart_id.to_be_bytes(),
                &key.rate_bits.to_be_bytes(),
            ]
            .concat(),
            value: Some(self.stamp.into_iter().chain(numbers).collect()),
        }
    }

    /// The fresh rows, and whether a backfill was asked for. Stale rows are
    /// removed.
    pub fn load(&self, store: &dyn Store) -> Result<(Rows, bool), StoreError> {
        let (mut rows, mut is_marked, mut stale) = (Rows::new(), false, Vec::new());
        store.scan(&self.prefix, &mut |key, value| {
            let numbers = value
                .strip_prefix(&self.stamp)
                .map(|rest| rest.as_chunks::<8>().0);
            match (key[self.prefix.len()..].as_chunks::<8>().0, numbers) {
                ([], numbers) => is_marked = numbers.is_some(),
                (&[chart_id, rate], Some(numbers))
                    if numbers.len() == self.rating.columns.len() =>
                {
                    let key = RowKey::new(u64::from_be_bytes(chart_id), f64::from_be_bytes(rate));
                    rows.insert(
                        key,
                        numbers.iter().copied().map(f64::from_be_bytes).collect(),
                    );
                }
                _ => stale.push(Change {
                    key: key.to_vec(),
                    value: None,
                }),
            }
        })?;
        if !stale.is_empty() {
            store.write(stale)?;
        }
        Ok((rows, is_marked))
    }
}

impl RowKey {
    pub fn new(chart_id: u64, rate: f64) -> Self {
        Self {
            chart_id,
            rate_bits: rate.to_bits(),
        }
    }

    pub fn rate(self) -> f64 {
        f64::from_bits(self.rate_bits)
    }
}

impl Column {
    /// `None` until the chart is rated, and NaN if it then has no value.
    pub fn get(&self, chart_id: u64) -> Option<f64> {
        self.rows
            .get(&RowKey::new(chart_id, self.rate))
            .map(|row| row[self.index])
    }
}

/// Stands for all that a rating's values depend on. Should the hash function
/// change with the compiler, charts are merely rated again.
fn stamp(rating: &v1::RatingDeclaration, fingerprint: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (fingerprint, rating.calculator).hash(&mut hasher);
    rating
        .columns
        .iter()
        .for_each(|column| column.id.hash(&mut hasher));
    hasher.finish()
}
