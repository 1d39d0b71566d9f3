//! The library through its public API, on real files and processes.

mod backup;
mod crash;
mod damage;
mod fixture;
mod history;
mod import;
#[cfg(unix)]
mod power;
#[cfg(unix)]
mod privacy;
mod ranking;
mod removal;
mod space;
mod store;
#[cfg(unix)]
mod syncs;
