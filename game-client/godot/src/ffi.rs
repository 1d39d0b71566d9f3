//! The entry point, and the few engine calls that the `godot` crate lacks or makes slow.

#![expect(unsafe_code)]

use godot::meta::shape::GodotShape;
use godot::meta::{GodotImmutable, conv::ByValue};
use godot::prelude::*;
use godot::register::property::SimpleVar;
use godot::sys::{self, GodotFfi};

struct OutriggerExtension;

// SAFETY: the GDExtension API is used on the main thread only.
#[gdextension]
unsafe impl ExtensionLibrary for OutriggerExtension {
    /// One library serves the editor, which shows its documentation, and exported games, where the
    /// `godot` crate would warn every player about that. Only this variable prevents the warning.
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Core && !sys::is_editor_binary() {
            // SAFETY: an exported game reaches this stage before it runs any work on other threads.
            unsafe { std::env::set_var("GDRUST_SUPPRESSED_WARNINGS", "RegisterDocsInExport") };
        }
    }
}

/// A typed or untyped Dictionary that can be a property.
#[derive(Clone, Debug)]
pub struct AnyFields(pub AnyDictionary);

impl Default for AnyFields {
    fn default() -> Self {
        Self(VarDictionary::new().upcast_any_dictionary())
    }
}

impl GodotConvert for AnyFields {
    type Via = AnyDictionary;

    fn godot_shape() -> GodotShape {
        AnyDictionary::godot_shape()
    }
}

impl ToGodot for AnyFields {
    type Pass = ByValue;

    fn to_godot(&self) -> AnyDictionary {
        self.0.clone()
    }
}

impl FromGodot for AnyFields {
    fn try_from_godot(dictionary: AnyDictionary) -> Result<Self, ConvertError> {
        Ok(Self(dictionary))
    }
}

impl SimpleVar for AnyFields {}

impl Export for AnyFields {}

/// A message as a parameter, which may have a default value. It is any Variant, so that the codec
/// names a wrong type: for a Dictionary parameter, a script would get only "error code 1337".
#[derive(Clone, Debug)]
pub struct Payload(pub Variant);

impl Default for Payload {
    fn default() -> Self {
        Self(VarDictionary::new().into_read_only().to_variant())
    }
}

impl GodotConvert for Payload {
    type Via = Variant;

    fn godot_shape() -> GodotShape {
        Variant::godot_shape()
    }
}

impl ToGodot for Payload {
    type Pass = ByValue;

    fn to_godot(&self) -> Variant {
        self.0.clone()
    }
}

impl FromGodot for Payload {
    fn try_from_godot(value: Variant) -> Result<Self, ConvertError> {
        Ok(Self(value))
    }
}

// SAFETY: the only default value is an empty read-only Dictionary, whose reference count is atomic.
unsafe impl GodotImmutable for Payload {}

/// Returns `dictionary[key]` with one lookup, where `Dictionary::get` makes two.
#[inline]
pub fn get_keyed(dictionary: &Variant, key: &Variant) -> Option<Variant> {
    let mut is_found = 0;
    // SAFETY: both inputs are live Variants, and the call always initializes its result.
    let value = unsafe {
        Variant::new_with_var_uninit(|result| {
            let get = sys::get_interface().variant_get_keyed;
            get(dictionary.var_sys(), key.var_sys(), result, &mut is_found);
        })
    };
    (is_found != 0).then_some(value)
}

/// Sets `dictionary[key]` without the copies that `Dictionary::set` makes.
#[inline]
pub fn set_keyed(dictionary: &mut Variant, key: &Variant, value: &Variant) {
    // SAFETY: all three are live Variants. The engine checks the type of `dictionary`.
    unsafe {
        let set = sys::get_interface().variant_set_keyed;
        set(
            dictionary.var_sys_mut(),
            key.var_sys(),
            value.var_sys(),
            &mut 0,
        );
    }
}

/// Returns the path from which Godot loaded this library.
pub fn get_library_path() -> GString {
    // SAFETY: the library is initialized, and the call initializes the string.
    unsafe {
        GString::new_with_uninit(|path| {
            (sys::get_interface().get_library_path)(sys::get_library(), path.cast());
        })
    }
}
