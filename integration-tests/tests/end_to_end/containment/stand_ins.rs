//! Engines as other Linux systems have them, each played by a small C program.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use harness::{Home, Mod, assert_mentions, os, program, run};

fn compile(home: &Home, name: &str, source: &str, flags: &[&str]) -> PathBuf {
    let headers = ["fcntl", "stdio", "string", "sys/socket", "unistd"];
    let headers = headers.map(|header| format!("#include <{header}.h>\n"));
    let source = home.write(&format!("{name}.c"), headers.concat() + source);
    let mut compiler = Command::new("cc");
    compiler.current_dir(home.path("")).arg(source);
    run(compiler.args(["-o", name]).args(flags)).success();
    home.path(name)
}

fn fault_on(home: &Home, engine: PathBuf) -> String {
    let sidecar = home.sidecar().env("OUTRIGGER_ENGINE", engine).start();
    sidecar.wait_fault("a").message
}

fn home() -> Home {
    Home::new().with_mod(&Mod::setup("a", ""))
}

#[test]
fn its_libraries_may_be_linked_from_anywhere() {
    let home = home();
    let library = r#"void greet(void) { fputs("hello from afar\n", stderr); }"#;
    let real = compile(&home, "run host/libfar.so", library, &["-shared", "-fPIC"]);
    symlink(real, home.path("libfar.so")).unwrap();
    let main = "void greet(void); int main(void) { greet(); return 1; }";
    let engine = compile(&home, "far", main, &["-L.", "-lfar", "-Wl,-rpath,$ORIGIN"]);
    assert_mentions(&fault_on(&home, engine), &["hello from afar"]);
}

#[test]
fn deno_may_stand_behind_a_shim_that_goes_by_its_own_name() {
    let home = home();
    let main = format!(
        r#"int main(int count, char **words) {{
          return strcmp(strrchr(words[0], '/'), "/deno") || execv({:?}, words);
        }}"#,
        program("deno")
    );
    symlink(compile(&home, "manager", &main, &[]), home.path("deno")).unwrap();
    let sidecar = home.sidecar().env("OUTRIGGER_ENGINE", home.path("deno"));
    sidecar.start().wait_running("a");
}

#[test]
fn a_wall_that_keeps_it_from_starting_is_named() {
    let home = home();
    let settings = format!("open({:?}, O_RDONLY)", home.write("settings", ""));
    let needs = [
        ("seccomp", "socket(AF_UNIX, SOCK_STREAM, 0)"),
        ("landlock", &settings),
    ];
    for (wall, need) in &needs[..1 + usize::from(os::has_landlock())] {
        let main = format!(r#"int main(void) {{ return {need} < 0 || puts("ready") < 0; }}"#);
        let fault = fault_on(&home, compile(&home, "needy", &main, &[]));
        assert_mentions(&fault, &[&format!("because of the {wall} wall")]);
    }
    let broken = compile(&home, "broken", "int main(void) { return 1; }", &[]);
    assert!(!fault_on(&home, broken).contains("wall"));
}
