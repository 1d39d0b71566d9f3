//! What a rhythm game tells the builder.

use std::sync::Arc;

use outrigger_proto::check::KitChecks;
use outrigger_proto_rhythm::rules::Modifier;
use outrigger_proto_rhythm::{KIT_NAME, RhythmDeclarations};

use super::control::{Playback, Shared};
use super::library::{Library, NoLibrary};
use super::state::Rhythm;
use crate::builder::Builder;
use crate::kit::{Core, Kit, KitAddress, KitSetup};

#[derive(Default)]
pub struct Setup {
    library: Option<Arc<dyn Library>>,
    modifiers: Option<Vec<Modifier>>,
    playback: Option<Arc<dyn Playback>>,
}

impl KitSetup for Setup {
    fn name(&self) -> &str {
        KIT_NAME
    }

    fn register_checks(&self, checks: &mut KitChecks) {
        checks.register::<RhythmDeclarations>(KIT_NAME);
    }

    fn start(self: Box<Self>, core: &mut Core, address: KitAddress) -> Box<dyn Kit> {
        let library = self.library.unwrap_or_else(|| Arc::new(NoLibrary));
        let handle = address.handle();
        core.share(Shared {
            handle: handle.clone(),
            library: Arc::clone(&library),
            playback: self.playback,
        });
        Box::new(Rhythm::new(
            library,
            self.modifiers.as_deref(),
            core,
            handle,
        ))
    }
}

impl Builder {
    /// The game's charts and scores. Without it, mods' queries say that the
    /// library is unavailable.
    pub fn library(self, library: Arc<dyn Library>) -> Self {
        self.set_rhythm(|setup| setup.library = Some(library))
    }

    /// Says that the game applies the chosen chart modifier, and gives its own, which
    /// may be none. Only then are mods' modifiers offered.
    pub fn modifiers(self, modifiers: Vec<Modifier>) -> Self {
        self.set_rhythm(|setup| setup.modifiers = Some(modifiers))
    }

    /// What `Game/Play` and `Game/Stop` do. Without it they are unimplemented.
    pub fn playback(self, playback: Arc<dyn Playback>) -> Self {
        self.set_rhythm(|setup| setup.playback = Some(playback))
    }

    fn set_rhythm(mut self, set: impl FnOnce(&mut Setup)) -> Self {
        set(self.kit_setup().expect("every builder starts with the kit"));
        self
    }
}
