//! Prints a command's result, as a table or as JSON.

use std::io::{self, Write};

use anyhow::Result;
use outrigger_proto::terminal::json;
pub use outrigger_proto::terminal::table;
use outrigger_proto::{BuiltIn, sdk};
use serde_json::Value;

/// The `--json` flag.
#[derive(clap::Args)]
pub struct Output {
    /// Print JSON, in the shapes of the mod SDK
    #[arg(long)]
    pub json: bool,
}

impl Output {
    pub fn one<M: BuiltIn>(&self, message: &M, text: impl FnOnce(&M) -> String) -> Result<()> {
        match self.json {
            true => print(&(json(&sdk::to_json(message)) + "\n")),
            false => print(&text(message)),
        }
    }

    pub fn list<M: BuiltIn>(&self, all: &[M], text: impl FnOnce(&[M]) -> String) -> Result<()> {
        match self.json {
            true => print(&json_array(all.iter().map(sdk::to_json))),
            false => print(&text(all)),
        }
    }
}

/// Unlike `print!`, it does not panic when the reader has gone.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    Ok(out.flush()?)
}

/// One item a line, so that a long list is never in memory as a tree.
pub fn json_array(items: impl Iterator<Item = Value>) -> String {
    let lines: Vec<String> = items.map(|item| json(&item)).collect();
    format!("[{}]\n", lines.join(",\n"))
}

/// As in "1 chart" and "2 charts".
pub fn count(number: u32, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// As in "Artist - Title [Hard]", without the parts that the chart lacks.
pub fn chart_name(artist: &str, title: &str, difficulty: &str) -> String {
    let song = [artist, title].into_iter().filter(|name| !name.is_empty());
    let song = song.collect::<Vec<_>>().join(" - ");
    match difficulty {
        "" => song,
        _ => format!("{song} [{difficulty}]"),
    }
}

pub fn player(name: &Option<String>) -> String {
    name.as_deref().unwrap_or("unknown").to_owned()
}

/// In UTC.
pub fn date(unix_ms: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(unix_ms);
    time.map_or("-".to_owned(), |time| time.strftime("%F %R").to_string())
}

pub fn minutes(ms: f64) -> String {
    let seconds = (ms / 1000.0).round() as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
