//! `OutriggerHost`: its properties, signals and methods.

mod lifecycle;

use std::cell::{Cell, RefCell};
use std::time::Duration;

use godot::classes::notify::NodeNotification;
use godot::classes::{InputEvent, Os};
use godot::prelude::*;
use outrigger_proto::{Refusal, v1};
use tonic::Status;

use crate::assets::AssetKind;
use crate::control::Request;
use crate::error::{Error, Result};
use crate::ffi::{AnyFields, Payload};
use crate::request::{Completion, OutriggerResult};
use crate::session::{Session, SharedSession};
use crate::view::View;
use crate::{files, sidecar};

/// Runs the game's mods in the Outrigger sidecar, for as long as it is in the scene tree.
///
/// It reads its properties when it enters the tree. A method that returns a [Signal] is
/// asynchronous: await it at once.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct OutriggerHost {
    /// The game's .proto file, which says what mods can see and do.
    #[export(file = "*.proto")]
    pub contract: GString,
    /// Directories with one directory for each mod. Mods are installed into the first.
    #[export]
    #[init(val = PackedStringArray::from(&["user://mods".into()]))]
    pub mods_directories: PackedStringArray,
    /// Where settings and mods' storage go.
    #[export]
    #[init(val = "user://outrigger".into())]
    pub data_directory: GString,
    /// The game's own content, as {NAME: [lb]ENTRY[rb]}.
    #[export]
    pub base_content: AnyFields,
    /// The index of mods that a player can install: an HTTPS URL or a directory.
    #[export]
    #[var(get = get_mod_index)]
    pub index: GString,
    /// The publisher keys that the game trusts, in hexadecimal.
    #[export]
    pub trusted_keys: PackedStringArray,
    /// What each mod may use, where that differs from the defaults, such as {"memory_mb": 256}.
    #[export]
    pub budgets: AnyFields,
    /// Where the gRPC sockets go. By default, the user's runtime directory for this game.
    #[export]
    pub run_directory: GString,
    /// The sidecar's executable. By default, [method find_sidecar].
    #[export]
    pub sidecar: GString,
    /// Mods' translated text follows the locale of [TranslationServer].
    #[export]
    #[init(val = true)]
    follow_locale: bool,
    /// Each key press that nothing else handles goes to [method press_key].
    #[export]
    #[init(val = true)]
    forward_keys: bool,

    session: RefCell<SharedSession>,
    view: RefCell<View>,
    /// Connected to the tree while the host is in it.
    poll_callback: Cell<Option<Callable>>,
    has_emitted_ready: Cell<bool>,
    is_locale_stale: Cell<bool>,
    /// A game calls a stopped host in every frame, so only the first call is reported.
    has_reported_stopped: Cell<bool>,
    base: Base<Node>,
}

// A script that extends the class replaces `_enter_tree` and `_process`, but not notifications.
#[godot_api]
impl INode for OutriggerHost {
    fn on_notification(&mut self, notification: NodeNotification) {
        let step: fn(&Self) = match notification {
            NodeNotification::ENTER_TREE => Self::start,
            NodeNotification::EXIT_TREE => Self::stop,
            NodeNotification::TRANSLATION_CHANGED => |host| host.is_locale_stale.set(true),
            _ => return,
        };
        let this = self.to_gd();
        // This releases the exclusive borrow, for a script's logger that calls the host.
        let _guard = self.base_mut();
        step(&this.bind());
    }

    fn unhandled_key_input(&mut self, event: Gd<InputEvent>) {
        if self.forward_keys && self.is_running() && event.is_pressed() && !event.is_echo() {
            let key = Self::get_key_name(event);
            if !key.is_empty() {
                self.press_key(key);
            }
        }
    }
}

#[godot_api]
impl OutriggerHost {
    /// Every enabled mod has declared or failed, or the host could not start.
    #[signal]
    fn mods_ready();

    /// A mod made a call or a query.
    #[signal]
    fn call_received(call: Gd<crate::call::OutriggerCall>);

    /// [method get_state] has a new result.
    #[signal]
    fn state_changed();

    /// [method get_tabs] or [method get_tab] has a new result.
    #[signal]
    fn tabs_changed();

    /// [method get_stage] has a new result.
    #[signal]
    fn stage_changed();

    /// [method get_declarations] has a new result for this name.
    #[signal]
    fn declarations_changed(name: GString);

    /// These mods could have answered a hook and did not.
    #[signal]
    fn hook_missed(name: GString, mod_ids: VarArray);

    /// A line was printed. The id is empty for Outrigger's own lines.
    #[signal]
    fn log_received(mod_id: GString, level: GString, text: GString);

    // `Node` has a `get_index` already.
    #[func]
    fn get_mod_index(&self) -> GString {
        self.index.clone()
    }

