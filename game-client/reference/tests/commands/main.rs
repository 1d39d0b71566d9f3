//! The commands as a player types them.

mod files;
mod library;
mod terminal;
mod upgrade;
