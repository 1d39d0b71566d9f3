//! A farming game with a contract of its own, which uses events, calls, queries, declarations and
//! hooks. It prints its ledger each day until it is stopped.
//!
//! Usage: `orchard MODS_DIR [MOD_THAT_MAY_CHANGE_THE_WEATHER]`

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::time::Duration;
use std::{env, thread};

use outrigger_host::log::printable;
use outrigger_host::{Contract, GameThread, Host, Polled, Unsent, v1};

use self::orchard::{Amount, Calls, Day, Events, Fruit, Hooks, Soil, calls, events, hooks};

/// A game's `build.rs` makes these types. An example has none, so `make generate` does.
#[allow(missing_docs)]
mod orchard {
    include!("orchard.rs");
}

const FRAME: Duration = Duration::from_millis(16);
const FRAMES_A_DAY: u32 = 30;
const DAYS_A_YEAR: u32 = 365;

#[derive(Default)]
struct Farm {
    litres: f32,
    /// How far each kind's next fruit has grown.
    growth: BTreeMap<String, u32>,
    barn: BTreeMap<String, u32>,
    coins: u64,
    /// The fruit that mods are bidding for, by ticket.
    auctions: HashMap<u64, String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let mods = arguments.next().ok_or("name a folder of mods")?;
    let contract = Contract::from_sources(&[("orchard.proto", include_str!("orchard.proto"))])?;
    let builder = Host::builder().contract(contract).calls::<Calls>();
    let (host, mut game) = builder.mods_dir(mods).start()?;

    // The player's choice, which a real game asks for in a menu.
    if let Some(mod_id) = arguments.next() {
        let control = host.control();
        control.wait_for(Duration::from_secs(10), |it| !it.state.mods.is_empty());
        control.update_mod(v1::ModUpdate {
            mod_id,
            permissions: [("weather".to_owned(), true)].into(),
            ..Default::default()
        })?;
    }

    let mut farm = Farm::default();
    for frame in 0..u32::MAX {
        // A full queue costs mods an event, and is no reason to stop the game.
        if let Err(unsent) = farm.play(&mut game, frame) {
            eprintln!("{unsent}");
        }
        game.end_frame();
        thread::sleep(FRAME);
    }
    Ok(())
}

impl Farm {
    fn play(&mut self, game: &mut GameThread, frame: u32) -> Result<(), Unsent> {
        if frame.is_multiple_of(FRAMES_A_DAY) {
            self.begin_day(game, frame / FRAMES_A_DAY + 1)?;
        }
        while let Some(polled) = game.poll() {
            self.hear(game, &polled)?;
        }
        self.grow(game)?;
        self.litres = (self.litres - 0.1).max(0.0);
        let litres = self.litres;
        emit(game, events::Event::SoilChanged(Soil { frame, litres }))
    }

    fn begin_day(&mut self, game: &mut GameThread, number: u32) -> Result<(), Unsent> {
        let tabs = game.snapshot().tabs.tabs.iter();
        let titles: Vec<_> = tabs.map(|tab| printable(&tab.title)).collect();
        let (coins, litres, barn) = (self.coins, self.litres, &self.barn);
        println!("day {number}: {coins} coins, {litres:.1} litres, barn {barn:?}, tabs {titles:?}");

        for kind in self.barn.keys() {
            let hook = Some(hooks::Hook::MarketPrice(Fruit { kind: kind.clone() }));
            let ticket = game.ask::<Amount>(&Hooks { hook }, FRAME * FRAMES_A_DAY / 2)?;
            self.auctions.insert(ticket, kind.clone());
        }
        if number.is_multiple_of(DAYS_A_YEAR) {
            self.growth.clear();
            emit(game, events::Event::FrostCame(Day { number }))?;
        }
        emit(game, events::Event::DayBegan(Day { number }))
    }

    fn hear(&mut self, game: &mut GameThread, polled: &Polled) -> Result<(), Unsent> {
        match polled {
            Polled::Call(made) => match (made.argument.get(), made.request) {
                (
                    Some(Calls {
                        call: Some(calls::Call::WeatherRain(rain)),
                    }),
                    _,
                ) => {
                    self.litres = (self.litres + rain.litres).min(50.0);
                }
                (
                    Some(Calls {
                        call: Some(calls::Call::BarnCount(fruit)),
                    }),
                    Some(request),
                ) => {
                    let value = self
                        .barn
                        .get(&fruit.kind)
                        .map_or(0, |count| *count.min(&1_000_000));
                    game.answer(request, &Amount { value })?;
                }
                _ => {}
            },
            Polled::Answers(result) => {
                let kind = self.auctions.remove(&result.ticket).unwrap_or_default();
                let bids = result.answers.iter();
                let bids =
                    bids.filter_map(|it| Some((it.value.get::<Amount>()?.value, &it.mod_id)));
                if let Some((price, buyer)) = bids.max() {
                    let count = self.barn.remove(&kind).unwrap_or(0);
                    self.coins += u64::from(price) * u64::from(count);
                    println!("{buyer} buys {count} of {kind} at {price}");
                }
            }
        }
        Ok(())
    }

    /// The game's apple tree, and those of the mods that are running now.
    fn grow(&mut self, game: &mut GameThread) -> Result<(), Unsent> {
        let snapshot = game.snapshot().clone();
        let planted = snapshot
            .declared::<Calls>()
            .filter_map(|(_, it)| match &it.call {
                Some(calls::Call::TreesRegister(tree)) => Some((tree.kind.as_str(), tree.frames)),
                _ => None,
            });
        for (kind, frames) in [("apple", 15)].into_iter().chain(planted) {
            let growth = self.growth.entry(kind.to_owned()).or_default();
            *growth += if self.litres > 0.0 { 2 } else { 1 };
            if *growth >= frames {
                *growth = 0;
                *self.barn.entry(kind.to_owned()).or_default() += 1;
                emit(
                    game,
                    events::Event::FruitPicked(Fruit {
                        kind: kind.to_owned(),
                    }),
                )?;
            }
        }
        Ok(())
    }
}

fn emit(game: &mut GameThread, event: events::Event) -> Result<(), Unsent> {
    game.emit(&Events { event: Some(event) })
}
