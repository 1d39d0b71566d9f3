//! Generates a typed class for a game's side of its contract.

mod csharp;
mod gdscript;
mod model;
mod names;
mod source;

use outrigger_proto::Contract;

use self::model::Model;
use super::GeneratedFile;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Language {
    /// For Unity, Godot's .NET edition and any other user of the C# binding.
    Csharp,
    /// For the Godot addon.
    Gdscript,
}

pub fn generate_bindings(contract: &Contract, language: Language) -> GeneratedFile {
    let model = Model::new(contract);
    match language {
        Language::Csharp => csharp::generate_file(&model),
        Language::Gdscript => gdscript::generate_file(&model),
    }
}
