//! Times re-judging, importing and the calculators, on one core.

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use liblzma::stream::{Action, Stream};
use outrigger_scoring::formats::read_osr;
use outrigger_scoring::{Calculator, Judgement, Scorer, is_available};

use super::plays::Play;

pub fn print(plays: &[Play]) {
    let notes: u32 = plays.iter().map(|play| play.chart.metrics().notes).sum();
    println!("{} plays, {notes} notes\n", plays.len());
    print_judging(plays, notes);
    print_import(plays);
    print_calculators(plays);
}

/// Each play is read from its stored bytes every time.
fn print_judging(plays: &[Play], notes: u32) {
    println!("| Judgement | Million notes a second | Preparing each chart too |");
    println!("| --- | --- | --- |");
    for judgement in Judgement::built_ins() {
        let mut times = [Fastest::default(), Fastest::default()];
        for _ in 0..20 {
            let scorer = |plays: &[Play]| Scorer::new(plays[0].chart.clone(), judgement, None);
            let mut scorers: Vec<_> = by_chart(plays).map(scorer).collect();
            // A scorer prepares its chart in the first pass, and keeps that for the second.
            for times in &mut times {
                times.score_all(&mut scorers, plays);
            }
        }
        let [fresh, kept] = times.map(|times| f64::from(notes) / times.total_ms() / 1e3);
        println!("| `{}` | {kept:.0} | {fresh:.0} |", judgement.id());
    }
}

fn print_import(plays: &[Play]) {
    let (mut lzma, mut import) = (Fastest::default(), Fastest::default());
    let mut unpacked = Vec::with_capacity(64 << 20);
    for _ in 0..5 {
        for (index, play) in plays.iter().enumerate() {
            let block = frame_block(&play.file.bytes);
            lzma.time(index, || {
                unpacked.clear();
                let mut stream = Stream::new_lzma_decoder(u64::MAX).expect("there is no limit");
                stream
                    .process_vec(block, &mut unpacked, Action::Run)
                    .expect("the replay was read before")
            });
            import.time(index, || {
                read_osr(&play.file.bytes).map(|replay| replay.pack())
            });
        }
    }
    let (lzma, import) = (lzma.total_ms(), import.total_ms());
    println!("\n| LZMA alone | Reading and packing the replays | Ratio |\n| --- | --- | --- |");
    println!("| {lzma:.0} ms | {import:.0} ms | {:.2} |", import / lzma);
}

fn print_calculators(plays: &[Play]) {
    println!("\n| Calculator | Milliseconds a play, with judging and each chart's rating |");
    println!("| --- | --- |");
    for calculator in Calculator::ALL
        .into_iter()
        .filter(|&each| is_available(each))
    {
        let standard = Judgement::built_ins()
            .iter()
            .find(|each| each.is_standard_for(calculator));
        let judgement = standard.expect("each calculator has a standard judgement");
        let mut times = Fastest::default();
        for _ in 0..2 {
            let scorer =
                |plays: &[Play]| Scorer::new(plays[0].chart.clone(), judgement, Some(calculator));
            times.score_all(&mut by_chart(plays).map(scorer).collect::<Vec<_>>(), plays);
        }
        println!(
            "| `{}` | {:.2} |",
            calculator.id(),
            times.total_ms() / plays.len() as f64
        );
    }
}

fn by_chart(plays: &[Play]) -> impl Iterator<Item = &[Play]> {
    plays.chunk_by(|a, b| Arc::ptr_eq(&a.chart, &b.chart))
}

/// An `.osr`'s frames, found by the first bytes of an LZMA block and the length before them.
fn frame_block(osr: &[u8]) -> &[u8] {
    let mut starts = memchr::memmem::find_iter(osr, &[0x5d, 0, 0]);
    let block = starts.find_map(|start| {
        let length = u32::from_le_bytes(*osr[..start].last_chunk()?) as usize;
        osr[start..].get(..length).filter(|block| block.len() > 13)
    });
    block.expect("a replay that can be judged has frames")
}

/// The fastest time of each small job over several passes, since other work
/// on the machine only ever adds time.
#[derive(Default)]
struct Fastest(HashMap<usize, f64>);

impl Fastest {
    fn time<T>(&mut self, job: usize, run: impl FnOnce() -> T) {
        let start = Instant::now();
        black_box(run());
        let ms = start.elapsed().as_secs_f64() * 1e3;
        let best = self.0.entry(job).or_insert(ms);
        *best = best.min(ms);
    }

    /// `scorers` has one for each chart.
    fn score_all(&mut self, scorers: &mut [Scorer], plays: &[Play]) {
        let mut job = 0;
        for (scorer, plays) in scorers.iter_mut().zip(by_chart(plays)) {
            for play in plays {
                job += 1;
                self.time(job, || {
                    scorer
                        .score(&play.replay())
                        .expect("only plays that can be judged are loaded")
                });
            }
        }
    }

    fn total_ms(&self) -> f64 {
        self.0.values().sum()
    }
}
