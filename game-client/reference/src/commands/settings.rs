//! `outrigger-game settings`

use anyhow::Result;
use outrigger_host::{read_settings, write_settings};
use outrigger_proto::v1::game_client::GameClient;
use outrigger_proto::v1::{GameStateRequest, Settings, SettingsUpdate};

use super::access::{Access, DataDir};
use super::report::{Output, table};

const EXAMPLES: &str = "\
An empty value restores a default. What a mod offers is named MOD/ID, and can be chosen
while a game runs that mod.

Examples:
  outrigger-game settings
  outrigger-game settings --judgement wife3-j4 --player-name Ada
  outrigger-game settings --calculator ''";

/// Show the player's settings, after changing those that are given
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The rules that every ranking uses, such as osu-v1 or wife3-j4
    #[arg(long, value_name = "ID")]
    judgement: Option<String>,
    /// Where performance comes from, osu or etterna, in place of the judgement's own
    #[arg(long, value_name = "ID")]
    calculator: Option<String>,
    /// The speed of the music, from 0.5 to 3
    #[arg(long)]
    rate: Option<f64>,
    /// The name recorded with the player's plays
    #[arg(long, value_name = "NAME")]
    player_name: Option<String>,
    /// The scale of scroll speeds
    #[arg(long, value_name = "ID")]
    scroll_speed: Option<String>,
    /// The speed on that scale
    #[arg(long, value_name = "NUMBER")]
    scroll_setting: Option<f64>,
    /// A chart modifier
    #[arg(long, value_name = "ID")]
    modifier: Option<String>,
    /// A chart filter
    #[arg(long, value_name = "ID")]
    filter: Option<String>,
    /// The language of the screens: en, fr or zh
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// The look of the screens
    #[arg(long, value_name = "NAME")]
    theme: Option<String>,
    #[command(flatten)]
    data: DataDir,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let update = SettingsUpdate {
        rate: args.rate,
        judgement: args.judgement,
        calculator: args.calculator,
        scroll_speed: args.scroll_speed,
        scroll_setting: args.scroll_setting,
        modifier: args.modifier,
        filter: args.filter,
        language: args.language,
        theme: args.theme,
        player_name: args.player_name,
    };
    let only_show = update == SettingsUpdate::default();
    if only_show {
        args.data.existing()?;
    }
    let settings = match args.data.open()? {
        Access::Direct(library) if only_show => read_settings(&*library)?,
        Access::Direct(library) => write_settings(&*library, &*library, &update)?,
        Access::Game(game) => {
            let mut client = GameClient::new(game.connection());
            let state = match only_show {
                true => game.answer(client.get_state(GameStateRequest {}))?,
                false => game.answer(client.update_settings(update))?,
            };
            state.settings.unwrap_or_default()
        }
    };
    args.output.one(&settings, text)
}

fn text(settings: &Settings) -> String {
    let scales = settings.scroll_settings.iter();
    let scales = scales.map(|(scale, setting)| format!("{setting} on {scale}"));
    let rows = [
        ("judgement", &settings.judgement),
        ("calculator", &settings.calculator),
        ("rate", &settings.rate.to_string()),
        ("player-name", &settings.player_name),
        ("scroll-speed", &settings.scroll_speed),
        ("scroll-setting", &scales.collect::<Vec<_>>().join(", ")),
        ("modifier", &settings.modifier),
        ("filter", &settings.filter),
        ("language", &settings.language),
        ("theme", &settings.theme),
    ];
    let row = |(name, value): (&str, &String)| {
        let value = if value.is_empty() { "(default)" } else { value };
        vec![name.to_owned(), value.to_owned()]
    };
    table(&["Setting", "Value"], rows.into_iter().map(row))
}
