//! The readers and writers, on small files written here.

mod fuzz;
mod limits;
mod osr;
mod osu;
mod play;
mod qr;
mod quaver;
mod recognition;
mod samples;
mod saved_forms;
mod stepmania;
mod stepmania_timing;

use outrigger_scoring::Chart;
use outrigger_scoring::formats::{self, Charts, Contents, ErrorKind, FormatError};

#[track_caller]
fn charts<'a>(name: &str, bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Charts<'a> {
    match formats::read(name, bytes.as_ref()).unwrap() {
        Contents::Charts(charts) => charts,
        Contents::Replay(_) => panic!("{name} is a replay"),
    }
}

#[track_caller]
fn first_chart(name: &str, bytes: &(impl AsRef<[u8]> + ?Sized)) -> Chart {
    charts(name, bytes).files[0].charts[0].chart.clone()
}

/// Checks that the file is refused by name, with `words` in the message.
#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, kind: ErrorKind, words: &str) -> FormatError {
    let error = formats::read(name, bytes.as_ref()).map(drop).unwrap_err();
    let message = error.to_string();
    assert!(
        message.starts_with(name) && message.contains(words),
        "{message}"
    );
    assert_eq!(error.kind, kind, "{message}");
    error
}

/// `text` with its first `from` replaced, and the number of that line.
#[track_caller]
fn edited(text: &str, from: &str, to: &str) -> (String, Option<usize>) {
    let (before, after) = text.split_once(from).unwrap();
    (
        format!("{before}{to}{after}"),
        Some(before.matches('\n').count() + 1),
    )
}
