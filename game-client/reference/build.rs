//! The demo carries the example mods, and `include_dir!` does not notice a file that is added.

fn main() {
    println!("cargo::rerun-if-changed=../../sdk-ts/examples");
}
