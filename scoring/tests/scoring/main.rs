//! Tests of the public API, in one binary.

mod charts;
mod formats;
mod judging;
mod live;
mod performance;
mod properties;
mod rules;
