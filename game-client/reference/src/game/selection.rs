//! Keeps the selected chart from one run to the next.

use std::fs;
use std::path::Path;
use std::thread;
use std::time::Duration;

use outrigger_host::{Control, Snapshot};

const FILE: &str = "selection";
/// The file is this version stamp, then the chart's id.
const STAMP: &str = "v1 ";

/// Selects the chart that was selected last in `library`, and notes each later one there.
/// Only a convenience is at stake, so a file that cannot be read or written is passed over.
pub fn resume(control: &Control, library: &Path) {
    let path = library.join(FILE);
    let text = fs::read_to_string(&path).unwrap_or_default();
    let mut kept = text
        .strip_prefix(STAMP)
        .and_then(|id| id.trim().parse().ok());
    if let Some(chart_id) = kept {
        let _ = control.select(chart_id, None);
    }
    let control = control.clone();
    thread::spawn(move || {
        let selected = |snapshot: &Snapshot| Some(snapshot.state.selected.as_ref()?.chart_id);
        while let Some(now) = control.wait_for(Duration::MAX, |now| selected(now) != kept) {
            kept = selected(&now);
            let _ = match kept {
                Some(chart_id) => fs::write(&path, format!("{STAMP}{chart_id}")),
                None => fs::remove_file(&path),
            };
        }
    });
}