    /// Whether the host has started.
    #[func]
    fn is_running(&self) -> bool {
        self.session.borrow().is_running()
    }

    /// Whether [signal mods_ready] has been emitted since the host entered the tree.
    #[func]
    fn are_mods_ready(&self) -> bool {
        self.has_emitted_ready.get()
    }

    /// Checks and queues an event for every mod.
    #[func]
    fn emit_event(
        &self,
        name: GString,
        #[opt(default = Payload::default())] payload: Payload,
    ) -> bool {
        let payload = payload.0;
        (self.run("emit_event", &name, |it, name| {
            it.emit(None, name, &payload)
        }))
        .is_ok()
    }

    /// Checks and queues an event for one mod.
    #[func]
    fn emit_event_to(
        &self,
        mod_id: GString,
        name: GString,
        #[opt(default = Payload::default())] payload: Payload,
    ) -> bool {
        let (mod_id, payload) = (mod_id.to_string(), payload.0);
        (self.run("emit_event_to", &name, |it, name| {
            it.emit(Some(&mod_id), name, &payload)
        }))
        .is_ok()
    }

    /// Asks a hook. The awaited result is an Array of {"mod": ID, "value": ANSWER}, in load order.
    #[func]
    fn ask(
        &self,
        name: GString,
        #[opt(default = Payload::default())] argument: Payload,
        #[opt(default = 100)] timeout_ms: i64,
    ) -> Signal {
        let result = self.run("ask", &name, |session, name| {
            let timeout_ms = u64::try_from(timeout_ms).map_err(|_| {
                Refusal::new(
                    "timeout_ms",
                    format!("must not be negative, got {timeout_ms}"),
                )
            })?;
            session.ask(name, &argument.0, Duration::from_millis(timeout_ms))
        });
        result.unwrap_or_else(|_| Completion::create_completed(&VarArray::new().to_variant()))
    }

    /// Applies mods' rules now, and returns a new Dictionary with every field.
    #[func]
    fn apply(&self, name: GString, message: Variant) -> AnyDictionary {
        let result = self.run("apply", &name, |it, name| it.apply(name, &message));
        let applied = result.unwrap_or(message).try_to::<AnyFields>();
        applied.unwrap_or_default().0
    }

    /// Applies mods' rules now, and sets only the fields that they change, in the Dictionary itself.
    #[func]
    fn apply_in_place(&self, name: GString, message: Variant) -> bool {
        let mut message = message;
        (self.run("apply_in_place", &name, |it, name| {
            it.apply_in_place(name, &mut message)
        }))
        .is_ok()
    }

    /// Sends a key press to the mod that binds that key.
    #[func]
    fn press_key(&self, key: GString) -> bool {
        self.run("press_key", &key, Session::press_key).is_ok()
    }

    /// The name under which the host forwards an [InputEventKey], such as "F3" or "M".
    #[func]
    fn get_key_name(event: Gd<InputEvent>) -> GString {
        let mut codes = ["keycode", "physical_keycode"]
            .into_iter()
            .map(|it| event.get(it));
        let code = codes.find(Variant::booleanize);
        code.map_or_else(GString::new, |it| {
            Os::singleton().call("get_keycode_string", &[it]).to()
        })
    }

    /// The declarations in force, each as {"mod": ID, "value": ENTRY, "patched_by": IDS}.
    #[func]
    fn get_declarations(&self, name: GString) -> AnyArray {
        let name = name.to_string();
        let result = self.view.borrow_mut().get_declarations(&name);
        let result = result.inspect_err(|it| it.report("OutriggerHost.get_declarations", &name));
        result.map_or_else(|_| VarArray::new().upcast_any_array(), |list| list.to())
    }

    /// The mods, their conflicts, the sidecar and the settings.
    #[func]
    fn get_state(&self) -> AnyDictionary {
        self.view.borrow_mut().get_state().to()
    }

    /// The keys and titles of the mods' tabs and of the game's.
    #[func]
    fn get_tabs(&self) -> AnyDictionary {
        self.view.borrow_mut().get_tabs().to()
    }

    /// One tab, whose panels are [OutriggerPanel]s, or an empty Dictionary.
    #[func]
    fn get_tab(&self, key: GString) -> AnyDictionary {
        self.view.borrow_mut().get_tab(&key.to_string()).to()
    }

    /// An [OutriggerLayer] for each mod that has drawn, the last on top.
    #[func]
    fn get_stage(&self) -> AnyArray {
        self.view.borrow_mut().get_stage().to()
    }

    /// The contract's id, version, tabs and permissions.
    #[func]
    fn get_game_info(&self) -> AnyDictionary {
        self.view.borrow_mut().get_game_info().to()
    }

    /// Loads a PNG or WebP asset. The awaited result is a [Texture2D] or null.
    #[func]
    fn load_texture(&self, key: GString) -> Signal {
        self.load_asset("load_texture", AssetKind::Texture, &key)
    }

