//! Downloads from real servers, which may be faulty.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::TcpStream;

use harness::{Home, assert_mentions, program, run};
use serde_json::json;

use super::web_server::{send_file, send_head, send_redirect, serve_http, serve_https};
use super::{assert_rejected, create_mod, list_versions, publish, run_outrigger};

/// `bank` 1.0.0 is installed. `shop`, in "mod 3.zip", needs `bank` 2.0.0, which is downloaded first.
fn create_home() -> Home {
    let home = Home::new();
    publish(&home, &[create_mod("bank", "1.0.0")]);
    run_outrigger(&home, "install bank --index site --mods mods").success();
    let shop = create_mod("shop", "1.0.0").manifest("dependencies", json!({ "bank": "^2" }));
    publish(&home, &[create_mod("bank", "2.0.0"), shop]);
    home
}

#[test]
fn a_faulty_download_changes_nothing_and_says_why() {
    type Fault = fn(Vec<u8>, &mut TcpStream) -> io::Result<()>;
    let send_endless_body: Fault = |_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        loop {
            stream.write_all(&[b' '; 1 << 16])?;
        }
    };
    let cases: [(&str, Fault, &str); 10] = [
        (
            "mod 3.zip",
            |content, stream| {
                send_head(stream, "200 OK", content.len())?;
                stream.write_all(&content[..100])
            },
            "the download was cut after 100 of",
        ),
        (
            "mod 3.zip",
            |content, stream| send_file(Some(content[..50].to_vec()), stream),
            "cut after 50 of",
        ),
        (
            "mod 3.zip",
            |content, stream| send_file(Some(vec![0; content.len()]), stream),
            "SHA-256 hash is",
        ),
        ("mod 3.zip", send_endless_body, "larger than the size"),
        (
            "mod 3.zip",
            |_, stream| send_file(None, stream),
            "404 Not Found",
        ),
        (
            "mod 3.zip",
            |_, stream| send_redirect(stream, "mod%203.zip"),
            "redirects more than 5 times",
        ),
        (
            "mod 3.zip",
            |_, stream| send_redirect(stream, "file:///mod.zip"),
            "not an HTTPS URL",
        ),
        ("index.json", send_endless_body, "limit of 32 MiB"),
        (
            "index.json",
            |_, stream| send_head(stream, "200 OK", 1 << 40),
            "limit of 32 MiB",
        ),
        (
            "index.json",
            |_, stream| send_file(Some(b"<html>".into()), stream),
            "is invalid: expected value",
        ),
    ];
    let home = create_home();
    for (faulty_file, fault, expected) in cases {
        let url = serve_http(home.path("site"), move |path, content, stream| {
            match path.ends_with(faulty_file) {
                true => fault(content.unwrap(), stream),
                false => send_file(content, stream),
            }
        });
        assert_rejected(
            &home,
            &format!("install shop --index {url}"),
            &[expected, &faulty_file.replace(' ', "%20")],
        );
    }
    let url = serve_http(home.path("site"), |path, content, stream| {
        match path.strip_prefix("/moved") {
            Some(location) => send_redirect(stream, &location.replace(' ', "%20")),
            None => send_file(content, stream),
        }
    });
    run_outrigger(
        &home,
        &format!("install shop --index {url}/moved --mods mods"),
    )
    .success();
    assert_eq!(list_versions(&home), ["bank 2.0.0", "shop 1.0.0"]);
}

#[test]
fn https_needs_a_trusted_certificate_and_is_never_left() {
    let home = create_home();
    let plain_url = serve_http(home.path("site"), |_, content, stream| {
        send_file(content, stream)
    });
    let mut index = fs::read_to_string(home.path("site/index.json")).unwrap();
    let create_response = |path: &str| File::create(home.write(path, "")).unwrap();
    // openssl does not decode a path.
    for number in [2, 3] {
        index = index.replace(&format!("mod {number}"), &number.to_string());
        let content = fs::read(home.path(&format!("site/mod {number}.zip"))).ok();
        send_file(content, &mut create_response(&format!("tls/{number}.zip"))).unwrap();
    }
    send_file(Some(index.into()), &mut create_response("tls/index.json")).unwrap();
    send_redirect(
        &mut create_response("tls/moved/index.json"),
        &format!("{plain_url}/index.json"),
    )
    .unwrap();
    let (_server, url) = serve_https(&home, &home.path("tls"));
    let install = |url: &str| {
        let mut command = home.command("outrigger");
        command.env("SSL_CERT_FILE", home.path("certificate.pem"));
        run(command.args(["install", "shop", "--mods", "mods", "--index", url]))
    };

    assert_rejected(
        &home,
        &format!("install shop --index {url}"),
        &["certificate"],
    );
    assert_mentions(
        &install(&format!("{url}/moved")).failure(),
        &[&plain_url, "not an HTTPS URL"],
    );
    assert_eq!(list_versions(&home), ["bank 1.0.0"]);
    install(&url).success();
    assert_eq!(list_versions(&home), ["bank 2.0.0", "shop 1.0.0"]);
}

#[test]
fn progress_is_drawn_on_a_terminal_only() {
    let home = create_home();
    let on_terminal = format!(
        "stty cols 100 rows 24; '{}' install shop --index site --mods other",
        program("outrigger").display()
    );
    let mut command = home.foreign_command("script");
    let output = run(command
        .env("TERM", "xterm")
        .args(["-qec", &on_terminal, "/dev/null"]))
    .success();
    assert_mentions(&output, &["Downloading bank", "Installed shop 1.0.0"]);
    let finished = run_outrigger(&home, "install shop --index site --mods mods");
    assert_eq!((finished.code, finished.stderr.as_str()), (Some(0), ""));
}
