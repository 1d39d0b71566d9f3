//! The `--delete-copies` flag of the commands that remove data.

use anyhow::Result;
use outrigger_host::Store;
use outrigger_host::copies::list_copies;
use outrigger_proto::log::printable;
use outrigger_proto::v1::DeleteDataCopiesRequest;
use outrigger_proto::v1::game_client::GameClient;

use super::access::{Access, DataDir};

#[derive(clap::Args)]
pub struct Copies {
    /// Also delete every damaged-N and replaced-N directory, with all that it holds
    #[arg(long)]
    delete_copies: bool,
}

impl Copies {
    /// Deletes the library's copies if the flag is set, and returns the lines to print.
    pub fn delete_or_offer(&self, access: &Access, data: &DataDir) -> Result<String> {
        let copies = list_copies(&std::path::absolute(&data.path)?);
        match access {
            _ if !self.delete_copies => {}
            Access::Direct(library) => library.delete_copies()?,
            Access::Game(game) => {
                let mut client = GameClient::new(game.connection());
                game.answer(client.delete_data_copies(DeleteDataCopiesRequest {}))?;
            }
        }
        let mut text = String::new();
        for path in &copies {
            let path = path.display().to_string();
            text += &match self.delete_copies {
                true => format!("Deleted {}.\n", printable(&path)),
                false => format!(
                    "{} is a former library, and may hold a copy.\n",
                    printable(&path)
                ),
            };
        }
        if !self.delete_copies && !copies.is_empty() {
            text += "To delete every such copy, run `outrigger-game remove --delete-copies`.\n";
        }
        Ok(text)
    }
}
