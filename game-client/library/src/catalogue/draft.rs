//! The index as it will be after changes that sled does not have yet.

use prost::Message;

use super::Catalogue;
use super::rows::{self, ChartRow, Head, Md5Row};
use super::table::{Changes, Table};
use crate::error::Result;

pub struct Draft<'a> {
    table: &'a Table,
    pub head: Head,
    pub changes: Changes,
}

impl<'a> Draft<'a> {
    pub fn begin(catalogue: &'a Catalogue) -> Result<Self> {
        Ok(Self {
            table: &catalogue.table,
            head: catalogue.head()?,
            changes: Changes::new(),
        })
    }

    pub fn get<Row: Message + Default>(&self, key: &[u8]) -> Result<Option<Row>> {
        match self.changes.get(key) {
            Some(row) => Ok(row.as_deref().map(Row::decode).transpose()?),
            None => self.table.get(key),
        }
    }

    pub fn put(&mut self, key: Vec<u8>, row: &impl Message) {
        self.changes.insert(key, Some(row.encode_to_vec()));
    }

    pub fn remove(&mut self, key: Vec<u8>) {
        self.changes.insert(key, None);
    }

    pub fn md5_row(&self, md5: &str) -> Result<Md5Row> {
        Ok(self.get(&rows::md5_key(md5))?.unwrap_or_default())
    }

    /// Counts one play more or fewer under an MD5, and says which chart has that.
    pub fn count_play(&mut self, md5: &str, step: i32) -> Result<Option<u64>> {
        let count = |plays: &mut u32| *plays = plays.saturating_add_signed(step);
        let mut named = self.md5_row(md5)?;
        count(&mut named.plays);
        count(&mut self.head.plays);
        match named == Md5Row::default() {
            true => self.remove(rows::md5_key(md5)),
            false => self.put(rows::md5_key(md5), &named),
        }
        let Some(chart_id) = named.chart_id else {
            count(&mut self.head.plays_waiting);
            return Ok(None);
        };
        if let Some(mut chart) = self.get::<ChartRow>(&rows::chart_key(chart_id))? {
            count(&mut chart.info.plays);
            self.put(rows::chart_key(chart_id), &chart);
        }
        Ok(Some(chart_id))
    }

    /// Gives sled all of the changes or none.
    pub fn save(&mut self) -> Result<()> {
        let head = self.head;
        self.put(rows::HEAD.to_vec(), &head);
        self.table.write(std::mem::take(&mut self.changes))
    }
}
