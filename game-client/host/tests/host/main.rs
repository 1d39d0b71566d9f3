//! The host against a sidecar that each test scripts, over a real socket.

mod bad_input;
mod commits;
mod contract;
mod extension;
mod fairness;
mod game_thread;
mod grpc;
mod hostile;
mod identity;
mod leaderboard;
mod ratings;
mod reading;
mod recovery;
mod removal;
mod rig;
mod settings;
mod showing;
mod storage;
mod store;
#[cfg(target_os = "linux")]
mod store_location;
mod supervision;
mod tabs;
mod takeover;
