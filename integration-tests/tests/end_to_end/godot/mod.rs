//! The Godot addon, in real Godot. The tests need what `make test-godot` installs and builds.

mod bindings;
mod controls;
mod extension;
mod plugin;
mod project;
