//! The real game, sidecar, engine and grpcurl, together.

mod api;
mod containment;
mod data_path;
mod engines;
#[cfg(unix)]
mod game_kits;
mod gameplay;
#[cfg(target_os = "linux")]
mod godot;
mod kit;
mod main_job;
mod mod_sets;
mod own_contract;
mod packages;
mod platforms;
#[cfg(unix)]
mod progression;
#[cfg(unix)]
mod reference_game;
#[cfg(unix)]
mod services;
#[cfg(unix)]
mod studio;
#[cfg(unix)]
mod tracing_tools;
