//! The Outrigger host as a Godot extension. `docs/godot-api.md` describes its GDScript API.
//!
//! Only the main thread touches Godot's types. A script may call back into the host from any signal
//! or logger, so no `RefCell` is borrowed while a signal is emitted or a line is printed.

mod assets;
mod call;
mod codec;
mod config;
mod control;
mod error;
mod ffi;
mod files;
mod host;
mod image;
mod layer;
mod panel;
mod plot;
mod request;
mod session;
mod sidecar;
mod state;
mod view;
