//! Lists the SDK's and the runtime's files, so that the sidecar carries all of them.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let sdk = std::path::absolute("../sdk-ts")?;
    let mut entries = Vec::new();
    for folder in ["src", "src/kits", "runtime", "runtime/kits"] {
        println!("cargo::rerun-if-changed=../sdk-ts/{folder}");
        for file in fs::read_dir(sdk.join(folder))? {
            let path = file?.path();
            if path.extension().is_some_and(|ending| ending == "ts") {
                let name = format!(
                    "{folder}/{}",
                    path.file_name().unwrap_or_default().display()
                );
                entries.push(format!("({name:?}, include_str!({path:?})),"));
            }
        }
    }
    entries.sort();
    let list = format!("&[{}]", entries.concat());
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("sdk_files.rs"),
        list,
    )?)
}
