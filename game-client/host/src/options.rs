//! What a game has told the builder, as the running host reads it.

use std::path::PathBuf;
use std::time::Duration;

use outrigger_proto::check::{KitChecks, checked};
use outrigger_proto::transport::Transport;
use outrigger_proto::{Contract, Refusal, v1};

use crate::message::PayloadFormats;

pub struct Options {
    /// In order. Empty for the game's default one.
    pub mods_dirs: Vec<PathBuf>,
    /// Empty for none.
    pub index: String,
    /// As the game gave them. `None` accepts any publisher.
    pub trusted_keys: Option<Vec<String>>,
    pub sidecar: Option<PathBuf>,
    pub attach_only: bool,
    pub transport: Transport,
    pub budgets: Option<v1::Budgets>,
    pub hang_timeout: Duration,
    /// Keys and titles, in place of the contract's tabs.
    pub game_tabs: Option<Vec<(String, String)>>,
    pub formats: PayloadFormats,
    /// Each name with its entries as JSON.
    pub base_content: Vec<(String, Vec<String>)>,
    /// The checks of the attached kits.
    pub checks: KitChecks,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            mods_dirs: Vec::new(),
            index: String::new(),
            trusted_keys: None,
            sidecar: None,
            attach_only: false,
            transport: Transport::default(),
            budgets: None,
            hang_timeout: Duration::from_secs(4),
            game_tabs: None,
            formats: PayloadFormats::default(),
            base_content: Vec::new(),
            checks: KitChecks::default(),
        }
    }
}

impl Options {
    /// The share of a core that the game may spend on one mod's messages and panels.
    pub fn get_cores_per_mod(&self) -> Result<f64, Refusal> {
        Ok(checked(&self.budgets.unwrap_or_default())?.sustained_cores() / 2.0)
    }

    /// Returns the trusted keys in lower case, or none if any publisher is accepted.
    pub fn parse_trusted_keys(&self) -> Result<Vec<String>, Refusal> {
        let parse = |key: &String| match key.trim() {
            key if key.len() == 64 && key.bytes().all(|it| it.is_ascii_hexdigit()) => {
                Ok(key.to_lowercase())
            }
            key => Err(format!(
                "each must be a public key of 64 hexadecimal digits, got {key:.16?}"
            )),
        };
        let keys = match self.trusted_keys.as_deref() {
            None => Ok(Vec::new()),
            Some([]) => {
                Err("must have at least one key; omit it to accept any publisher".to_owned())
            }
            Some(keys) => keys.iter().map(parse).collect(),
        };
        keys.map_err(|message| Refusal::new("trustedKeys", message))
    }

    /// A contract names only keys, so their titles are the keys with a capital.
    pub fn tab_titles(&self, contract: &Contract) -> Vec<(String, String)> {
        let titled = |key: &String| {
            let mut letters = key.chars();
            let capital = letters.next().into_iter().flat_map(char::to_uppercase);
            (key.clone(), capital.chain(letters).collect())
        };
        let of_contract = || contract.info().tabs.iter().map(titled).collect();
        self.game_tabs.clone().unwrap_or_else(of_contract)
    }
}
