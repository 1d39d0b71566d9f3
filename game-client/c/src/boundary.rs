//! Where pointers become Rust's types, and errors and panics become failure values.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use outrigger_host::Unsent;
use serde::Deserialize;

const ERROR_BYTES: usize = 4096;

thread_local! {
    static LAST_ERROR: RefCell<[u8; ERROR_BYTES]> = const { RefCell::new([0; ERROR_BYTES]) };
    static WAS_FULL: Cell<bool> = const { Cell::new(false) };
    static WAS_UNAVAILABLE: Cell<bool> = const { Cell::new(false) };
}

pub type Result<T> = std::result::Result<T, Failure>;

/// Why a call failed. A full queue is no mistake of the game's, so telling of it allocates nothing.
pub enum Failure {
    Full,
    /// A mod or the sidecar has stopped.
    Unavailable(String),
    Because(String),
}

impl<T: Display> From<T> for Failure {
    #[cold]
    fn from(cause: T) -> Self {
        Self::Because(cause.to_string())
    }
}

impl Failure {
    /// The failure of the event, hook or answer with this name.
    #[cold]
    pub fn from_unsent(name: &str, why: Unsent) -> Self {
        match why {
            Unsent::Full => Self::Full,
            why => format_args!("{name:.64}: {why}").into(),
        }
    }
}

/// What `work` gives, or else `failed`, with the cause kept for [`last_error`].
#[inline]
pub fn guarded<T>(failed: T, work: impl FnOnce() -> Result<T>) -> T {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => return value,
        Ok(Err(failure)) => keep(failure),
        Err(panic) => keep(format_args!("a bug in Outrigger: {}", message(&*panic)).into()),
    }
    failed
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.with(|kept| kept.as_ptr().cast_const().cast())
}

pub fn was_full() -> bool {
    WAS_FULL.get()
}

pub fn was_unavailable() -> bool {
    WAS_UNAVAILABLE.get()
}

#[cold]
fn keep(failure: Failure) {
    WAS_FULL.set(matches!(failure, Failure::Full));
    WAS_UNAVAILABLE.set(matches!(failure, Failure::Unavailable(_)));
    LAST_ERROR.with_borrow_mut(|kept| {
        let mut room = &mut kept[..ERROR_BYTES - 1];
        let _ = match failure {
            Failure::Full => write!(room, "{}", Unsent::Full),
            Failure::Unavailable(cause) | Failure::Because(cause) => {
                room.write_all(cause.replace('\0', "\\0").as_bytes())
            }
        };
        let written = ERROR_BYTES - 1 - room.len();
        // A long text may have been cut inside a character.
        let whole = kept[..written].utf8_chunks().next();
        kept[whole.map_or(0, |chunk| chunk.valid().len())] = 0;
    });
}

fn message(panic: &(dyn Any + Send)) -> &str {
    let literal = panic.downcast_ref::<&str>().copied();
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    literal.or(formatted).unwrap_or("it panicked")
}

/// # Safety
/// `pointer` is null, or leads to a zero byte and outlives the result.
#[inline]
pub unsafe fn text<'a>(parameter: &str, pointer: *const c_char) -> Result<&'a str> {
    if pointer.is_null() {
        return Err(format_args!("{parameter} is a null pointer").into());
    }
    // SAFETY: the caller's promise.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map_err(|error| format_args!("{parameter} is not UTF-8: {error}").into())
}

/// # Safety
/// `pointer` is null, or leads to `length` bytes and outlives the result.
#[inline]
pub unsafe fn bytes<'a>(parameter: &str, pointer: *const u8, length: usize) -> Result<&'a [u8]> {
    match length {
        // Many languages have no other pointer for an empty array.
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(format_args!("{parameter} is a null pointer").into()),
        _ if isize::try_from(length).is_err() => Err("the length is negative".into()),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, length) }),
    }
}

/// # Safety
/// `pointer` is null, or valid for writes while the result lives.
#[inline]
pub unsafe fn output<'a, T>(parameter: &str, pointer: *mut T) -> Result<&'a mut T> {
    // SAFETY: the caller's promise.
    let output = unsafe { pointer.as_mut() };
    output.ok_or_else(|| format_args!("{parameter} is a null pointer").into())
}

/// Reads a JSON object, and names it in any failure.
pub fn object<'a, T: Deserialize<'a>>(what: &str, json: &'a str) -> Result<T> {
    let json = json.trim_start_matches('\u{feff}');
    // serde would also fill a struct from a list.
    if !json.trim_start().starts_with('{') {
        return Err(format_args!("{what} must be a JSON object").into());
    }
    serde_json::from_str(json).map_err(|error| format_args!("{what}: {error}").into())
}
