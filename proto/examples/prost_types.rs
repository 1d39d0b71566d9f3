//! Prints the prost types of a contract, as a game's `build.rs` makes them.
//!
//! Usage: `prost_types CONTRACT.proto PACKAGE`

use std::error::Error;
use std::{env, fs};

use outrigger_proto::Contract;

fn main() -> Result<(), Box<dyn Error>> {
    let (Some(file), Some(package)) = (env::args().nth(1), env::args().nth(2)) else {
        return Err("name a contract and its package".into());
    };
    let out = tempfile::tempdir()?;
    prost_build::Config::new()
        .out_dir(out.path())
        .compile_fds(Contract::load(file)?.descriptor_set())?;
    print!(
        "{}",
        fs::read_to_string(out.path().join(format!("{package}.rs")))?
    );
    Ok(())
}
