//! No mod can hurt the game, another mod or the player's data.

mod bundler;
mod enclosure;
#[cfg(unix)]
mod hostile_sidecar;
mod imports;
#[cfg(unix)]
mod innocence;
#[cfg(unix)]
mod lifecycle;
#[cfg(unix)]
mod orchard;
#[cfg(unix)]
mod pipes;
#[cfg(unix)]
mod resources;
#[cfg(unix)]
mod restarts;
mod shares;
#[cfg(unix)]
mod soak;
#[cfg(unix)]
mod stand_ins;
#[cfg(unix)]
mod walls;
mod zoo;
