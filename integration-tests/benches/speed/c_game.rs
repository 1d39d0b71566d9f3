//! A game on the C library, loaded as an engine loads it.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;

use harness::{Home, program, wait_until};
use serde_json::json;

type Handle = *mut c_void;
type Text = *const c_char;

pub struct CGame {
    pub host: Handle,
    pub emit: extern "C" fn(Handle, Text, Text) -> bool,
    pub emit_bytes: extern "C" fn(Handle, Text, *const u8, usize) -> bool,
    pub poll: extern "C" fn(Handle) -> Text,
    pub snapshot: extern "C" fn(Handle) -> Text,
    pub end_frame: extern "C" fn(Handle),
    apply_bytes: extern "C" fn(Handle, Text, *const u8, usize, *mut usize) -> *const u8,
}

impl CGame {
    /// Starts a host on the mods of `home`, and waits until they run.
    pub fn start(home: &Home, contract: Option<&Path>) -> Self {
        let config = json!({
            "contract": contract,
            "mods": [home.path("mods")],
            "data": home.path("c-data"),
            "runDir": home.path("c-run"),
            "sidecar": program("outrigger"),
        });
        let start: extern "C" fn(Text) -> Handle = find_function(c"outrigger_start");
        let game = Self {
            host: start(CString::new(config.to_string()).unwrap().as_ptr()),
            emit: find_function(c"outrigger_emit"),
            emit_bytes: find_function(c"outrigger_emit_bytes"),
            poll: find_function(c"outrigger_poll"),
            snapshot: find_function(c"outrigger_snapshot"),
            end_frame: find_function(c"outrigger_end_frame"),
            apply_bytes: find_function(c"outrigger_apply_bytes"),
        };
        assert!(!game.host.is_null());
        wait_until("the mods to run", || {
            // SAFETY: a running host's snapshot is a string.
            let text = unsafe { CStr::from_ptr((game.snapshot)(game.host)) }.to_string_lossy();
            text.contains(r#""ready":true"#)
        });
        game
    }

    pub fn apply_protobuf(&mut self, name: &CStr, encoded: &[u8]) -> &[u8] {
        let (input, mut length) = (encoded.as_ptr(), 0);
        let result =
            (self.apply_bytes)(self.host, name.as_ptr(), input, encoded.len(), &mut length);
        assert!(!result.is_null());
        // SAFETY: the result has `length` bytes until the next call, which needs `&mut self`.
        unsafe { std::slice::from_raw_parts(result, length) }
    }
}

impl Drop for CGame {
    fn drop(&mut self) {
        find_function::<extern "C" fn(Handle)>(c"outrigger_stop")(self.host);
    }
}

/// `F` must be the function's type in the header.
fn find_function<F: Copy>(name: &CStr) -> F {
    let path = CString::new(program("liboutrigger.so").to_str().unwrap()).unwrap();
    // SAFETY: both strings end with a zero, and each `F` in this file is a function pointer.
    unsafe {
        let found = libc::dlsym(libc::dlopen(path.as_ptr(), libc::RTLD_NOW), name.as_ptr());
        assert!(!found.is_null(), "{name:?}");
        std::mem::transmute_copy(&found)
    }
}
