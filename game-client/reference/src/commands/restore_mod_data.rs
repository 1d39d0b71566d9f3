//! `outrigger-game restore-mod-data`

use anyhow::Result;
use outrigger_host::restore_mod_data;
use outrigger_proto::log::printable;
use outrigger_proto::v1::RestoreModDataRequest;
use outrigger_proto::v1::game_client::GameClient;

use super::access::{Access, DataDir};
use super::report::Output;

const EXAMPLES: &str = "\
The mod gets the storage, options and progress that were saved under its id and another
name. The data that it has now is kept, and running the command again swaps them back.

Example:
  outrigger-game restore-mod-data word-collection --name \"Word Collection\"";

/// Give a mod the data that it saved under an earlier name
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The installed mod's id
    mod_id: String,
    /// The name under which the data was saved, if there are several
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let request = RestoreModDataRequest {
        mod_id: args.mod_id,
        name: args.name,
    };
    match args.data.existing()?.open()? {
        Access::Direct(library) => restore_mod_data(&*library, &request)?,
        Access::Game(game) => {
            let mut client = GameClient::new(game.connection());
            game.answer(client.restore_mod_data(request.clone()))?;
        }
    }
    args.output.one(&request, |request| {
        let mod_id = printable(&request.mod_id);
        format!("Restored the data of {mod_id}. The data that it had is kept.\n")
    })
}
