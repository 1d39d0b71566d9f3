//! The host as a C library. These functions and their comments are `include/outrigger.h`.

// Every pointer has one rule, which the header states once: it is null, or valid for the call.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod asset;
mod boundary;
mod config;
mod control;
mod declarations;
mod frame;
mod joined;
mod json;
mod os;
mod part;
mod polled_library;
mod protobuf;
mod running;
mod snapshot;

use std::ffi::c_char;
use std::ptr;

use outrigger_host::Body;

use crate::boundary::{bytes, guarded, output, text};
use crate::running::on_game_thread;

/// A running host. A handle that has been stopped is refused, as NULL is.
pub struct OutriggerHost {
    _opaque: (),
}

/// Starts the host and, in the background, the sidecar. A process runs one host at a time.
///
/// {"contract": FILE, "mods": [DIR], "data": DIR, "runDir": DIR, "sidecar": FILE}
/// Every key is optional, and the manual has more of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_start(config_json: *const c_char) -> *mut OutriggerHost {
    guarded(ptr::null_mut(), || {
        // SAFETY: the caller's rule for pointers.
        running::start(unsafe { text("config_json", config_json) }?)
    })
}

/// Stops the mods, saves what is unsaved, and waits for the host's threads and processes.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_stop(host: *mut OutriggerHost) {
    guarded((), || running::stop(host));
}

/// Why this thread's last failed call failed. Empty when none has; never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_last_error() -> *const c_char {
    boundary::last_error()
}

/// Whether that call failed only because the queue to mods was full, which is no mistake of the game's.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_queue_was_full() -> bool {
    boundary::was_full()
}

/// Whether that call failed only because a mod or the sidecar had stopped, which is no mistake of the game's.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_was_unavailable() -> bool {
    boundary::was_unavailable()
}

/// Game thread. Checks an event and queues it, without allocating. A field that is left out is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_emit(
    host: *mut OutriggerHost,
    name: *const c_char,
    json: *const c_char,
) -> bool {
    on_game_thread(host, false, |frame| {
        // SAFETY: the caller's rule for pointers.
        let (name, json) = unsafe { (text("name", name)?, text("json", json)?) };
        frame.emit(name, Body::Json(json))
    })
}

/// Game thread. As outrigger_emit, and faster: the event is its payload's protobuf encoding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_emit_bytes(
    host: *mut OutriggerHost,
    name: *const c_char,
    protobuf: *const u8,
    length: usize,
) -> bool {
    on_game_thread(host, false, |frame| {
        // SAFETY: the caller's rule for pointers.
        let (name, encoded) =
            unsafe { (text("name", name)?, bytes("protobuf", protobuf, length)?) };
        frame.emit(name, Body::Bytes(encoded))
    })
}

/// Game thread. As outrigger_emit, to one mod.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_emit_to(
    host: *mut OutriggerHost,
    mod_id: *const c_char,
    name: *const c_char,
    json: *const c_char,
) -> bool {
    on_game_thread(host, false, |frame| {
        // SAFETY: the caller's rule for pointers.
        let (mod_id, name, json) = unsafe {
            (
                text("mod_id", mod_id)?,
                text("name", name)?,
                text("json", json)?,
            )
        };
        frame.emit_to(mod_id, name, Body::Json(json))
    })
}

/// Game thread. As outrigger_emit_bytes, to one mod.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_emit_to_bytes(
    host: *mut OutriggerHost,
    mod_id: *const c_char,
    name: *const c_char,
    protobuf: *const u8,
    length: usize,
) -> bool {
    on_game_thread(host, false, |frame| {
        // SAFETY: the caller's rule for pointers.
        let (mod_id, name, encoded) = unsafe {
            (
                text("mod_id", mod_id)?,
                text("name", name)?,
                bytes("protobuf", protobuf, length)?,
            )
        };
        frame.emit_to(mod_id, name, Body::Bytes(encoded))
    })
}

/// Game thread. Forwards a key press, such as "F3". Only the mod that binds the key receives it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_press_key(host: *mut OutriggerHost, key: *const c_char) -> bool {
    on_game_thread(host, false, |frame| {
        // SAFETY: the caller's rule for pointers.
        frame.press_key(unsafe { text("key", key) }?)
    })
}

/// Game thread. Applies mods' rules to a message now, and returns the whole message after them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_apply(
    host: *mut OutriggerHost,
    name: *const c_char,
    json: *const c_char,
) -> *const c_char {
    on_game_thread(host, ptr::null(), |frame| {
        // SAFETY: the caller's rule for pointers.
        let (name, json) = unsafe { (text("name", name)?, text("json", json)?) };
        frame.apply_json(name, json)
    })
}

