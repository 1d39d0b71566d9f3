//! A call whose types and bounds are right, and who may make it.

use std::sync::Arc;

use prost::Message;

use super::text_file::check_text_file;
use super::{KitChecks, Refusal};
use crate::content::Patch;
use crate::contract::{DEFAULT_TABS, Entry};
use crate::schema::{Flow, MessageSchema};
use crate::sdk::{ModFiles, NamedFiles};
use crate::translation::may_hold_translations;
use crate::v1::{self, ModKind, call::Call};
use crate::{Contract, Envelope};

/// A call that keeps every bound of its fields, with defaults filled in.
#[derive(Clone, Debug)]
pub struct CheckedCall {
    entry: Arc<Entry>,
    envelope: Envelope,
    files: NamedFiles,
    expanded_bytes: usize,
}

/// What bears on a mod's calls: its manifest, and its game.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    /// The mod's id.
    pub mod_id: String,
    /// The mod's kind.
    pub kind: ModKind,
    /// The permissions that it asks for, whether or not they are granted.
    pub permissions: Vec<String>,
    /// What the game lets mods do.
    pub contract: Contract,
    /// The checks of the contract's kits. A kit that has none is checked against its bounds only.
    pub checks: KitChecks,
}

impl CheckedCall {
    /// Checks the JSON text that a mod passed to the function `name`.
    pub fn from_json(contract: &Contract, name: &str, argument: &str) -> Result<Self, Refusal> {
        Self::read(contract, name, argument, None)
    }

    /// The same, with each path in a `file` or `asset` field resolved through `mod_files`.
    pub fn from_mod(
        contract: &Contract,
        name: &str,
        argument: &str,
        mod_files: &dyn ModFiles,
    ) -> Result<Self, Refusal> {
        Self::read(contract, name, argument, Some(mod_files))
    }

    fn read(
        contract: &Contract,
        name: &str,
        argument: &str,
        mod_files: Option<&dyn ModFiles>,
    ) -> Result<Self, Refusal> {
        let entry = contract.calls().named(name)?;
        let mut payload = Vec::with_capacity(argument.len() / 2);
        let (files, expanded_bytes) = (entry.payload).read_json_with(
            argument,
            Flow::FromMod,
            mod_files,
            Some(contract),
            &mut payload,
        )?;
        let (number, payload) = (entry.number, payload.into());
        let call = Self::new(entry, Envelope { number, payload }, expanded_bytes)?;
        if !call.is_patch() {
            return Ok(Self { files, ..call });
        }
        let mut patch = v1::ContentPatch::decode(call.envelope.payload)?;
        patch.patch = Patch::parse(contract, &patch, mod_files)?.text;
        Self::from_wire(contract, &Call::ContentPatch(patch).into())
    }

    /// Checks a call that came over the wire.
    pub fn from_wire(contract: &Contract, call: &Envelope) -> Result<Self, Refusal> {
        let (entry, number) = (contract.calls().numbered(call.number)?, call.number);
        let (payload, expanded_bytes) =
            (entry.payload).check_and_measure(call.payload.clone(), Flow::FromMod)?;
        Self::new(entry, Envelope { number, payload }, expanded_bytes)
    }

    fn new(
        entry: &Arc<Entry>,
        mut envelope: Envelope,
        expanded_bytes: usize,
    ) -> Result<Self, Refusal> {
        // Protocol 1 gives the three default tabs by number too.
        if Arc::ptr_eq(&entry.payload, MessageSchema::of::<v1::TabExtension>()) {
            let mut extension = v1::TabExtension::decode(envelope.payload)?;
            let position = DEFAULT_TABS
                .iter()
                .position(|tab| *tab == extension.tab_key);
            extension.tab = position.map_or(0, |position| position as i32 + 1);
            envelope.payload = extension.encode_to_vec().into();
        }
        if entry.name() == "files.offer" {
            check_text_file(&v1::TextFile::decode(&envelope.payload[..])?)?;
        }
        let entry = Arc::clone(entry);
        Ok(Self {
            entry,
            envelope,
            files: NamedFiles::default(),
            expanded_bytes,
        })
    }

    /// The name that the mod called it by.
    pub fn name(&self) -> &str {
        self.entry.name()
    }

    /// What the contract says of the function.
    pub fn entry(&self) -> &Arc<Entry> {
        &self.entry
    }

    /// Whether it declares something, and so is legal in `setup` only.
    pub fn is_declaration(&self) -> bool {
        self.entry.sdk.setup_only
    }

    /// The function's number and its encoded argument.
    pub fn envelope(&self) -> &Envelope {
        &self.envelope
    }

    /// The [expanded size](MessageSchema::expanded_size) of its argument.
    pub fn expanded_bytes(&self) -> usize {
        self.expanded_bytes
    }

    /// The files that were read for it.
    pub fn files(&self) -> &NamedFiles {
        &self.files
    }

    /// Decodes it, unless it is one of the game's own.
    pub fn built_in(&self) -> Option<Call> {
        self.envelope.call()
    }

    /// Whether any of its texts may be in several languages.
    pub fn has_translations(&self) -> bool {
        may_hold_translations(&self.envelope.payload)
    }

    /// The same call with each of its texts in one language.
    pub fn in_language(&self, language: &str) -> Self {
        let mut call = self.clone();
        if self.has_translations() {
            let mut payload = Vec::new();
            (self.entry.payload).translate(&self.envelope.payload, language, &mut payload);
            call.envelope.payload = payload.into();
        }
        call
    }

    pub(super) fn is_patch(&self) -> bool {
        self.name() == "content.patch"
    }
}

impl Caller {
    /// Fails unless the mod's kind and permissions let it make the call `entry`.
    pub(super) fn check_access(&self, entry: &Entry) -> Result<(), Refusal> {
        let sdk = &entry.sdk;
        let kind = match self.kind {
            ModKind::Mod => None,
            ModKind::Skin => Some("skin"),
            ModKind::MapScript => Some("map-script"),
        };
        if let Some(kind) = kind.filter(|_| sdk.mods_only) {
            return Err(Refusal::new(
                "",
                format!("is not open to a {kind}; set \"kind\": \"mod\" in mod.json"),
            ));
        }
        let permission = &sdk.permission;
        if !permission.is_empty() && !self.permissions.contains(permission) {
            return Err(Refusal::new(
                "",
                format!("needs \"permissions\": [{permission:?}] in mod.json"),
            ));
        }
        Ok(())
    }
}
