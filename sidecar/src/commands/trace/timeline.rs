//! Writes a trace in Chrome's JSON trace format, which Perfetto opens.
//!
//! Each mod is a process. A dispatch is a slice of its thread, a query, hook or request is an
//! asynchronous slice that ends with its answer, and everything else is an instant.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use outrigger_proto::sdk;
use outrigger_proto::v1::{TraceEntry, TraceKind};
use serde_json::{Value, json};

pub struct Timeline {
    path: PathBuf,
    writer: BufWriter<File>,
    is_empty: bool,
    /// By mod id.
    process_ids: HashMap<String, usize>,
    /// The ids of the asynchronous slices that have begun and not ended.
    open_slices: HashSet<String>,
}

impl Timeline {
    pub fn create(path: &Path) -> anyhow::Result<Self> {
        let file = File::create(path).with_context(|| describe_failure(path))?;
        let mut timeline = Self {
            path: path.to_owned(),
            writer: BufWriter::new(file),
            is_empty: true,
            process_ids: HashMap::new(),
            open_slices: HashSet::new(),
        };
        timeline.write_text("[\n")?;
        Ok(timeline)
    }

    pub fn add_entry(&mut self, entry: &TraceEntry, elapsed_ms: f64) -> anyhow::Result<()> {
        let process_id = self.assign_process_id(&entry.mod_id)?;
        let mut arguments = sdk::to_json(entry);
        let kind = arguments["kind"].clone();
        if let Value::Object(fields) = &mut arguments {
            let is_default = |it: &Value| it.is_null() || it == "" || it.as_f64() == Some(0.0);
            fields.retain(|name, value| name == "value" || !is_default(value));
        }
        let mut event = json!({
            "name": if entry.name.is_empty() { kind.clone() } else { json!(entry.name) },
            "cat": kind,
            "ph": "i",
            "ts": (elapsed_ms * 1000.0).max(0.0).round(),
            "pid": process_id,
            "tid": process_id,
            "args": arguments,
        });
        let slice_id = format!("{}:{}:{}", entry.mod_id, entry.name, entry.number);
        let slice_phase = match entry.kind() {
            TraceKind::Dispatch => {
                event["ph"] = json!("X");
                event["dur"] = json!((entry.duration_ms * 1000.0).floor());
                None
            }
            TraceKind::Query | TraceKind::Hook | TraceKind::Request => {
                self.open_slices.insert(slice_id.clone());
                Some("b")
            }
            TraceKind::QueryAnswer | TraceKind::HookAnswer | TraceKind::Response => {
                self.open_slices.remove(&slice_id).then_some("e")
            }
            _ => None,
        };
        if let Some(phase) = slice_phase {
            // Both ends must have one category, and their arguments are merged.
            let key = if phase == "b" { "question" } else { "answer" };
            event["args"] = json!({ key: event["args"] });
            event["cat"] = json!("pending");
            event["ph"] = json!(phase);
            event["id2"] = json!({ "local": slice_id });
        }
        self.write_event(&event)
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.write_text("\n]\n")?;
        (self.writer.flush()).with_context(|| describe_failure(&self.path))?;
        eprintln!(
            "Wrote {}; open it at https://ui.perfetto.dev",
            self.path.display()
        );
        Ok(())
    }

    fn assign_process_id(&mut self, mod_id: &str) -> anyhow::Result<usize> {
        if let Some(&process_id) = self.process_ids.get(mod_id) {
            return Ok(process_id);
        }
        let process_id = self.process_ids.len() + 1;
        self.process_ids.insert(mod_id.to_owned(), process_id);
        let name = if mod_id.is_empty() { "no mod" } else { mod_id };
        for metadata in ["process_name", "thread_name"] {
            self.write_event(&json!({
                "name": metadata,
                "ph": "M",
                "pid": process_id,
                "tid": process_id,
                "args": { "name": name },
            }))?;
        }
        Ok(process_id)
    }

    fn write_event(&mut self, event: &Value) -> anyhow::Result<()> {
        let separator = if std::mem::take(&mut self.is_empty) {
            ""
        } else {
            ",\n"
        };
        self.write_text(&format!("{separator}{event}"))
    }

    fn write_text(&mut self, text: &str) -> anyhow::Result<()> {
        (self.writer.write_all(text.as_bytes())).with_context(|| describe_failure(&self.path))
    }
}

fn describe_failure(path: &Path) -> String {
    format!("--timeline: cannot write {}", path.display())
}
