//! The real grpcurl, which knows the API by reflection alone.

use std::process::Command;

use serde_json::Value;

use crate::{Finished, programs, run};

/// grpcurl, pointed at one server.
pub struct Grpcurl {
    address: String,
    flags: Vec<String>,
}

impl Grpcurl {
    /// For `unix:///path` or `127.0.0.1:port`.
    pub fn new(address: String) -> Self {
        Self {
            address,
            flags: Vec::new(),
        }
    }

    /// Sends a bearer token with each call.
    pub fn with_token(mut self, token: &str) -> Self {
        self.flags
            .extend(["-H".to_owned(), format!("authorization: Bearer {token}")]);
        self
    }

    /// `grpcurl -plaintext FLAGS ADDRESS WORDS`.
    pub fn command(&self, flags: &[&str], words: &[&str]) -> Command {
        let mut command = Command::new(programs::tool("grpcurl", "grpcurl"));
        command
            .args(["-plaintext", "-connect-timeout", "60"])
            .args(&self.flags)
            .args(flags);
        command.arg(&self.address).args(words);
        command
    }

    /// Runs `list` or `describe SYMBOL`.
    #[track_caller]
    pub fn ask(&self, words: &[&str]) -> Finished {
        run(&mut self.command(&[], words))
    }

    /// Calls a method of `outrigger.v1`, such as `Mods/List`. The answer has its zeros.
    #[track_caller]
    pub fn call(&self, method: &str, request: Value) -> Finished {
        let flags = ["-emit-defaults", "-d", &request.to_string()];
        run(&mut self.command(&flags, &[&format!("outrigger.v1.{method}")]))
    }
}
