//! A numbered piece of a snapshot's JSON.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::{Value, json};

/// How a reference starts. No JSON string contains this, since its quotes would be escaped.
pub const REFERENCE_PREFIX: &str = r#"{"part":"#;

pub struct Part {
    pub number: u64,
    /// Ends in a zero byte.
    json: Box<str>,
}

/// Reserves `count` consecutive part numbers, and returns the first.
pub fn allocate_numbers(count: usize) -> u64 {
    static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
    NEXT_NUMBER.fetch_add(count as u64, Relaxed)
}

impl Part {
    pub fn new(mut json: Vec<u8>) -> Self {
        json.push(0);
        Self {
            number: allocate_numbers(1),
            json: String::from_utf8(json).expect("JSON is UTF-8").into(),
        }
    }

    /// The text, which a zero byte follows.
    pub fn as_str(&self) -> &str {
        &self.json[..self.json.len() - 1]
    }

    pub fn to_reference(&self) -> Value {
        json!({"part": self.number})
    }
}
