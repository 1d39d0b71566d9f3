//! The commands that read files and look after the library. One file each.

pub mod access;
pub mod backup;
pub mod charts;
pub mod completions;
pub mod copies;
pub mod export;
pub mod import;
pub mod inspect;
pub mod judge;
pub mod leaderboard;
pub mod plays;
pub mod rebuild;
pub mod remove;
pub mod remove_mod_data;
pub mod report;
pub mod restore;
pub mod restore_mod_data;
pub mod settings;
