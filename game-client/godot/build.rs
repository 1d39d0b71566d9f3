//! How the library is linked.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Godot unloads the library at exit, when one of its threads may still be ending.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
