//! The check of Deno's version.

use std::fs;
use std::process::Command;

use harness::{Home, Mod, assert_mentions, program, repository, run};

/// Builds `engine`, which reports `version`, logs each query to `queries`, and otherwise fails.
fn compile_engine(home: &Home, version: &str) {
    let source = format!(
        r#"#include <stdio.h>
        #include <string.h>
        int main(int count, char **arguments) {{
          if (count != 2 || strcmp(arguments[1], "--version")) return 1;
          fputs("query\n", fopen({:?}, "a"));
          puts("deno {version} (stable, release, x86_64-unknown-linux-gnu)");
        }}"#,
        home.path("queries")
    );
    let mut compiler = Command::new("cc");
    compiler.arg(home.write("engine.c", source));
    run(compiler.arg("-o").arg(home.path("engine"))).success();
}

fn read_fault(home: &Home) -> String {
    let sidecar = home.sidecar().env("OUTRIGGER_ENGINE", home.path("engine"));
    let sidecar = sidecar.env("OUTRIGGER_CACHE_DIR", home.path("cache"));
    sidecar.start().wait_fault("a").message
}

#[test]
fn an_unsupported_deno_is_refused_and_each_build_is_queried_once() {
    let home = Home::new().with_mod(&Mod::setup("a", ""));
    let versions = [("2.8.3", false), ("2.10.0", true), ("3.0.0", false)];
    for (index, (version, is_supported)) in versions.into_iter().enumerate() {
        compile_engine(&home, version);
        for _ in 0..2 {
            let fault = read_fault(&home);
            match is_supported {
                true => assert_mentions(&fault, &["could not start", "exit status: 1"]),
                false => assert_mentions(&fault, &[version, "needs 2.9", "npm install"]),
            }
        }
        let queries = fs::read_to_string(home.path("queries")).unwrap();
        assert_eq!(queries.lines().count(), index + 1);
    }
}

#[test]
fn the_manual_and_the_error_message_name_the_shipped_version() {
    let output = run(Command::new(program("deno")).arg("--version")).success();
    let shipped = output.split(' ').nth(1).unwrap();
    let home = Home::new().with_mod(&Mod::setup("a", ""));
    let manuals = ["README.md", "docs/install.md"];
    let manuals = manuals.map(|name| fs::read_to_string(repository().join(name)).unwrap());
    for text in manuals.into_iter().chain([read_fault(&home)]) {
        for mention in text.split("deno@").skip(1) {
            assert_eq!(mention.split_whitespace().next(), Some(shipped));
        }
    }
    assert_mentions(&read_fault(&home), &["deno@"]);
}
