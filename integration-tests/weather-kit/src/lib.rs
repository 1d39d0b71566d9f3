//! A kit outside Outrigger's crates, with an event, a declaration, a call, a query, a gRPC method
//! and a part of the snapshot.

mod checks;
mod messages;

use std::mem;
use std::sync::{Arc, LazyLock};

use outrigger_host::check::{KitChecks, Refusal};
use outrigger_host::kit::{
    CheckedCall, Core, Entry, Envelope, Handlers, Kit, KitAddress, KitHandle, KitSetup, Request,
    SnapshotPart,
};
use outrigger_host::{Builder, Control, Services, v1};
use prost::Message;

use self::checks::Clouds;
pub use self::messages::Conditions;
use self::messages::{ConditionsQuery, Events, Rain};

/// The name and text of the file that a game's contract imports.
pub const PROTO_FILE: (&str, &str) = ("weather.proto", include_str!("../weather.proto"));
const KIT_NAME: &str = "weather";

static HANDLERS: LazyLock<Handlers<Weather>> = LazyLock::new(|| {
    Handlers::default()
        .on("weather.rain", Weather::add_rain)
        .on("weather.read", Weather::read_conditions)
});

/// Attaches the kit, which runs if the contract lists `"weather"` in its `kits`.
pub fn attach_kit(builder: Builder) -> Builder {
    builder.kit(WeatherSetup).services(add_methods)
}

fn add_methods(control: &Control, services: &mut Services) {
    // The handle is absent if the contract lacks the kit.
    if let Some(handle) = control.shared::<KitHandle<Weather>>().cloned() {
        services.add_method("weather.Weather/Set", move |conditions: Conditions| {
            handle.ask(move |weather, core| weather.replace_conditions(core, conditions))
        });
    }
}

struct WeatherSetup;

impl KitSetup for WeatherSetup {
    fn name(&self) -> &str {
        KIT_NAME
    }

    fn register_checks(&self, checks: &mut KitChecks) {
        checks.register::<Clouds>(KIT_NAME);
    }

    fn start(self: Box<Self>, core: &mut Core, address: KitAddress) -> Box<dyn Kit> {
        core.share(address.handle::<Weather>());
        Box::new(Weather::default())
    }
}

#[derive(Default)]
struct Weather {
    conditions: Arc<Conditions>,
}

impl Weather {
    fn add_rain(&mut self, core: &mut Core, _: &Request, rain: Rain) -> Result<(), Refusal> {
        let rainfall_mm = self.conditions.rainfall_mm.saturating_add(rain.amount_mm);
        self.replace_conditions(core, Conditions { rainfall_mm });
        Ok(())
    }

    fn read_conditions(
        &mut self,
        core: &mut Core,
        request: &Request,
        _: ConditionsQuery,
    ) -> Result<(), Refusal> {
        core.answer(request, Ok(self.conditions.encode_to_vec()));
        Ok(())
    }

    fn replace_conditions(&mut self, core: &mut Core, conditions: Conditions) -> Conditions {
        let previous = mem::replace(&mut self.conditions, Arc::new(conditions));
        self.broadcast_conditions(core);
        core.state_changed();
        *previous
    }

    fn broadcast_conditions(&self, core: &mut Core) {
        let weather_changed = Some(*self.conditions);
        core.broadcast(Envelope::of(&Events { weather_changed }));
    }
}

impl Kit for Weather {
    fn handles_call(&self, entry: &Entry) -> bool {
        HANDLERS.has(entry)
    }

    fn call(&mut self, core: &mut Core, request: Request, call: &CheckedCall) {
        HANDLERS.run(self, core, &request, call);
    }

    fn session_opened(&mut self, core: &mut Core) {
        self.broadcast_conditions(core);
    }

    fn publish(&mut self, _: &mut v1::GameState) -> Option<SnapshotPart> {
        Some(self.conditions.clone())
    }
}
