//! `outrigger-game remove-mod-data`

use anyhow::Result;
use outrigger_host::remove_mod_data;
use outrigger_progression::Progression;
use outrigger_proto::log::printable;
use outrigger_proto::v1::RemoveModDataRequest;
use outrigger_proto::v1::game_client::GameClient;

use super::access::{Access, DataDir};
use super::copies::Copies;
use super::report::Output;

const EXAMPLES: &str = "\
It removes the mod's storage, options, ratings and progress from the disk and from later
backups. Its cache and recordings go too: at once if the game is running, and otherwise
when it next starts. A mod that is still installed starts afresh, even from quarantine.

Example:
  outrigger-game remove-mod-data word-collection";

/// Remove all that a mod has saved, for good
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The mod's id, whether or not it is still installed
    mod_id: String,
    /// Only the data of the mod with this name, if several have had the id
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    copies: Copies,
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let request = RemoveModDataRequest {
        mod_id: args.mod_id,
        name: args.name,
    };
    let access = args.data.existing()?.open()?;
    match &access {
        Access::Direct(library) => {
            let progression = Progression::open(library.clone())?.extension();
            remove_mod_data(&**library, &[&*progression], &request)?;
        }
        Access::Game(game) => {
            let mut client = GameClient::new(game.connection());
            game.answer(client.remove_mod_data(request.clone()))?;
        }
    }
    let notice = args.copies.delete_or_offer(&access, &args.data)?;
    args.output.one(&request, |request| {
        format!(
            "Removed the data of {}.\n{notice}",
            printable(&request.mod_id)
        )
    })
}