/// Game thread. As outrigger_apply, and faster: the message and the result are protobuf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_apply_bytes(
    host: *mut OutriggerHost,
    name: *const c_char,
    protobuf: *const u8,
    length: usize,
    result_length: *mut usize,
) -> *const u8 {
    on_game_thread(host, ptr::null(), |frame| {
        // SAFETY: the caller's rule for pointers.
        let (name, encoded, result_length) = unsafe {
            (
                text("name", name)?,
                bytes("protobuf", protobuf, length)?,
                output("result_length", result_length)?,
            )
        };
        let result = frame.apply_bytes(name, encoded)?;
        *result_length = result.len();
        Ok(result.as_ptr())
    })
}

/// Game thread. Asks mods a hook, and returns a ticket. outrigger_poll gives its one result when
/// every mod has answered or the deadline has passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_ask(
    host: *mut OutriggerHost,
    name: *const c_char,
    json: *const c_char,
    deadline_ms: u32,
) -> u64 {
    on_game_thread(host, 0, |frame| {
        // SAFETY: the caller's rule for pointers.
        let (name, json) = unsafe { (text("name", name)?, text("json", json)?) };
        frame.ask(name, Body::Json(json), deadline_ms)
    })
}

/// Game thread. As outrigger_ask, with the argument as protobuf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_ask_bytes(
    host: *mut OutriggerHost,
    name: *const c_char,
    protobuf: *const u8,
    length: usize,
    deadline_ms: u32,
) -> u64 {
    on_game_thread(host, 0, |frame| {
        // SAFETY: the caller's rule for pointers.
        let (name, encoded) =
            unsafe { (text("name", name)?, bytes("protobuf", protobuf, length)?) };
        frame.ask(name, Body::Bytes(encoded), deadline_ms)
    })
}

/// Game thread. Answers a request from outrigger_poll, in that frame or later. If its mod has stopped
/// since, the answer is discarded. After a failure, the request still waits for its answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_answer(
    host: *mut OutriggerHost,
    request: u64,
    json: *const c_char,
) -> bool {
    on_game_thread(host, false, |frame| {
        // SAFETY: the caller's rule for pointers.
        frame.answer(request, Body::Json(unsafe { text("json", json) }?))
    })
}

/// Game thread. As outrigger_answer for a mod's query, with the answer as protobuf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_answer_bytes(
    host: *mut OutriggerHost,
    request: u64,
    protobuf: *const u8,
    length: usize,
) -> bool {
    on_game_thread(host, false, |frame| {
        // SAFETY: the caller's rule for pointers.
        let encoded = unsafe { bytes("protobuf", protobuf, length) }?;
        frame.answer(request, Body::Bytes(encoded))
    })
}

/// Game thread. Refuses a request: the mod's promise is rejected with this reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_refuse(
    host: *mut OutriggerHost,
    request: u64,
    reason: *const c_char,
) -> bool {
    on_game_thread(host, false, |frame| {
        // SAFETY: the caller's rule for pointers.
        frame.refuse(request, unsafe { text("reason", reason) }?)
    })
}

/// Game thread. Sends the frame's events, hooks and answers. Call it once in every frame.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_end_frame(host: *mut OutriggerHost) {
    on_game_thread(host, (), |frame| {
        frame.end();
        Ok(())
    });
}

/// Game thread. The next message, or NULL when there is none or the frame has had its share:
///
/// {"kind": "call", "mod": ID, "name": NAME, "argument": {...}, "request": N}  N is 0 unless it is a query
/// {"kind": "answers", "ticket": N, "answers": [{"mod": ID, "value": {...}}], "missed": [ID]}
/// {"kind": "log", "mod": ID, "level": LEVEL, "text": TEXT}                    with "pollLogs"
/// {"kind": "library", "name": NAME, "argument": {...}, "request": N}          with "pollLibrary"
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_poll(host: *mut OutriggerHost) -> *const c_char {
    on_game_thread(host, ptr::null(), |frame| Ok(frame.poll()))
}

/// Game thread. As outrigger_poll, but the message is protobuf, with one of these sets of fields:
///
/// string name = 1; string mod = 2; uint64 request = 3; bytes argument = 4;
/// uint64 ticket = 5; repeated {string mod = 1; bytes value = 2;} answers = 6; repeated string missed = 7;
///
/// The fields come in that order, even when they are zero. Any other kind of message has length 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_poll_bytes(
    host: *mut OutriggerHost,
    length: *mut usize,
) -> *const u8 {
    on_game_thread(host, ptr::null(), |frame| {
        // SAFETY: the caller's rule for pointers.
        let length = unsafe { output("length", length) }?;
        let message = frame.poll_bytes();
        *length = message.map_or(0, <[u8]>::len);
        Ok(message.map_or(ptr::null(), <[u8]>::as_ptr))
    })
}

