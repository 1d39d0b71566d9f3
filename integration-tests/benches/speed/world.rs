//! The game in `benches/world` as a Rust host: the baseline for every binding.

use std::path::PathBuf;

use harness::{Home, Mod, repository};
use outrigger_host::{Builder, GameThread, Host};

use crate::rig::{self, Contender};

#[derive(prost::Message)]
pub struct Events {
    #[prost(message, optional, tag = "1000")]
    pub entities_moved: Option<Entities>,
}

#[derive(prost::Message)]
pub struct Calls {
    /// A move has the first three fields of an entity.
    #[prost(message, optional, tag = "1000")]
    pub entities_move: Option<Entities>,
}

#[derive(prost::Message)]
pub struct Rules {
    #[prost(message, optional, tag = "1000")]
    pub damage_taken: Option<Hit>,
}

#[derive(prost::Message)]
pub struct Entities {
    #[prost(message, repeated, tag = "1")]
    pub entities: Vec<Entity>,
}

#[derive(prost::Message)]
pub struct Entity {
    #[prost(uint32, tag = "1")]
    pub id: u32,
    #[prost(float, tag = "2")]
    pub x: f32,
    #[prost(float, tag = "3")]
    pub y: f32,
    #[prost(uint32, tag = "4")]
    pub health: u32,
}

#[derive(prost::Message)]
pub struct Hit {
    #[prost(string, tag = "1")]
    pub kind: String,
    #[prost(double, tag = "2")]
    pub amount: f64,
    #[prost(bool, tag = "3")]
    pub critical: bool,
}

pub fn get_contract_path() -> PathBuf {
    repository().join("integration-tests/benches/world/world.proto")
}

/// A home with the mod that moves entities and stacks two rules.
pub fn create_home() -> Home {
    let directory = get_contract_path().with_file_name("mods/herder");
    Home::new().with_mod(&Mod::from_folder(&directory))
}

pub fn create_builder(home: &Home) -> Builder {
    rig::builder(Contender::Outrigger, home).contract(get_contract_path())
}

/// Starts a host, and waits until its mods' content and rules are in force.
pub fn start_until_ready(builder: Builder) -> (Host, GameThread) {
    let (host, game) = builder.start().unwrap();
    rig::wait_without_fault(&host, |snapshot| snapshot.state.ready);
    (host, game)
}