    /// Loads an Ogg Vorbis, WAV or MP3 asset. The awaited result is an [AudioStream] or null.
    #[func]
    fn load_audio(&self, key: GString) -> Signal {
        self.load_asset("load_audio", AssetKind::Audio, &key)
    }

    /// Loads any asset. The awaited result is a [PackedByteArray].
    #[func]
    fn load_bytes(&self, key: GString) -> Signal {
        self.load_asset("load_bytes", AssetKind::Bytes, &key)
    }

    /// Loads the image of a panel. The awaited result is a [Texture2D] or null.
    #[func]
    fn load_panel_image(&self, key: GString) -> Signal {
        self.load_asset("load_panel_image", AssetKind::PanelImage, &key)
    }

    /// Calls a gRPC method, such as "Game/UpdateMod". The awaited result is an [OutriggerResult].
    #[func]
    fn control(
        &self,
        method: GString,
        #[opt(default = Payload::default())] request: Payload,
    ) -> Signal {
        self.start_call(&method, Request::Fields(request.0))
    }

    /// Empties every mod's save. The awaited result is an [OutriggerResult].
    #[func]
    fn new_save(&self, #[opt(default = 0)] seed: i64) -> Signal {
        self.send_message("Saves/New", &v1::NewSaveRequest { seed: seed as u64 })
    }

    /// Exports every mod's save. The awaited [OutriggerResult] has "data" and "late_mods".
    #[func]
    fn export_save(&self, #[opt(default = 1000)] timeout_ms: i64) -> Signal {
        let request = vdict! { "timeout_ms" => timeout_ms }.to_variant();
        self.start_call(&"Saves/Export".into(), Request::Fields(request))
    }

    /// Replaces every mod's save. The awaited result is an [OutriggerResult].
    #[func]
    fn load_save(&self, data: PackedByteArray) -> Signal {
        self.send_message(
            "Saves/Load",
            &v1::LoadSaveRequest {
                data: data.to_vec(),
            },
        )
    }

    /// Returns what [method load_save] would, and changes nothing.
    #[func]
    fn inspect_save(&self, data: PackedByteArray) -> Signal {
        self.send_message(
            "Saves/Inspect",
            &v1::LoadSaveRequest {
                data: data.to_vec(),
            },
        )
    }

    /// The absolute path of the sidecar's executable, or an empty string.
    #[func]
    fn find_sidecar() -> GString {
        let path = Some(sidecar::find_sidecar()).filter(|path| path.is_file());
        (&*path.unwrap_or_default().to_string_lossy()).into()
    }

    /// Compiles a contract. The result's value has "files": the contract and its imports.
    #[func]
    fn check_contract(path: GString) -> Gd<OutriggerResult> {
        let result = files::load_contract(&path).map(|contract| {
            let directory = files::resolve_uid(&path).get_base_dir();
            let sources = contract.sources().iter();
            let paths = sources.map(|file| directory.path_join(&file.name).to_variant());
            vdict! { "files" => &VarArray::from_iter(paths) }.to_variant()
        });
        OutriggerResult::create(result.map_err(|it| Status::invalid_argument(it.to_string())))
    }

    #[func]
    fn _outrigger_flush(&self) {
        self.session.borrow().end_frame();
    }
}

impl OutriggerHost {
    /// Runs `work` with `name` as UTF-8, and reports its error as one of `method`.
    #[inline]
    fn run<T>(
        &self,
        method: &str,
        name: &GString,
        work: impl FnOnce(&mut Session, &str) -> Result<T>,
    ) -> Result<T> {
        let name = String::from_iter(name.chars());
        let result = self.session.borrow().run(|session| work(session, &name));
        result.inspect_err(|error| {
            if !(matches!(error, Error::NotRunning) && self.has_reported_stopped.replace(true)) {
                error.report(&format!("OutriggerHost.{method}"), &name);
            }
        })
    }

    fn load_asset(&self, method: &str, kind: AssetKind, key: &GString) -> Signal {
        let result = self.run(method, key, |session, key| {
            Ok(session.assets.start_load(kind, key))
        });
        result.unwrap_or_else(|_| Completion::create_completed(&kind.get_empty_value()))
    }

    fn send_message(&self, method: &str, request: &impl prost::Message) -> Signal {
        self.start_call(&method.into(), Request::Encoded(request.encode_to_vec()))
    }

    fn start_call(&self, method: &GString, request: Request) -> Signal {
        let result = self.run("control", method, |it, method| {
            it.start_call(method, request)
        });
        result.unwrap_or_else(|error| {
            let status = match error {
                Error::Invalid(_) => Status::invalid_argument(error.to_string()),
                _ => Status::unavailable(error.to_string()),
            };
            Completion::create_completed(&OutriggerResult::create(Err(status)).to_variant())
        })
    }
}
