//! `ratings.read`: a mod's queries for its own values, which wait until their charts are rated.

use std::sync::Arc;

use outrigger_proto::limits::WAITING_QUERIES;
use outrigger_proto::{Refusal, v1};

use super::rater::Demand;
use super::table::{RowKey, Table};
use super::{Rated, Ratings};
use crate::kit::Request;

pub struct PendingRead {
    request: Request,
    demand: Demand,
}

pub struct FinishedRead {
    pub request: Request,
    table: Arc<Table>,
    rate: f64,
    rows: Vec<(u64, Arc<[f64]>)>,
}

impl Ratings {
    pub fn enqueue_read(
        &mut self,
        request: &Request,
        query: v1::RatingQuery,
        selected_rate: f64,
    ) -> Result<(), Refusal> {
        let unknown = || Refusal::new("id", format!("unknown rating {:?}", query.id));
        let rated = (self.mods.get_mut(&request.worker.mod_id)).ok_or_else(unknown)?;
        let mut tables = rated.held.iter().map(|held| &held.table);
        let table = (tables.position(|table| table.rating.id == query.id)).ok_or_else(unknown)?;
        if rated.reads.len() >= WAITING_QUERIES {
            let message = format!("more than {WAITING_QUERIES} queries are waiting");
            return Err(Refusal::new("", message));
        }
        rated.reads.push_back(PendingRead {
            request: request.clone(),
            demand: Demand {
                number: request.number,
                table,
                rate: rated.held[table].table.rate_for(selected_rate),
                chart_ids: query.chart_ids,
            },
        });
        Ok(())
    }

    /// Removes the reads that can be answered, oldest first for each mod.
    pub fn take_finished_reads(&mut self) -> Vec<FinishedRead> {
        let reads = (self.mods.values_mut())
            .flat_map(|rated| std::iter::from_fn(|| rated.pop_finished_read()));
        reads.collect()
    }
}

impl Rated {
    /// The charts that the oldest read waits for.
    pub(super) fn get_demand(&self) -> Option<Demand> {
        self.reads.front().map(|read| read.demand.clone())
    }

    fn pop_finished_read(&mut self) -> Option<FinishedRead> {
        let demand = &self.reads.front()?.demand;
        let (held, rate) = (&self.held[demand.table], demand.rate);
        let get_row = |&id: &u64| Some((id, Arc::clone(held.rows.get(&RowKey::new(id, rate))?)));
        let rows: Vec<_> = demand.chart_ids.iter().filter_map(get_row).collect();
        // An id that the library does not have never gets a row.
        if rows.len() < demand.chart_ids.len() && self.finished_demand != Some(demand.number) {
            return None;
        }
        Some(FinishedRead {
            table: Arc::clone(&held.table),
            request: self.reads.pop_front()?.request,
            rate,
            rows,
        })
    }
}

impl FinishedRead {
    /// `charts` is the library's list, since a removed chart keeps its row in memory.
    pub fn build_answer(&self, charts: &[v1::ChartInfo]) -> v1::RatingValues {
        let exists = |id: &u64| charts.binary_search_by_key(id, |it| it.chart_id).is_ok();
        let rows = self.rows.iter().filter(|(chart_id, _)| exists(chart_id));
        let rows = rows.map(|(chart_id, row)| {
            let values = self.table.rating.columns.iter().zip(row.iter());
            let values = values.filter(|(_, value)| !value.is_nan());
            v1::RatingRow {
                chart_id: *chart_id,
                values: values.map(|(it, &value)| (it.id.clone(), value)).collect(),
            }
        });
        v1::RatingValues {
            rate: self.rate,
            charts: rows.collect(),
        }
    }
}
