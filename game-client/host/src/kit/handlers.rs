//! A dispatch table: one line for each call.

use outrigger_proto::Refusal;
use outrigger_proto::check::CheckedCall;
use outrigger_proto::contract::Entry;
use outrigger_proto::v1::LogLevel;

use crate::core::Core;
use crate::registry::Request;

type Handler<K> =
    Box<dyn Fn(&mut K, &mut Core, &Request, &[u8]) -> Result<(), Refusal> + Send + Sync>;

/// The handlers of a `K`, by the names of their calls. A host does not start
/// while one of Outrigger's calls in its contract has none.
pub struct Handlers<K>(Vec<(&'static str, Handler<K>)>);

impl<K: 'static> Handlers<K> {
    /// Adds the handler of a call whose argument is an `M`. Its refusal is logged
    /// under the mod's name, and rejects a query's promise.
    #[must_use]
    pub fn on<M: prost::Message + Default + 'static>(
        mut self,
        name: &'static str,
        handler: fn(&mut K, &mut Core, &Request, M) -> Result<(), Refusal>,
    ) -> Self {
        let decoding: Handler<K> = Box::new(move |kit, core, request, argument| {
            handler(kit, core, request, M::decode(argument)?)
        });
        self.0.push((name, decoding));
        self
    }

    /// Whether there is one for this call.
    pub fn has(&self, entry: &Entry) -> bool {
        self.find(entry).is_some()
    }

    /// Runs the call's handler, if it has one.
    pub fn run(&self, kit: &mut K, core: &mut Core, request: &Request, call: &CheckedCall) {
        let Some(handler) = self.find(call.entry()) else {
            return;
        };
        if let Err(refusal) = handler(kit, core, request, &call.envelope().payload) {
            let text = format!("the game refused {}: {refusal}", call.name());
            (core.environment()).log(&request.worker.mod_id, LogLevel::Error, text);
            if call.entry().answer.is_some() {
                core.answer(request, Err(refusal.to_string()));
            }
        }
    }

    fn find(&self, entry: &Entry) -> Option<&Handler<K>> {
        let found = self.0.iter().find(|(name, _)| *name == entry.name());
        found.map(|(_, handler)| handler)
    }
}

impl<K> Default for Handlers<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
