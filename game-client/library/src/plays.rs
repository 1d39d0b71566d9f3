//! Single plays: recording one, and reading them back.

use outrigger_proto::v1::PlaySummary;
use outrigger_scoring::formats::{Format, write_play};
use outrigger_scoring::{Judgement, PackedReplay, Replay, Scorer};

use crate::catalogue::{Catalogue, PlayRow};
use crate::error::Result;
use crate::import::prepare_whole;
use crate::library::SledLibrary;

/// A play as the library holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredReplay {
    /// Its chart, unless that has yet to be imported.
    pub chart_id: Option<u64>,
    /// It was imported from a file.
    pub received: bool,
    /// For [`PackedReplay::read`].
    pub packed: Vec<u8>,
}

impl SledLibrary {
    /// Stores a play that the game recorded, finished or abandoned, and returns
    /// its id once it is durable. It fills in the chart's MD5.
    pub fn record(&self, chart_id: u64, mut replay: Replay) -> Result<u64> {
        let mut chart = self.with_disk(|disk| disk.catalogue.chart_row(chart_id))?;
        replay.info.chart_md5 = chart.md5s.swap_remove(0);
        let (played_at_ms, extension) = (replay.info.played_at_ms, Format::Play.extension());
        let name = format!("play-{played_at_ms}.{extension}");
        let mut files = prepare_whole(&name, &write_play(&replay)?)?;
        files[0].original.recorded = true;
        let replay_id = self.add(&mut files)?.files[0].replay_id;
        Ok(replay_id.expect("the file is a play"))
    }

    /// One play, to judge or to play back.
    pub fn replay(&self, replay_id: u64) -> Result<StoredReplay> {
        self.with_disk(|disk| {
            let row = disk.catalogue.play_row(replay_id)?;
            let packed = disk.catalogue.packed_play(&row)?;
            let md5 = PackedReplay::read(&packed)?.info.chart_md5;
            Ok(StoredReplay {
                chart_id: disk.catalogue.chart_named(&md5)?,
                received: !row.recorded,
                packed,
            })
        })
    }

    /// Every play of a chart, oldest first, whether or not it ranks.
    pub fn plays(&self, chart_id: u64) -> Result<Vec<PlaySummary>> {
        let mut plays: Vec<PlaySummary> = self.with_disk(|disk| {
            let catalogue = &disk.catalogue;
            let chart = catalogue.chart_row(chart_id)?;
            let mut scorer = Scorer::new(catalogue.chart(&chart)?, &Judgement::default(), None);
            let rows = catalogue.plays(&chart, 0..u64::MAX)?;
            rows.iter()
                .map(|row| summary(catalogue, &mut scorer, row))
                .collect()
        })?;
        plays.sort_by_key(|play| (play.played_at_ms, play.replay_id));
        Ok(plays)
    }
}

fn summary(catalogue: &Catalogue, scorer: &mut Scorer, row: &PlayRow) -> Result<PlaySummary> {
    let info = PackedReplay::read(&catalogue.packed_play(row)?)?.info;
    let has_failed = info.ranks() && !scorer.ranks(&info);
    let modifiers = info.modifiers.iter();
    Ok(PlaySummary {
        replay_id: row.replay_id,
        player_name: info.player_name,
        received: !row.recorded,
        played_at_ms: info.played_at_ms,
        rate: info.rate,
        modifiers: modifiers.map(|modifier| modifier.id().to_owned()).collect(),
        abandoned: info.abandoned || has_failed,
        autoplay: info.autoplay,
        unavailable: info.unreproducible,
    })
}
