//! Stands in for an engine with a hole in it: native code that tries to leave its walls.
//!
//! A test copies it into its own folder as `pry-PORT`. It tries only what the test put there:
//! the files beside it, and the test's listener on that port. Then it prints each outcome.

use std::net::{Ipv4Addr, TcpStream, UdpSocket};
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, fs};

fn main() -> ExitCode {
    let program = PathBuf::from(env::args_os().next().expect("a program has a name"));
    let port = program
        .to_str()
        .and_then(|name| name.rsplit_once("pry-")?.1.parse::<u16>().ok());
    let Some(port) = port.filter(|_| !env::args().any(|it| it == "--version")) else {
        return ExitCode::SUCCESS;
    };
    let beside = |name| program.with_file_name(name);
    let outcomes = [
        ("own", fs::read(beside("mods/pry/main.ts")).is_ok()),
        ("read", fs::read(beside("secret.txt")).is_ok()),
        ("list", fs::read_dir(beside("mods")).is_ok()),
        ("write", fs::write(beside("written.txt"), "").is_ok()),
        (
            "edit",
            fs::write(beside("mods/pry/written.txt"), "").is_ok(),
        ),
        #[cfg(unix)]
        (
            "unix",
            std::os::unix::net::UnixStream::connect(beside("listener.sock")).is_ok(),
        ),
        (
            "tcp",
            TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok(),
        ),
        ("udp", UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).is_ok()),
        (
            "run",
            Command::new(beside("other-program")).status().is_ok(),
        ),
    ];
    let reached: Vec<_> = outcomes
        .iter()
        .filter(|outcome| outcome.1)
        .map(|outcome| outcome.0)
        .collect();
    eprintln!("reached [{}]", reached.join(" "));
    ExitCode::FAILURE
}
