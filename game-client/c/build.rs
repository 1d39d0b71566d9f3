//! How the library is linked.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // A program that is linked against its path then looks for it by name.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,liboutrigger.so");
        // An editor may unload it while a thread of its own is still ending.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
