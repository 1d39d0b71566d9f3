//! The game's mistakes, and the reasons why a host cannot start.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use godot::global::push_error;
use godot::prelude::*;
use outrigger_host::Unsent;
use outrigger_proto::Refusal;
use outrigger_proto::contract::ContractError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the host is not running; it starts when it enters the scene tree")]
    NotRunning,
    #[error("the contract property is empty; set it to the game's .proto file before add_child")]
    NoContract,
    #[error(
        "the contract {0:?} does not exist. In an export, enable the Outrigger plugin, which packs it"
    )]
    ContractNotFound(String),
    #[error("the contract has the {0} kit, and the Godot addon has no kits; remove it from `kits`")]
    UnsupportedKit(String),
    #[error("the directory {0:?} does not exist in the project or its pack")]
    DirectoryNotFound(String),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    #[error(transparent)]
    Contract(#[from] ContractError),
    #[error(transparent)]
    Invalid(#[from] Refusal),
    #[error(transparent)]
    Unsent(#[from] Unsent),
    #[error(transparent)]
    Host(#[from] outrigger_host::Error),
}

impl Error {
    /// Reports it as an error of `method`, called with `name`. A full queue is no mistake.
    pub fn report(&self, method: &str, name: &str) {
        if !matches!(self, Self::Unsent(Unsent::Full)) {
            report_error(format_args!("{method}({name:?}): {self}"));
        }
    }
}

/// Returns `items[index]`, or reports an invalid `index` as an error of `method`.
pub fn get_checked<'a, T>(method: &str, items: &'a [T], index: i64) -> Option<&'a T> {
    let item = usize::try_from(index).ok().and_then(|it| items.get(it));
    if item.is_none() {
        let count = items.len();
        report_error(format_args!(
            "{method}({index}): the index is out of range; the count is {count}"
        ));
    }
    item
}

/// Unlike `godot_error!`, `push_error` shows the calling script's line and not a Rust one.
pub fn report_error(message: impl Display) {
    push_error(&[message.to_string().to_variant()]);
}