/// Game thread. The last polled message as outrigger_poll returns it, valid until the next poll.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_polled_json(host: *mut OutriggerHost) -> *const c_char {
    on_game_thread(host, ptr::null(), |frame| frame.get_polled_json())
}

/// Game thread. All that mods contribute now:
///
/// {"revision": N, "tabs": {...}, "stage": [{"mod": ID, "drawnAtMs": MS, "shapes": [...]}],
///  "state": {...}, "declarations": {NAME: [{"mod": ID, "value": {...}}]}}
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_snapshot(host: *mut OutriggerHost) -> *const c_char {
    on_game_thread(host, ptr::null(), |frame| Ok(frame.get_snapshot()))
}

/// Game thread. The snapshot, with {"part": N} in place of each panel, each stage layer, the state
/// and the declarations. A part keeps its number while its content stays, so parse it only once.
///
/// Its "declared" part is {NAME: [{"mod": ID, "first": N, "count": N, "patchedBy": [ID]}]}: each
/// declaration's value is a part of its own, and each item lists a run of consecutive part numbers.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_outline(host: *mut OutriggerHost) -> *const c_char {
    on_game_thread(host, ptr::null(), |frame| Ok(frame.get_outline()))
}

/// Game thread. A part of the last outline. Its text is valid for as long as that outline's.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_part(host: *mut OutriggerHost, number: u64) -> *const c_char {
    on_game_thread(host, ptr::null(), |frame| {
        Ok(frame.get_part(number)?.as_ptr().cast())
    })
}

/// Game thread. The length in bytes of that part's text, without its terminating zero.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_part_length(host: *mut OutriggerHost, number: u64) -> usize {
    on_game_thread(host, 0, |frame| Ok(frame.get_part(number)?.len()))
}

/// Game thread. As outrigger_part for the value of one declaration, as protobuf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_part_bytes(
    host: *mut OutriggerHost,
    number: u64,
    length: *mut usize,
) -> *const u8 {
    on_game_thread(host, ptr::null(), |frame| {
        // SAFETY: the caller's rule for pointers.
        let length = unsafe { output("length", length) }?;
        let encoded = frame.get_part_bytes(number)?;
        *length = encoded.len();
        Ok(encoded.as_ptr())
    })
}

/// Game thread. The revision of the latest snapshot, from 1: parse one only when this has changed.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_revision(host: *mut OutriggerHost) -> u64 {
    on_game_thread(host, 0, |frame| Ok(frame.get_revision()))
}

/// The time now, on the clock of a stage layer's drawnAtMs.
#[unsafe(no_mangle)]
pub extern "C" fn outrigger_now_ms() -> f64 {
    snapshot::to_clock_ms(std::time::Instant::now())
}

/// Any other thread. Calls a unary method of the game's services, such as "Game/UpdateMod", and
/// waits for its answer. Both are in protobuf's JSON. Each thread has its own returned text.
/// "Mods/Install" works too, and returns the last message of its stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_control(
    host: *mut OutriggerHost,
    method: *const c_char,
    json: *const c_char,
) -> *const c_char {
    guarded(ptr::null(), || {
        // SAFETY: the caller's rule for pointers.
        let (method, json) = unsafe { (text("method", method)?, text("json", json)?) };
        running::parts(host)?.methods.call(method, json)
    })
}

/// Any other thread. Reads the file behind an asset's key, and waits for it. Each thread has its
/// own returned bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_asset(
    host: *mut OutriggerHost,
    key: *const c_char,
    length: *mut usize,
) -> *const u8 {
    guarded(ptr::null(), || {
        // SAFETY: the caller's rule for pointers.
        let (key, length) = unsafe { (text("key", key)?, output("length", length)?) };
        let (pointer, asset_length) = asset::read_asset(&running::parts(host)?.control, key)?;
        *length = asset_length;
        Ok(pointer)
    })
}

/// Any thread. With "pollLibrary", says which charts have changed, by their ids:
///
/// {"chartsAdded": [N], "chartsRemoved": [N], "playsAdded": [N], "playsRemoved": [N]}
#[unsafe(no_mangle)]
pub unsafe extern "C" fn outrigger_library_changed(
    host: *mut OutriggerHost,
    json: *const c_char,
) -> bool {
    guarded(false, || {
        // SAFETY: the caller's rule for pointers.
        let json = unsafe { text("json", json) }?;
        running::parts(host)?.notify_library_changed(json)?;
        Ok(true)
    })
}
